package swarm_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/retick/retick/dmath"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/swarm"
)

// A controller that needs only sums over its peers runs much faster with LazyPeers.
func ExampleAgent_Sums() {
	model := swarm.Define(swarm.Controller[struct{}, struct{}]{
		Name:      "align",
		LazyPeers: true,
		Defaults:  map[string]string{"num_agents": "100", "comm_range": "70", "init_speed": "1", "fault_prob": "0"},
		Decide: func(_ *struct{}, a *swarm.Agent, _ *struct{}) dmath.Vec3 {
			heading := a.Sums(0).Velocity.Add(a.Velocity).Unit()
			return heading.Sub(a.Velocity)
		},
	})

	world, _ := model.New(sim.Config{})
	for range 100 {
		_ = world.Step(nil)
	}
	var metrics sim.Metrics
	world.Metrics(&metrics)
	order, _ := metrics.Get("polarization")
	fmt.Printf("%.2f\n", order.Value)
	// Output: 1.00
}

// A unit test builds the agent that its controller is to see.
func ExamplePeer_WithDetails() {
	loud := swarm.Peer{ID: 7}
	agent := swarm.Agent{Peers: []swarm.Peer{
		{ID: 2},
		loud.WithDetails(swarm.PeerDetails{Message: []float64{5}, OwnMessage: []float64{1}, RSSI: -60}),
	}}
	for _, peer := range agent.Peers {
		fmt.Println(peer.ID, peer.Message(0), peer.RSSI(), peer.OwnPosition())
	}
	fmt.Println(agent.MessageGap(0), agent.Sums(0).Count)
	// Output:
	// 2 0 NaN {0 0 0}
	// 7 5 -60 {0 0 0}
	// 4 2
}

func TestALazyViewHasTheBitsOfALoopOverPeers(t *testing.T) {
	entries := 0
	model := swarm.Define(swarm.Controller[struct{}, struct{}]{
		Name: "both", MessageSize: 2, LazyPeers: true,
		Decide: func(_ *struct{}, a *swarm.Agent, _ *struct{}) dmath.Vec3 {
			const spacing = 6
			if len(a.Peers) > 0 {
				t.Fatal("a lazy view was filled before it was asked for")
			}
			got, gotGap := a.Sums(spacing), a.MessageGap(1)
			var want swarm.Sums
			var gap float64
			for _, p := range a.View() {
				want.Count, want.Offset, want.Velocity = want.Count+1, want.Offset.Add(p.Offset), want.Velocity.Add(p.Velocity)
				if d := p.Offset.Len(); d > 0 && d < spacing {
					want.Crowding = want.Crowding.Add(p.Offset.Scale((1 - d/spacing) / d))
				}
				gap += p.Message(1) - p.OwnMessage(1)
				if rssi := p.RSSI(); !math.IsNaN(rssi) && !(rssi < -40 && rssi > -112) {
					t.Errorf("a bundle was decoded at %v dBm", rssi)
				}
			}
			if got != want || gotGap != gap || a.Sums(spacing) != want || a.MessageGap(1) != gap {
				t.Fatalf("agent %d in step %d: got %+v and %v, want %+v and %v", a.ID, a.Step, got, gotGap, want, gap)
			}
			entries, a.Message[1] = entries+want.Count, a.Rand().Float64()
			return got.Crowding.Scale(-1)
		},
	})
	plain := keys{"num_agents": 60, "bound": 12, "init_speed": 5, "dt": 0.3, "comm_range": 11, "comm_loss_prob": 0.2, "fault_prob": 0.01}
	for _, world := range []keys{plain, plain.with(keys{"num_agents": 9, "boundary": "reflect"}), plain.with(keys{"comm_channel": "shared"}), town} {
		for _, ttl := range []int{1, 3, 12} {
			for _, predictor := range []string{"none", "const_vel"} {
				entries = 0
				k := world.with(keys{"controller": "both", "comm_ttl_steps": ttl, "comm_period_steps": 1 + ttl%2, "comm_latency_steps": 2, "ctl_predictor": predictor})
				if open(t, model, k.config()).run(16); entries == 0 {
					t.Errorf("%v: nobody heard anything", k)
				}
			}
		}
	}
}
