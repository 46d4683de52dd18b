package rl

import (
	"math"
	"math/bits"

	"github.com/retick/retick/dmath"
	"github.com/retick/retick/internal/kit/kernel"
	"github.com/retick/retick/internal/kit/swarmview"
	"github.com/retick/retick/space"
)

// charted is a small world's views, and room to sort one of them.
type charted struct {
	swarmview.Chart
	senders [swarmview.MostCharted]uint8
	offsets [swarmview.MostCharted]dmath.Vec3
	keys    [swarmview.MostCharted]uint64
	eight   kernel.Eight
}

// putCharted writes an agent's nearest peers as [scales.putPeer] would, and returns the rest of the row.
func (b *Batch) putCharted(s *scratch, row []float32, u *scales, box space.Box, heard uint32, here, moving *dmath.Vec3) []float32 {
	const wrap = swarmview.MostCharted - 1 // As a mask, it spares a check of each index.
	c, n := &s.charted, 0
	for position := c.Position; heard != 0; heard &= heard - 1 {
		sender := bits.TrailingZeros32(heard)
		offset := position[sender].Sub(*here)
		if box.Periodic {
			offset = box.Offset(*here, position[sender])
		}
		c.senders[n&wrap], c.offsets[n&wrap], c.keys[n&wrap] = uint8(sender), offset, math.Float64bits(offset.Dot(offset))
		n++
	}
	near, velocity, age := s.nearest(c.keys[:n], b.task.Peers), c.Velocity, float32(float64(c.Age)*u.age)
	for _, i := range near {
		sender := int(c.senders[i&wrap])
		row = u.putPeer(row, c.offsets[i&wrap], velocity[sender].Sub(*moving), age, c.Message[sender*b.Message:][:b.Message])
	}
	return row
}

// putEight writes the state and all the rows of a charted world in one go, if the kernel can.
func (b *Batch) putEight(c *charted, swarm swarmview.Swarm, u *scales, box space.Box, state, rows []float32, absent []bool) bool {
	e := &c.eight
	position, velocity, energy, faulty := swarm.Agents()
	if b.Agents > len(e.Heard) || len(faulty) != b.Agents || len(b.Learners) != b.Agents || b.Message > 0 {
		return false
	}
	copy(e.Position[:], position)
	copy(e.Velocity[:], velocity)
	copy(e.Energy[:], energy)
	copy(e.SentPosition[:], c.Position)
	copy(e.SentVelocity[:], c.Velocity)
	copy(e.Heard[:], c.Heard[:b.Agents])
	if e.Half = math.Inf(1); box.Periodic {
		e.Half = box.Half
	}
	e.ToPosition, e.ToOffset, e.ToSpeed, e.Age = u.position, u.offset, u.speed, float32(float64(c.Age)*u.age)
	e.Agents, e.Dims, e.Peers = b.Agents, b.Dims, b.task.Peers
	if clear(rows); !e.Write(state, rows) {
		return false
	}
	copy(absent, faulty)
	for agent, failed := range faulty {
		if failed {
			clear(rows[agent*b.Observation:][:b.Observation])
			state[(agent+1)*b.State-1] = 0
		} else if !b.task.OwnPosition {
			clear(rows[agent*b.Observation:][:b.Dims])
		}
	}
	return true
}
