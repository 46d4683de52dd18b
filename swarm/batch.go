package swarm

import (
	"github.com/retick/retick/internal/kit/kernel"
	"github.com/retick/retick/internal/kit/swarmview"
)

func (d direct) Chart(c *swarmview.Chart) bool {
	e := d.e
	if e.radio == nil || e.n > len(c.Heard) {
		return false
	}
	sent, ok := e.radio.Heard(c.Heard[:e.n])
	if !ok {
		return false
	}
	c.Age, c.Position, c.Velocity, c.Message = e.radio.Latency, sent.Position, sent.Velocity, sent.Message
	for agent := 0; agent < e.n && (e.working < e.n || e.kindOf != nil); agent++ {
		if !e.onAir(agent) {
			c.Heard[agent] = 0
		}
	}
	return true
}

func (d direct) Warm(depth int) {
	switch e := d.e; depth {
	case 0:
		kernel.Warm(e)
	case 1:
		kernel.Warm(e.p)
		kernel.Warm(e.step)
		kernel.Warm(&e.Agents)
		kernel.Warm(&e.Energy)
		kernel.Warm(&e.Radio)
		kernel.Warm(e.radio)
		kernel.WarmAll(e.kinds)
		kernel.WarmAll(e.actions)
	default:
		if depth == 2 {
			kernel.WarmAll(e.Position)
			kernel.WarmAll(e.Velocity)
			kernel.WarmAll(e.Energy)
			kernel.WarmAll(e.Faulty)
			kernel.Warm(&e.workers[0].failed)
			kernel.Warm(e.RNG.Next())
		}
		if e.radio != nil {
			e.radio.Warm(depth - 2)
		}
	}
}
