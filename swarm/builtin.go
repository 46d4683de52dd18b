package swarm

import (
	"github.com/retick/retick/dmath"
)

// gains is the keys of the built-in controllers.
type gains struct {
	Cohesion   float64 `key:"ctl_cohesion" default:"0.3" live:"true" help:"flocking: pull toward the peers' mean position"`
	Alignment  float64 `key:"ctl_alignment" default:"1" live:"true" help:"flocking: pull toward the peers' mean velocity"`
	Separation float64 `key:"ctl_separation" default:"1.5" live:"true" help:"flocking: push away from peers nearer than ctl_spacing"`
	Spacing    float64 `key:"ctl_spacing" unset:"0.4 of comm_range" min:"0" unit:"m" live:"true" help:"flocking: the distance to keep"`
	Cruise     float64 `key:"ctl_cruise" default:"2" min:"0" unit:"m/s" live:"true" help:"flocking: the speed to keep"`
	Gain       float64 `key:"ctl_gain" default:"0.05" live:"true" help:"rendezvous and consensus: pull toward the peers"`
	Damping    float64 `key:"ctl_damping" default:"0.5" live:"true" help:"rendezvous: drag on the velocity"`
}

func randomRule[P, M any]() rule[P, M] {
	return rule[P, M]{name: "random", decide: func(_ *P, a *Agent, _ *M) dmath.Vec3 {
		r, lo, hi := a.Rand(), a.params.AccMin, a.params.AccMax
		return dmath.Vec3{X: r.Range(lo, hi), Y: r.Range(lo, hi), Z: r.Range(lo, hi)}
	}}
}

var flocking = rule[gains, struct{}]{name: "flocking", looks: true, lazy: true, sums: true, decide: func(g *gains, a *Agent, _ *struct{}) dmath.Vec3 {
	acceleration := a.Velocity.Unit().Scale(g.Cruise - a.Velocity.Len())
	peers := a.Sums(g.Spacing)
	if peers.Count == 0 {
		return acceleration
	}
	n := float64(peers.Count)
	return acceleration.
		Add(peers.Offset.Scale(g.Cohesion / n / a.CommRange)).
		Add(peers.Velocity.Div(n).Sub(a.Velocity).Scale(g.Alignment)).
		Sub(peers.Crowding.Scale(g.Separation))
}}

var rendezvous = rule[gains, struct{}]{name: "rendezvous", looks: true, lazy: true, sums: true, decide: func(g *gains, a *Agent, _ *struct{}) dmath.Vec3 {
	peers := a.Sums(0)
	return peers.Offset.Scale(g.Gain / float64(max(peers.Count, 1))).Sub(a.Velocity.Scale(g.Damping))
}}

var vicsek = rule[gains, struct{}]{name: "vicsek", looks: true, lazy: true, sums: true, turns: true, decide: func(_ *gains, a *Agent, _ *struct{}) dmath.Vec3 {
	heading := a.sums(0, a.Velocity).Velocity.Unit()
	if heading == (dmath.Vec3{}) { // Velocities that cancel give no heading, and the speed is to stay.
		heading = a.Velocity.Unit()
	}
	sin, cos := dmath.SinCos(dmath.Mul(a.params.VelocityNoise, a.Rand().Range(-0.5, 0.5)))
	turned := heading.Scale(cos).Add(dmath.Vec3{X: -heading.Y, Y: heading.X}.Scale(sin))
	return turned.Scale(a.params.InitSpeed).Sub(a.Velocity).Div(a.DT)
}}

var consensus = rule[gains, struct{}]{
	name: "consensus", looks: true, lazy: true, value: true, messageSize: 1,
	init: func(_ *gains, a *Agent, _ *struct{}) { a.Message[0] = a.Value },
	decide: func(g *gains, a *Agent, _ *struct{}) dmath.Vec3 {
		a.Value += dmath.Mul(g.Gain, a.MessageGap(0))
		a.Message[0] = a.Value
		return dmath.Vec3{}
	},
}
