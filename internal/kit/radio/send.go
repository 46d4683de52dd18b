package radio

import (
	"github.com/retick/retick/dmath"
	"github.com/retick/retick/internal/kit/kernel"
)

// Begin opens the slot of a step. Record must then cover every agent, before Send.
func (r *Radio) Begin(step int64, link Link) {
	slot := r.state.Slots.Push()
	if slot.Position == nil {
		slot.Agents = Agents{
			Position: kernel.Make[dmath.Vec3](r.Agents, r.Agents), Velocity: kernel.Make[dmath.Vec3](r.Agents, r.Agents),
			Faulty: make([]bool, r.Agents), Message: make([]float64, r.Agents*r.MessageSize),
		}
	}
	r.now, r.slot, slot.Link = step, slot, link
	slot.Gear = Gear{Kinds: slot.Gear.Kinds[:0], Transmit: slot.Gear.Transmit[:0]}
}

// mostCached is how many agents' slots, over the whole ring, a cache can be hoped to hold.
const mostCached = 1 << 16

// Record notes what the agents from lo up to hi would send. Calls for different agents may run at once.
func (r *Radio) Record(agents *Agents, lo, hi int) {
	if r.Agents*r.state.Slots.Cap() > mostCached {
		kernel.Stream(r.slot.Position[lo:hi], agents.Position[lo:hi])
		kernel.Stream(r.slot.Velocity[lo:hi], agents.Velocity[lo:hi])
	} else {
		copy(r.slot.Position[lo:hi], agents.Position[lo:hi])
		copy(r.slot.Velocity[lo:hi], agents.Velocity[lo:hi])
	}
	copy(r.slot.Faulty[lo:hi], agents.Faulty[lo:hi])
	copy(r.slot.Message[lo*r.MessageSize:], agents.Message[lo*r.MessageSize:hi*r.MessageSize])
}

// Send sends, and then delivers what is due. On separate links, a bit costs joules times the squared distance.
func (r *Radio) Send(agents *Agents, working int, joules float64) error {
	r.slot.Working, r.slot.Carried = int64(working), 0
	var err error
	if r.Shared {
		err = r.broadcast()
	} else {
		err = r.sendOnLinks(agents, joules)
	}
	if err != nil {
		return err
	}
	return r.deliver()
}
