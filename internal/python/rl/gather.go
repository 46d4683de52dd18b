package rl

import (
	"fmt"

	"github.com/retick/retick/dmath"
	"github.com/retick/retick/internal/kit/swarmview"
)

// A gatherer writes one world's part of an array over all agents, into zeros.
type gatherer struct {
	width func(b *Batch) int // numbers for each agent
	write func(b *Batch, s *scratch, swarm swarmview.Swarm, out []float64) error
}

func constant(n int) func(*Batch) int { return func(*Batch) int { return n } }

// A slot of "views" is 1, the sender, its offset and velocity, the age, the RSSI and the message.
// One of "sensed" is 1, the other agent, and its offset and velocity. An empty slot is zeros.
const viewSlot, sensedSlot = 10, 8

var gatherers = map[string]gatherer{
	"positions": {constant(3), func(_ *Batch, _ *scratch, swarm swarmview.Swarm, out []float64) error {
		position, _, _, _ := swarm.Agents()
		putVectors(out, position...)
		return nil
	}},
	"velocities": {constant(3), func(_ *Batch, _ *scratch, swarm swarmview.Swarm, out []float64) error {
		_, velocity, _, _ := swarm.Agents()
		putVectors(out, velocity...)
		return nil
	}},
	"energies": {constant(1), func(_ *Batch, _ *scratch, swarm swarmview.Swarm, out []float64) error {
		_, _, energy, _ := swarm.Agents()
		copy(out, energy)
		return nil
	}},
	"working": {constant(1), func(_ *Batch, _ *scratch, swarm swarmview.Swarm, out []float64) error {
		_, _, _, faulty := swarm.Agents()
		for agent, failed := range faulty {
			if !failed {
				out[agent] = 1
			}
		}
		return nil
	}},
	"costs": {constant(2), func(b *Batch, _ *scratch, swarm swarmview.Swarm, out []float64) error {
		position, _, _, _ := swarm.Agents() // All the joules come first, and then who sent.
		return swarm.Costs(out[:len(position)], out[b.Agents:][:len(position)])
	}},
	"adjacency": byAgent(func(b *Batch) int { return b.Agents }, func(_ *Batch, s *scratch, swarm swarmview.Swarm, agent int, row []float64) (err error) {
		s.peers, err = swarm.Peers(s.peers[:0], agent)
		for i := range s.peers {
			row[s.peers[i].ID] = 1
		}
		return err
	}),
	"views": byAgent(func(b *Batch) int { return b.task.Peers * (viewSlot + b.Message) }, func(b *Batch, s *scratch, swarm swarmview.Swarm, agent int, row []float64) (err error) {
		s.peers, err = swarm.Peers(s.peers[:0], agent)
		for i, near := range s.nearestPeers(b.task.Peers) {
			p, slot := &s.peers[near], row[i*(viewSlot+b.Message):]
			slot[0], slot[1], slot[8], slot[9] = 1, float64(p.ID), float64(p.Age), p.RSSI
			putVectors(slot[2:], p.Offset, p.Velocity)
			copy(slot[viewSlot:], p.Message)
		}
		return err
	}),
	"sensed": byAgent(func(b *Batch) int { return b.Sensed * sensedSlot }, func(b *Batch, s *scratch, swarm swarmview.Swarm, agent int, row []float64) error {
		return b.eachSensed(s, swarm, agent, func(i int, seen *swarmview.Sighting) {
			slot := row[i*sensedSlot:]
			slot[0], slot[1] = 1, float64(seen.ID)
			putVectors(slot[2:], seen.Offset, seen.Velocity)
		})
	}),
	"rays": byAgent(func(b *Batch) int { return b.Rays }, func(_ *Batch, s *scratch, swarm swarmview.Swarm, agent int, row []float64) error {
		s.rays = swarm.Rays(s.rays[:0], agent)
		copy(row, s.rays)
		return nil
	}),
}

// byAgent makes a gatherer that writes a row for each working agent.
func byAgent(width func(*Batch) int, write func(b *Batch, s *scratch, swarm swarmview.Swarm, agent int, row []float64) error) gatherer {
	return gatherer{width, func(b *Batch, s *scratch, swarm swarmview.Swarm, out []float64) (err error) {
		_, _, _, faulty := swarm.Agents()
		for agent, n := 0, width(b); agent < len(faulty) && err == nil; agent++ {
			if !faulty[agent] {
				err = write(b, s, swarm, agent, out[agent*n:][:n])
			}
		}
		return err
	}}
}

func putVectors(out []float64, vectors ...dmath.Vec3) {
	for i, v := range vectors {
		out[3*i], out[3*i+1], out[3*i+2] = v.X, v.Y, v.Z
	}
}

// Gather writes one of the arrays that a task of the caller's reads. It asks room for that many numbers.
func (b *Batch) Gather(name string, room func(numbers int) ([]float64, error)) error {
	g, ok := gatherers[name]
	if !ok {
		return fmt.Errorf("a batch has no array %.40q", name)
	}
	size := b.Agents * g.width(b)
	out, err := room(len(b.worlds) * size)
	if err != nil {
		return err
	}
	return b.eachSwarm(func(s *scratch, world int, swarm swarmview.Swarm) error {
		return g.write(b, s, swarm, out[world*size:][:size])
	})
}
