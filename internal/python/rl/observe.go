package rl

import (
	"cmp"
	"math"
	"slices"

	"github.com/retick/retick/dmath"
	"github.com/retick/retick/internal/kit/swarmview"
)

// An observation is position, velocity and battery, and then for each peer, nearest first, its
// offset, relative velocity, age, message and a 1. The slots of missing peers are zero.
func ownWidth(s swarmview.Shape) int  { return 2*s.Dims + 1 }
func peerWidth(s swarmview.Shape) int { return 2*s.Dims + 1 + s.MessageSize + 1 }

// scales turn quantities into numbers near 1. The units of length and acceleration are the radio's
// range and the task's largest, and those of speed and time follow from them.
type scales struct {
	dims                         int
	position, offset, speed, age float64
}

func (b *Batch) scales(s swarmview.Shape) scales {
	length := cmp.Or(s.Range, s.Bound)
	speed := math.Sqrt(length * b.task.MaxAcceleration)
	return scales{dims: s.Dims, position: 1 / s.Bound, offset: 1 / length, speed: 1 / speed, age: s.DT * speed / length}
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

func (u *scales) putPeer(row []float32, p *swarmview.Peer, ownVelocity dmath.Vec3) []float32 {
	row = u.put(u.put(row, p.Offset, u.offset), p.Velocity.Sub(ownVelocity), u.speed)
	row[0] = float32(float64(p.Age) * u.age)
	for i, m := range p.Message {
		row[1+i] = float32(m)
	}
	row[1+len(p.Message)] = 1
	return row[2+len(p.Message):]
}

func (b *Batch) observe(s *scratch, world int, out Outcome) error {
	swarm, first := b.worlds[world].Swarm(), world*b.Agents
	position, velocity, energy, faulty := swarm.Agents()
	shape := swarm.Shape()
	if err := b.fits(shape, len(faulty)); err != nil {
		return err
	}
	u := b.scales(shape)
	for agent := range b.Agents {
		row := out.Observations[(first+agent)*b.Observation:][:b.Observation]
		absent := agent >= len(faulty) || faulty[agent]
		if out.Faulty[first+agent] = absent; absent {
			clear(row)
			continue
		}
		var err error
		if s.peers, err = swarm.Peers(s.peers[:0], agent); err != nil {
			return err
		}
		var place dmath.Vec3
		if b.task.OwnPosition {
			place = position[agent]
		}
		row = u.putOwn(row, place, velocity[agent], energy[agent])
		for _, near := range s.nearest(b.task.Peers) {
			row = u.putPeer(row, &s.peers[near], velocity[agent])
		}
		clear(row)
	}
	earned := out.Rewards[first:][:b.Agents]
	clear(earned)
	if b.reward != nil {
		b.reward(&b.task, swarm, shape, s, earned)
	}
	return nil
}

// nearest returns the indices of up to k entries of s.peers, by distance and then by sender.
func (s *scratch) nearest(k int) []int {
	const fewPeers = 16
	n := len(s.peers)
	s.keys, s.near = slices.Grow(s.keys[:0], n)[:n], slices.Grow(s.near[:0], n)[:n]
	keys, near := s.keys, s.near
	for i := range keys { // Floats that are not negative are in the order of their bits.
		offset := &s.peers[i].Offset
		keys[i] = math.Float64bits(offset.Dot(*offset))
	}
	if k = min(k, n); n <= fewPeers { // Counting ranks has no branch to mispredict.
		for i, key := range keys {
			rank := uint64(0)
			for _, other := range keys[:i] {
				rank += (other - key - 1) >> 63
			}
			for _, other := range keys[i+1:] {
				rank += (other - key) >> 63
			}
			near[rank] = i
		}
		return near[:k]
	}
	for i, key := range keys { // An insertion sort that keeps only the first k in order.
		at := min(i, k)
		for ; at > 0 && key < keys[near[at-1]]; at-- {
			near[at] = near[at-1]
		}
		near[at] = i
	}
	return near[:k]
}

// WriteState writes the truth about every agent, for a centralised critic: its position, velocity
// and battery as in an observation, and 1 if it works.
func (b *Batch) WriteState(out []float32) error {
	return b.named(b.Each(func(world, _ int) error {
		swarm, rows := b.worlds[world].Swarm(), out[world*b.Agents*b.State:][:b.Agents*b.State]
		if err := b.Fits(swarm); err != nil {
			return err
		}
		clear(rows)
		u := b.scales(swarm.Shape())
		position, velocity, energy, faulty := swarm.Agents()
		for agent, failed := range faulty {
			if rest := u.putOwn(rows[agent*b.State:], position[agent], velocity[agent], energy[agent]); !failed {
				rest[0] = 1
			}
		}
		return nil
	}))
}
