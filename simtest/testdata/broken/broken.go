// Package broken has a model for each way of losing determinism. Tests find lines by their comments.
package broken

import (
	"math"
	"math/rand/v2"
	"time"

	"github.com/retick/retick/sim"
)

type agent struct{ X float64 }

type world struct {
	Agents []agent `sim:",agents"`
	Recent sim.Ring[int64]
	hidden int `sim:"-"`
}

type context = sim.Context[struct{}]

// Models lists them all.
func Models() []sim.Model {
	return []sim.Model{
		define("map_order", mapOrder, nil),
		define("hidden_field", hiddenField, nil),
		define("wall_clock", wallClock, nil),
		define("global_rng", globalRNG, nil),
		define("mutating_draw", func(*context, *world) {}, mutatingDraw),
		define("worker_order", workerOrder, nil),
		define("stale_ring", staleRing, nil),
		define("nan", func(c *context, s *world) { s.Agents[0].X = math.Sqrt(float64(4 - c.Step)) }, nil),
		define("fused", fused, nil),
		define("sine", sine, nil),
	}
}

func define(name string, step func(*context, *world), draw func(*context, *world, *sim.Frame)) sim.Model {
	return sim.Define(sim.Definition[struct{}, world]{
		Name: name, Draw: draw,
		Init: func(_ *context, s *world) error {
			s.Agents, s.Recent = make([]agent, 64), sim.NewRing[int64](4)
			return nil
		},
		Step: func(c *context, s *world) error {
			step(c, s)
			return nil
		},
	})
}

func mapOrder(_ *context, s *world) {
	waiting := map[int]bool{}
	for i := range s.Agents {
		waiting[i] = true
	}
	turn := 0.0
	for i := range waiting { // map_order
		s.Agents[i].X, turn = turn, turn+1
	}
}

func hiddenField(_ *context, s *world) {
	if s.hidden++; s.hidden == 5 {
		s.Agents[9].X = 1
	}
}

func wallClock(_ *context, s *world) {
	time.Sleep(time.Microsecond)
	s.Agents[3].X = float64(time.Now().UnixNano() % 1e9) // wall_clock
}

func globalRNG(c *context, s *world) {
	if c.Step == 7 {
		s.Agents[5].X = rand.Float64() // global_rng
	}
}

func mutatingDraw(c *context, s *world, _ *sim.Frame) {
	if c.Step == 3 {
		s.Agents[2].X++
	}
}

func workerOrder(c *context, s *world) { s.Agents[1].X = float64(c.Workers()) }

func staleRing(c *context, s *world) {
	*s.Recent.Push() = c.Step
	if old := s.Recent.Back(1); old != nil {
		*old = -1
	}
}

func fused(_ *context, s *world) {
	s.Agents[0].X = s.Agents[1].X*s.Agents[2].X + s.Agents[3].X // fused
}

func sine(c *context, s *world) {
	s.Agents[0].X = math.Sin(float64(c.Step)) // sine
}
