package rl

import (
	"cmp"
	"math"
	"slices"

	"github.com/retick/retick/dmath"
	"github.com/retick/retick/internal/kit/swarmview"
	"github.com/retick/retick/space"
)

// An observation is position, velocity and battery, and then for each peer, nearest first, its
// offset, relative velocity, age, message and a 1. The slots of missing peers are zero.
func ownWidth(s swarmview.Shape) int  { return 2*s.Dims + 1 }
func peerWidth(s swarmview.Shape) int { return 2*s.Dims + 1 + s.MessageSize + 1 }

// A sensed agent is its offset, its relative velocity and a 1.
func sensedWidth(dims int) int { return 2*dims + 1 }

// scales turn quantities into numbers near 1. The units of length and acceleration are the radio's
// range and the task's largest, and those of speed and time follow from them.
type scales struct {
	dims                                 int
	position, offset, sensed, speed, age float64
}

func (b *Batch) scales(s swarmview.Shape) scales {
	length := cmp.Or(s.Range, s.Bound)
	speed := math.Sqrt(length * b.task.MaxAcceleration)
	return scales{dims: s.Dims, position: 1 / s.Bound, offset: 1 / length, sensed: 1 / cmp.Or(s.SensorRange, length), speed: 1 / speed, age: s.DT * speed / length}
}

// put writes a scaled vector at the front of a row, and returns the rest.
func (u *scales) put(row []float32, v dmath.Vec3, scale float64) []float32 {
	row[0], row[1] = float32(v.X*scale), float32(v.Y*scale)
	if u.dims == 2 {
		return row[2:]
	}
	row[2] = float32(v.Z * scale)
	return row[3:]
}

func (u *scales) putOwn(row []float32, position, velocity dmath.Vec3, energy float64) []float32 {
	row = u.put(u.put(row, position, u.position), velocity, u.speed)
	row[0] = float32(energy)
	return row[1:]
}

func (u *scales) putPeer(row []float32, offset, velocity dmath.Vec3, age float32, message []float64) []float32 {
	row = u.put(u.put(row, offset, u.offset), velocity, u.speed)
	row[0] = age
	for i, m := range message {
		row[1+i] = float32(m)
	}
	row[1+len(message)] = 1
	return row[2+len(message):]
}

// observe writes one world's outcome at that place in out.
func (b *Batch) observe(s *scratch, world, at int, out Outcome) error {
	swarm, learners := b.worlds[world].Swarm(), len(b.Learners)
	position, velocity, _, faulty := swarm.Agents()
	shape := swarm.Shape()
	if err := b.fits(shape, len(faulty)); err != nil {
		return err
	}
	u, box, state := b.scales(shape), space.Box{Half: shape.Bound, Periodic: shape.Periodic}, out.State[at*b.Agents*b.State:]
	out.Done[at] = b.worlds[world].Done()
	if b.Positions > 0 {
		position, _, _, _ := swarm.Agents()
		row := out.Positions[at*b.Positions:][:b.Positions]
		putVectors(row, position...)
		clear(row[3*len(position):])
	}
	b.pay(s, swarm, shape, out.Rewards[at*learners:][:learners])
	charter, _ := swarm.(swarmview.Charter)
	isCharted := charter != nil && b.basic == b.Observation && !b.task.Adjacency && charter.Chart(&s.charted.Chart)
	if size := learners * b.Observation; isCharted && b.putEight(&s.charted, swarm, &u, box, state, out.Observations[at*size:][:size], out.Faulty[at*learners:]) {
		return nil
	}
	b.putState(state, swarm, &u)
	for i, agent := range b.Learners {
		place := at*learners + i
		row := out.Observations[place*b.Observation:][:b.Observation]
		var heard []bool
		if b.task.Adjacency {
			heard = out.Adjacency[place*learners:][:learners]
			clear(heard)
		}
		absent := agent >= len(faulty) || faulty[agent]
		if out.Faulty[place] = absent; absent {
			clear(row)
			continue
		}
		rest := row[copy(row, state[agent*b.State:][:b.State-1]):]
		if !b.task.OwnPosition {
			clear(row[:b.Dims])
		}
		if isCharted {
			clear(b.putCharted(s, rest, &u, box, s.charted.Heard[agent], &position[agent], &velocity[agent]))
			continue
		}
		var err error
		if s.peers, err = swarm.Peers(s.peers[:0], agent); err != nil {
			return err
		}
		near := s.nearestPeers(b.task.Peers)
		for _, peer := range near {
			p := &s.peers[peer]
			rest = u.putPeer(rest, p.Offset, p.Velocity.Sub(velocity[agent]), float32(float64(p.Age)*u.age), p.Message)
		}
		clear(rest)
		if b.basic < len(row) {
			if err := b.putExtras(s, row[b.basic:], swarm, &u, agent, near); err != nil {
				return err
			}
		}
		for k := 0; heard != nil && k < len(s.peers); k++ {
			if j := b.rowOf[s.peers[k].ID]; j >= 0 {
				heard[j] = true
			}
		}
	}
	return nil
}

