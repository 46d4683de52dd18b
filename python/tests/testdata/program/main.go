// Command program is a user's program, for the tests of Simulation(program=).
package main

import (
	"iter"
	"os"
	"strconv"

	"github.com/retick/retick/app"
	"github.com/retick/retick/dmath"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/swarm"
)

// rate is the constant that a test edits, through the linker.
var rate = "1"

type keys struct {
	Limit int64 `default:"1000" live:"true" help:"the total at which the run is done"`
}

type coin struct {
	Serial uint64
}

type state struct {
	Total  int64
	Savers sim.Table[struct{ Wealth float64 }]
	Coins  sim.Table[coin]
}

var savings = sim.Define(sim.Definition[keys, state]{
	Name:   "savings",
	Inputs: []sim.InputKind{{Name: "panic"}, {Name: "exit"}},
	Init: func(_ *sim.Context[keys], s *state) error {
		s.Savers.Add(struct{ Wealth float64 }{0.5})
		s.Coins.Add(coin{1<<64 - 1})
		return nil
	},
	Step: func(c *sim.Context[keys], s *state) error {
		for _, in := range c.Inputs {
			switch in.Kind {
			case "panic":
				panic("bankrupt")
			case "exit":
				os.Exit(3)
			}
		}
		gain, err := strconv.ParseInt(rate, 10, 64)
		s.Total += gain
		return err
	},
	Metrics: func(_ *sim.Context[keys], s *state, m *sim.Metrics) { m.Count("total", s.Total) },
	Done:    func(c *sim.Context[keys], s *state) bool { return s.Total >= c.Params.Limit },
})

var homing = swarm.Define(swarm.Controller[struct{}, struct{}]{
	Name:     "homing",
	Defaults: map[string]string{"num_agents": "3", "bound": "20", "comm_range": "7"},
	Decide:   func(_ *struct{}, a *swarm.Agent, _ *struct{}) dmath.Vec3 { return a.Position.Scale(-0.1) },
	Done: func(_ *struct{}, agents iter.Seq2[*swarm.Agent, *struct{}]) bool {
		for a := range agents {
			if a.Velocity.X >= 4 && a.Velocity.X == a.Velocity.Y {
				return true
			}
		}
		return false
	},
})

func main() { app.Main(savings, homing) }
