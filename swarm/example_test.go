package swarm_test

import (
	"fmt"

	"github.com/retick/retick/dmath"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/swarm"
)

// Each agent repeats the lowest ID that it has heard of, until all agree on a leader, loss or no loss.
func ExampleDefine() {
	type memory struct{ Leader int }

	model := swarm.Define(swarm.Controller[struct{}, memory]{
		Name:        "election",
		MessageSize: 1,
		Defaults:    map[string]string{"num_agents": "200", "comm_range": "50", "comm_loss_prob": "0.5", "fault_prob": "0"},
		Init:        func(_ *struct{}, a *swarm.Agent, m *memory) { m.Leader = a.ID },
		Decide: func(_ *struct{}, a *swarm.Agent, m *memory) dmath.Vec3 {
			for _, peer := range a.Peers {
				m.Leader = min(m.Leader, int(peer.Message(0)))
			}
			a.Message[0], a.Value = float64(m.Leader), float64(m.Leader)
			return dmath.Vec3{}
		},
	})

	world, _ := model.New(sim.Config{})
	for range 30 {
		_ = world.Step(nil)
	}
	var metrics sim.Metrics
	world.Metrics(&metrics)
	disagreement, _ := metrics.Get("value_variance")
	fmt.Println(disagreement)
	// Output: 0
}
