// Package model is a swarm whose agents elect a leader over the radio, and take its heading.
package model

import (
	"github.com/retick/retick/dmath"
	"github.com/retick/retick/swarm"
)

// Each field is a config key, beside the swarm's own. A live one may change during a run.
type keys struct {
	Cruise float64 `key:"ctl_cruise" default:"4" min:"0" unit:"m/s" live:"true" help:"the speed to keep"`
	Gain   float64 `key:"ctl_gain" default:"0.5" min:"0" live:"true" help:"how hard to steer toward the heading"`
}

// Each agent has a memory of plain data, which the engine saves, hashes and rewinds.
type memory struct {
	Leader  int
	Heading dmath.Vec3
}

// Model is what main hands to the command line.
var Model = swarm.Define(swarm.Controller[keys, memory]{
	Name:    "mymodel",
	Summary: "agents that elect a leader over a lossy radio, and take its heading",
	Defaults: map[string]string{
		"num_agents": "200", "dims": "2", "dt": "0.2", "fault_prob": "0", "comm_range": "15", "comm_loss_prob": "0.2",
	},
	MessageSize: 3,
	Init:        start,
	Decide:      decide,
})

// Take any random numbers from a.Rand(), never from math/rand.
func start(_ *keys, a *swarm.Agent, m *memory) {
	*m = memory{Leader: a.ID, Heading: a.Rand().Unit2().Vec3()}
	announce(a, m)
}

// decide returns an acceleration. All that it knows of others is what the radio delivered.
func decide(k *keys, a *swarm.Agent, m *memory) dmath.Vec3 {
	for _, peer := range a.Peers {
		if leader := dmath.Int(peer.Message(0)); leader < m.Leader {
			*m = memory{Leader: leader, Heading: dmath.Vec3{X: peer.Message(1), Y: peer.Message(2)}}
		}
	}
	announce(a, m)
	return m.Heading.Scale(k.Cruise).Sub(a.Velocity).Scale(k.Gain)
}

func announce(a *swarm.Agent, m *memory) {
	a.Message[0], a.Message[1], a.Message[2] = float64(m.Leader), m.Heading.X, m.Heading.Y
	a.Value = float64(m.Leader) // The metric value_variance falls to 0 once all agree.
}
