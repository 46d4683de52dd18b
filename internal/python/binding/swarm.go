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
	return arrayReply(pairs)
}

func peers(s *simulation, _ request) (any, error) {
	var receiver, sender, age []int64
	var position, offset, velocity []dmath.Vec3
	var message []float64
	var view []swarmview.Peer
	for agent := range s.agents {
		var err error
		if view, err = s.swarm.Peers(view[:0], agent); err != nil {
			return nil, err
		}
		for i := range view {
			p := &view[i]
			receiver, sender, age = append(receiver, int64(agent)), append(sender, int64(p.ID)), append(age, int64(p.Age))
			position, offset, velocity = append(position, p.Position), append(offset, p.Offset), append(velocity, p.Velocity)
			message = append(message, p.Message...)
		}
	}
	return newReply(s.swarm.Shape().MessageSize, cast[byte](receiver), cast[byte](sender), cast[byte](age),
		cast[byte](position), cast[byte](offset), cast[byte](velocity), cast[byte](message))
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
