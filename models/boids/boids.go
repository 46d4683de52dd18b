// Package boids is Reynolds's flocking, by the rules of the standard benchmark for agent-based engines.
//
// Birds fly at a constant speed on a torus. One at a time, in a fresh random order, each turns
// toward the birds that it sees, away from those too close, and along their headings.
package boids

import (
	"github.com/retick/retick/dmath"
	"github.com/retick/retick/rng"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/space"
)

// Model is the model "boids".
var Model = sim.Define(sim.Definition[params, state]{
	Name:     "boids",
	Summary:  "birds that flock by cohesion, separation and alignment",
	Memory:   func(c *context) (int64, []string) { return 128 * int64(c.Params.Birds), []string{"birds"} },
	Init:     spawn,
	Step:     step,
	Restored: rebuild,
	Metrics:  measure,
	Draw:     draw,

	DrawAgent: drawNeighbors,
})

type params struct {
	Birds      int     `default:"400" min:"0" max:"10000000" help:"how many birds there are"`
	Size       float64 `default:"150" min:"1" max:"1e6" help:"the side of the torus"`
	Vision     float64 `default:"15" min:"0" max:"1e6" help:"how far a bird sees"`
	Speed      float64 `default:"1" min:"0" max:"1e6" live:"true" help:"how far a bird flies in a step"`
	Separation float64 `default:"1" min:"0" max:"1e6" live:"true" help:"the distance within which another bird is too close"`
	Cohere     float64 `default:"0.03" min:"0" max:"1000" live:"true" help:"the pull toward birds in view"`
	Separate   float64 `default:"0.015" min:"0" max:"1000" live:"true" help:"the push away from birds too close"`
	Match      float64 `default:"0.05" min:"0" max:"1000" live:"true" help:"the pull along the headings of birds in view"`
}

type context = sim.Context[params]

type bird struct{ Position, Velocity dmath.Vec2 }

type state struct {
	Birds []bird `sim:",agents"`
	// Sightings counts the birds seen by every bird in every step so far.
	Sightings int64

	bins  *space.Bins `sim:"-"`
	order []int       `sim:"-"`
}

func spawn(c *context, s *state) error {
	half := dmath.Mul(c.Params.Size, 0.5)
	s.Birds = make([]bird, c.Params.Birds)
	for i := range s.Birds {
		r := c.Rand("spawn", int64(i))
		s.Birds[i] = bird{dmath.Vec2{X: r.Range(-half, half), Y: r.Range(-half, half)}, r.Unit2()}
	}
	return rebuild(c, s)
}

func step(c *context, s *state) error {
	for i := range s.order {
		s.order[i] = i
	}
	rng.Shuffle(c.Key("order").Stream(), s.order)
	for _, i := range s.order {
		b, seen := &s.Birds[i], s.bins.Near(i)
		b.Velocity = b.Velocity.Add(steer(&c.Params, s.Birds, seen)).Unit()
		b.Position = s.bins.Move(i, b.Position.Add(b.Velocity.Scale(c.Params.Speed)))
		s.Sightings += int64(len(seen))
	}
	return nil
}

// steer returns the change in velocity that the birds in view call for.
func steer(p *params, birds []bird, seen []space.Near) dmath.Vec2 {
	var toward, tooClose, headings dmath.Vec2
	closeDist2 := p.Separation * p.Separation
	for _, other := range seen {
		toward = toward.Add(other.Offset)
		headings = headings.Add(birds[other.Index].Velocity)
		if other.Dist2 < closeDist2 {
			tooClose = tooClose.Add(other.Offset)
		}
	}
	pull := toward.Scale(p.Cohere).Sub(tooClose.Scale(p.Separate)).Add(headings.Scale(p.Match))
	return pull.Div(float64(max(len(seen), 1)))
}
