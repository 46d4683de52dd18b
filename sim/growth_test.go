package sim_test

import (
	"bytes"
	"testing"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/timeline"
)

type plainParams struct {
	People int `default:"100" min:"2" max:"1000000"`
}

type plainEconomy struct {
	Coins []int `sim:",agents"`
}

type taxParams struct {
	People int     `default:"100" min:"2" max:"1000000"`
	Tax    float64 `min:"0" max:"1" live:"true" optional:"true" help:"chance that a gift goes to the treasury"`
}

type taxedEconomy struct {
	Coins    []int `sim:",agents"`
	Treasury int   `sim:",optional"`
}

// This is the example in docs/define.md.
func TestAModelThatGainedAKeyAndAFieldReplaysItsOldRuns(t *testing.T) {
	before := sim.Define(sim.Definition[plainParams, plainEconomy]{
		Name: "gifts",
		Init: func(c *sim.Context[plainParams], e *plainEconomy) error {
			e.Coins = make([]int, c.Params.People)
			return nil
		},
		Step: func(c *sim.Context[plainParams], e *plainEconomy) error {
			e.Coins[c.Rand("receiver", 0).IntN(len(e.Coins))]++
			return nil
		},
	})
	after := sim.Define(sim.Definition[taxParams, taxedEconomy]{
		Name: "gifts",
		Init: func(c *sim.Context[taxParams], e *taxedEconomy) error {
			e.Coins = make([]int, c.Params.People)
			return nil
		},
		Step: func(c *sim.Context[taxParams], e *taxedEconomy) error {
			if c.Rand("tax", 0).Chance(c.Params.Tax) {
				e.Treasury++
			} else {
				e.Coins[c.Rand("receiver", 0).IntN(len(e.Coins))]++
			}
			return nil
		},
	})
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	old, err := timeline.New(before, sim.Config{}, timeline.Options{})
	must(err)
	for range 20 {
		must(old.Step())
	}
	var file bytes.Buffer
	_, err = old.WriteTo(&file)
	must(err)

	grown, err := timeline.Load(file.Bytes(), []sim.Model{after}, timeline.Options{})
	must(err)
	defer grown.Close()
	must(grown.Verify(t.Context(), nil))
	must(grown.Seek(t.Context(), 20, nil))
	if grown.Hash() != old.Hash() {
		t.Error("the hashes differ")
	}
}
