package simtest_test

import (
	"strings"
	"testing"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/simtest"
)

func TestCheckTriesEachLiveKeyAndKindOfInput(t *testing.T) {
	type keys struct {
		Rate int `default:"4" live:"true"`
	}
	type world struct {
		X    int
		rate int `sim:"-"`
	}
	type context = sim.Context[keys]
	cache := func(c *context, s *world) error { s.rate = c.Params.Rate; return nil }
	for want, step := range map[string]func(*context, *world) error{
		"after setting rate to 2, the model panics": func(c *context, s *world) error {
			for _, in := range c.Inputs {
				s.X += int(in.Args[0])
			}
			return nil
		},
		"after setting rate to 2, x is 16 in one run and 14": func(_ *context, s *world) error {
			s.X += s.rate
			return nil
		},
		"after the input poke with zeros, x is 3 in one run and 2": func(c *context, s *world) error {
			if s.X++; len(c.Inputs) > 0 && c.Inputs[0].Kind == "poke" {
				return sim.Refuse("too late")
			}
			return nil
		},
	} {
		model := sim.Define(sim.Definition[keys, world]{
			Name: "probed", Inputs: []sim.InputKind{{Name: "poke", Args: []string{"by"}}}, Init: cache, Restored: cache, Step: step,
		})
		if said := check(t, model, simtest.Options{NoScan: true}); !strings.Contains(said, want) {
			t.Errorf("got %q, want %q", said, want)
		}
	}
}
