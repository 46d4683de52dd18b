//go:build !js

package app

import (
	"os"

	"github.com/retick/retick/internal/core/buildinfo"
	"github.com/retick/retick/sim"
)

type (
	stockKeys struct {
		Steps int `default:"3"`
		Until int
	}
	stocks[A any] struct{ Agents sim.Table[A] }
	stock         struct{ X int }
	agedStock     struct{ X, Age int }
)

// stockModel has one agent, which gains that much in each step after the fifth.
func stockModel[A any](revision, gain int, x func(*A) *int) sim.Model {
	type context = sim.Context[stockKeys]
	return sim.Define(sim.Definition[stockKeys, stocks[A]]{
		Name: "stock", Revision: revision,
		Init: func(_ *context, s *stocks[A]) error { s.Agents.Add(*new(A)); return nil },
		Step: func(c *context, s *stocks[A]) error {
			if c.Step > 5 {
				*x(s.Agents.Get(0)) += gain
			}
			return nil
		},
		Metrics: func(_ *context, s *stocks[A], m *sim.Metrics) { m.Count("x", int64(*x(s.Agents.Get(0)))) },
		Done:    func(c *context, _ *stocks[A]) bool { return c.Params.Until > 0 && c.Step >= int64(c.Params.Until) },
	})
}

// These stand for builds of one program. Each takes its fingerprint from the script's file NAME.build.
func init() {
	plain := func(revision, gain int) sim.Model {
		return stockModel(revision, gain, func(s *stock) *int { return &s.X })
	}
	for name, models := range map[string][]sim.Model{
		"original": {plain(1, 1)},
		"rebuilt":  {plain(1, 1)},
		"edited":   {plain(1, 2)},
		"grown":    {stockModel(1, 1, func(s *agedStock) *int { return &s.X })},
		"revised":  {plain(2, 2)},
		"both":     {plain(1, 1), plain(2, 2)},
	} {
		testPrograms[name] = func() {
			buildinfo.LoadedFrom(os.ExpandEnv("$WORK/" + name + ".build"))
			Main(models...)
		}
	}
}
