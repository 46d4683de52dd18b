package swarm

import "github.com/retick/retick/internal/kit/swarmview"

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