func (b *Batch) pay(s *scratch, swarm swarmview.Swarm, shape swarmview.Shape, rewards []float64) {
	clear(rewards)
	switch {
	case b.reward == nil:
	case len(b.Learners) == b.Agents:
		b.reward(b, swarm, shape, s, rewards)
	default:
		s.earned = append(s.earned[:0], make([]float64, b.Agents)...)
		b.reward(b, swarm, shape, s, s.earned)
		for i, agent := range b.Learners {
			rewards[i] = s.earned[agent]
		}
	}
}

// putExtras writes what an observation holds only when asked, into a row of zeros: the kinds of the
// agent and of its peers, their signal strengths, its rays, and what it senses of each kind.
func (b *Batch) putExtras(s *scratch, row []float32, swarm swarmview.Swarm, u *scales, agent int, near []int) error {
	if kinds := len(b.KindNames); b.observesKinds {
		row[b.KindOf[agent]] = 1
		for i, peer := range near {
			row[(1+i)*kinds+b.KindOf[s.peers[peer].ID]] = 1
		}
		row = row[(1+b.task.Peers)*kinds:]
	}
	if b.task.RSSI {
		for i, peer := range near { // From about 0 at the noise to about 1 a metre away.
			row[i] = float32((s.peers[peer].RSSI + 100) / 50)
		}
		row = row[b.task.Peers:]
	}
	if !b.observesSensors {
		return nil
	}
	s.rays = swarm.Rays(s.rays[:0], agent)
	for i, distance := range s.rays {
		row[i] = float32(distance * u.sensed)
	}
	row = row[b.Rays:]
	_, velocity, _, _ := swarm.Agents()
	return b.eachSensed(s, swarm, agent, func(slot int, seen *swarmview.Sighting) {
		rest := u.put(row[slot*sensedWidth(b.Dims):], seen.Offset, u.sensed)
		u.put(rest, seen.Velocity.Sub(velocity[agent]), u.speed)[0] = 1
	})
}

// eachSensed hands out an agent's slots: those of each kind in turn, to the nearest of that kind.
func (b *Batch) eachSensed(s *scratch, swarm swarmview.Swarm, agent int, put func(slot int, seen *swarmview.Sighting)) (err error) {
	if s.sensed, err = swarm.Sensed(s.sensed[:0], agent); err != nil {
		return err
	}
	slices.SortStableFunc(s.sensed, func(p, q swarmview.Sighting) int {
		return cmp.Or(cmp.Compare(p.Kind, q.Kind), cmp.Compare(p.Offset.Dot(p.Offset), q.Offset.Dot(q.Offset)))
	})
	kind, slot := -1, 0
	for i := range s.sensed {
		if seen := &s.sensed[i]; seen.Kind != kind {
			kind = seen.Kind
			slot = b.firstSlot[kind]
		}
		if slot < b.firstSlot[kind+1] {
			put(slot, &s.sensed[i])
			slot++
		}
	}
	return nil
}

// putState writes the truth about every agent, for a centralised critic: its position, velocity
// and battery as in an observation, and 1 if it works.
func (b *Batch) putState(rows []float32, swarm swarmview.Swarm, u *scales) {
	clear(rows[:b.Agents*b.State])
	position, velocity, energy, faulty := swarm.Agents()
	for agent, failed := range faulty {
		if rest := u.putOwn(rows[agent*b.State:], position[agent], velocity[agent], energy[agent]); !failed {
			rest[0] = 1
		}
	}
}
