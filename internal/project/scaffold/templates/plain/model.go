// Package model is a model with no kit: a state, and a function that steps it.
package model

import (
	"math"

	"github.com/retick/retick/dmath"
	"github.com/retick/retick/sim"
)

// Each field is a config key. A live one may change during a run.
type params struct {
	Walkers int     `default:"300" min:"1" max:"1000000" help:"how many walkers there are"`
	Wobble  float64 `default:"0.4" min:"0" max:"4" unit:"rad" live:"true" help:"the most that a walker turns in a step"`
}

// The state is plain data, which the engine saves, hashes and rewinds. All that the future depends on goes here.
type state struct {
	Walkers sim.Table[walker]
}

type walker struct {
	Position dmath.Vec2
	Angle    float64
}

type context = sim.Context[params]

const radius = 60

// Model is what main hands to the command line.
var Model = sim.Define(sim.Definition[params, state]{
	Name:    "mymodel",
	Summary: "walkers that wander in a round pen",
	Init:    start,
	Step:    step,
	Metrics: measure,
	Draw:    draw,
})

func start(c *context, s *state) error {
	r := c.Rand("spawn", 0)
	for range c.Params.Walkers {
		s.Walkers.Add(walker{Angle: r.Range(-math.Pi, math.Pi)})
	}
	return nil
}

// step draws from c.Rand and calculates with dmath, which give the same bits on every CPU.
func step(c *context, s *state) error {
	for id, w := range s.Walkers.All() {
		w.Angle += c.Rand("turn", id).Range(-c.Params.Wobble, c.Params.Wobble)
		if next := w.Position.Add(w.heading()); next.Len() < radius {
			w.Position = next
		}
	}
	return nil
}

func (w *walker) heading() dmath.Vec2 {
	sin, cos := dmath.SinCos(w.Angle)
	return dmath.Vec2{X: cos, Y: sin}
}

func measure(c *context, s *state, m *sim.Metrics) {
	total := 0.0
	for _, w := range s.Walkers.All() {
		total += w.Position.Len()
	}
	m.Float("mean_distance", total/float64(c.Params.Walkers))
}

func draw(_ *context, s *state, f *sim.Frame) {
	f.Min, f.Max = dmath.Vec3{X: -radius, Y: -radius}, dmath.Vec3{X: radius, Y: radius}
	for id, w := range s.Walkers.All() {
		color := sim.RGB(0xffc857).Mix(sim.RGB(0x5aa9ff), w.Position.Len()/radius)
		f.Points = append(f.Points, sim.Point{Pos: w.Position.Vec3(), Heading: w.heading().Vec3(), Radius: 0.8, Color: color, ID: id})
	}
}
