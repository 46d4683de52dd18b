package rl

import (
	"cmp"
	"math"

	"github.com/retick/retick/dmath"
	"github.com/retick/retick/internal/arrays"
)

// An observation is position, velocity and battery, and then for each peer, nearest first, its
// offset, relative velocity, age, message and a 1. The slots of missing peers are zero.
func ownWidth(s arrays.Shape) int  { return 2*s.Dims + 1 }
func peerWidth(s arrays.Shape) int { return 2*s.Dims + 1 + s.MessageSize + 1 }

// scales turn quantities into numbers near 1. The units of length and acceleration are the radio's
// range and the task's largest, and those of speed and time follow from them.
type scales struct {
	dims                         int
	position, offset, speed, age float64
}

func (b *Batch) scales(s arrays.Shape) scales {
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

func (u *scales) putPeer(row []float32, p *arrays.Peer, ownVelocity dmath.Vec3) []float32 {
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
	if err := b.Fits(swarm); err != nil {
		return err
	}
	position, velocity, energy, faulty := swarm.Agents()
	u := b.scales(swarm.Shape())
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
			row = u.putPeer(row, &s.peers[near.entry], velocity[agent])
		}
		clear(row)
	}
	earned := out.Rewards[first:][:b.Agents]
	clear(earned)
	if b.reward != nil {
		b.reward(&b.task, swarm, s, earned)
	}
	return nil
}

type nearPeer struct {
	squared float64
	entry   int
}

// nearest returns up to k entries of s.peers, by distance and then by sender.
func (s *scratch) nearest(k int) []nearPeer {
	near := s.near[:0]
	for entry := range s.peers {
		offset := s.peers[entry].Offset
		p := nearPeer{offset.Dot(offset), entry}
		if len(near) < k {
			near = append(near, p)
		} else if k == 0 || p.squared >= near[k-1].squared {
			continue
		}
		at := len(near) - 1
		for ; at > 0 && p.squared < near[at-1].squared; at-- {
			near[at] = near[at-1]
		}
		near[at] = p
	}
	s.near = near
	return near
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
