package binding

import (
	"github.com/retick/retick/dmath"
	"github.com/retick/retick/internal/history/recording"
	"github.com/retick/retick/internal/kit/swarmview"
)

// Swarm returns the world's array calls, or nil if it is no swarm. The caller holds the lock.
func (s *simulation) Swarm() swarmview.Swarm { return s.swarm }

func (s *simulation) notSwarm(what string) error {
	return badInput("%s belong to swarm, not to %s; agents() and send() serve every model", what, s.timeline.Model().Describe().Name)
}

func onSwarm(call func(*simulation, request) (any, error)) func(*simulation, request) (any, error) {
	return func(s *simulation, r request) (any, error) {
		if s.swarm == nil {
			return nil, s.notSwarm("these arrays")
		}
		return call(s, r)
	}
}

func arrayReply[T any](cells []T) (any, error) { return newReply(nil, cast[byte](cells)) }

func positions(s *simulation, _ request) (any, error) {
	position, _, _, _ := s.swarm.Agents()
	return arrayReply(position)
}

func velocities(s *simulation, _ request) (any, error) {
	_, velocity, _, _ := s.swarm.Agents()
	return arrayReply(velocity)
}

func energies(s *simulation, _ request) (any, error) {
	_, _, energy, _ := s.swarm.Agents()
	return arrayReply(energy)
}

func faulty(s *simulation, _ request) (any, error) {
	_, _, _, failed := s.swarm.Agents()
	return arrayReply(failed)
}

func edges(s *simulation, _ request) (any, error) {
	pairs, err := s.swarm.Edges(nil)
	if err != nil {
		return nil, err
	}
	if err := s.afford("comm_edges()", 16*int64(len(pairs)), "lower comm_range or num_agents"); err != nil {
		return nil, err
	}
	return arrayReply(pairs)
}

func peers(s *simulation, _ request) (any, error) {
	var view []swarmview.Peer
	var err error
	entries, width := 0, s.swarm.Shape().MessageSize
	for agent := range s.agents {
		if view, err = s.swarm.Peers(view[:0], agent); err != nil {
			return nil, err
		}
		entries += len(view)
	}
	advice := "lower comm_range or num_agents"
	if width > 12 {
		advice = "lower comm_message_size, comm_range or num_agents"
	}
	if err := s.afford("peers()", int64(entries)*int64(8*(12+width)), advice); err != nil {
		return nil, err
	}
	one := 8 * entries
	result, rooms, err := blankReply(width, one, one, one, 3*one, 3*one, 3*one, width*one)
	if err != nil {
		return nil, err
	}
	receiver, sender, age := cast[int64](rooms[0]), cast[int64](rooms[1]), cast[int64](rooms[2])
	position, offset, velocity := cast[dmath.Vec3](rooms[3]), cast[dmath.Vec3](rooms[4]), cast[dmath.Vec3](rooms[5])
	message, at := cast[float64](rooms[6]), 0
	for agent := range s.agents {
		if view, err = s.swarm.Peers(view[:0], agent); err != nil {
			return nil, err
		}
		for i := range view {
			p := &view[i]
			receiver[at], sender[at], age[at] = int64(agent), int64(p.ID), int64(p.Age)
			position[at], offset[at], velocity[at] = p.Position, p.Offset, p.Velocity
			copy(message[at*width:], p.Message)
			at++
		}
	}
	return result, nil
}

func rngState(s *simulation, _ request) (any, error) { return s.swarm.RNGState(), nil }

func setState(s *simulation, r request) (any, error) {
	var args struct{ Step int64 }
	parts, err := r.decode(&args, 4)
	switch {
	case err != nil:
		return nil, err
	case len(parts[3]) != s.agents:
		return nil, badInput("positions must have the shape (%d, 3), not (%d, 3)", s.agents, len(parts[3]))
	case args.Step > recording.MaxStep:
		return nil, badInput("step is out of range: %d", args.Step)
	}
	err = s.swarm.SetState(cast[dmath.Vec3](parts[0]), cast[dmath.Vec3](parts[1]), cast[float64](parts[2]), cast[bool](parts[3]), args.Step)
	return nil, s.overwritten(args.Step, err)
}

func setRNGState(s *simulation, r request) (any, error) {
	var args struct{ Text string }
	if _, err := r.decode(&args, 0); err != nil {
		return nil, err
	}
	return nil, s.overwritten(s.timeline.Current(), s.swarm.SetRNGState(args.Text))
}

// overwritten starts a new history from the world, unless the change to it was refused.
func (s *simulation) overwritten(step int64, refusal error) error {
	if refusal != nil {
		return fault{"input", refusal}
	}
	defer s.restartTrial()
	return s.timeline.Restart(step, nil)
}
