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
	entries, err := s.swarm.PeerCount()
	if err != nil {
		return nil, err
	}
	width := s.swarm.Shape().MessageSize
	advice := "lower comm_range or num_agents"
	if width > 12 {
		advice = "lower comm_message_size, comm_range or num_agents"
	}
	if err := s.afford("peers()", int64(entries)*int64(8*(13+width)), advice); err != nil {
		return nil, err
	}
	one := 8 * entries
	result, rooms, err := blankReply(width, one, one, one, 3*one, 3*one, 3*one, width*one, one)
	if err != nil {
		return nil, err
	}
	receiver, sender, age := cast[int64](rooms[0]), cast[int64](rooms[1]), cast[int64](rooms[2])
	position, offset, velocity := cast[dmath.Vec3](rooms[3]), cast[dmath.Vec3](rooms[4]), cast[dmath.Vec3](rooms[5])
	message, rssi, at := cast[float64](rooms[6]), cast[float64](rooms[7]), 0
	var view []swarmview.Peer
	for agent := range s.agents {
		if view, err = s.swarm.Peers(view[:0], agent); err != nil {
			return nil, err
		}
		for i := range view {
			p := &view[i]
			receiver[at], sender[at], age[at] = int64(agent), int64(p.ID), int64(p.Age)
			position[at], offset[at], velocity[at] = p.Position, p.Offset, p.Velocity
			rssi[at] = p.RSSI
			copy(message[at*width:], p.Message)
			at++
		}
	}
	return result, nil
}

func (s *simulation) kindNames() (names []string) {
	all, _ := s.swarm.Kinds()
	for _, kind := range all {
		names = append(names, kind.Name)
	}
	return names
}

func kinds(s *simulation, _ request) (any, error) {
	_, of := s.swarm.Kinds()
	if of == nil {
		return nil, badInput("this swarm has no kinds; set the key kinds")
	}
	return newReply(s.kindNames(), of)
}

func sensed(s *simulation, _ request) (any, error) {
	var seen []swarmview.Sighting
	var agent, other, kind []int64
	var offset, velocity []dmath.Vec3
	for i := range s.agents {
		var err error
		if seen, err = s.swarm.Sensed(seen[:0], i); err != nil {
			return nil, err
		}
		const rowBytes = 2 * 72 // Once here, and once in the reply.
		if err := s.afford("sensed()", rowBytes*int64(len(agent)+len(seen)), "lower sensor_range or num_agents"); err != nil {
			return nil, err
		}
		for _, one := range seen {
			agent, other, kind = append(agent, int64(i)), append(other, int64(one.ID)), append(kind, int64(one.Kind))
			offset, velocity = append(offset, one.Offset), append(velocity, one.Velocity)
		}
	}
	names := s.kindNames()
	if names == nil {
		names = []string{"agent"}
	}
	return newReply(names, cast[byte](agent), cast[byte](other), cast[byte](kind), cast[byte](offset), cast[byte](velocity))
}

func rays(s *simulation, _ request) (any, error) {
	width := s.swarm.Shape().Rays
	if err := s.afford("get_rays()", 8*int64(s.agents)*int64(width), "lower sensor_rays or num_agents"); err != nil {
		return nil, err
	}
	result, rooms, err := blankReply([]int{s.agents, width}, 8*s.agents*width)
	if err != nil {
		return nil, err
	}
	distances := cast[float64](rooms[0])[:0]
	for agent := range s.agents {
		distances = s.swarm.Rays(distances, agent)
	}
	return result, nil
}

// outsideMemory returns the name and the type of each array, and then their cells.
func outsideMemory(s *simulation, _ request) (any, error) {
	names, cells := [][2]string{}, [][]byte{}
	for _, array := range s.swarm.Memory() {
		names, cells = append(names, [2]string{array.Name, array.Type}), append(cells, cast[byte](array.Cells))
	}
	return newReply(names, cells...)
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
