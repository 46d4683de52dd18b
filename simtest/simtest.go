// Package simtest checks, in a model's own tests, that the model is deterministic.
package simtest

import (
	"cmp"
	"testing"

	"github.com/retick/retick/internal/determinism"
	"github.com/retick/retick/sim"
)

// Options describe one run to check. The zero value is 50 steps of the default config.
type Options struct {
	// Config's Workers is ignored, since the check tries several.
	Config sim.Config
	Steps  int64
	// Inputs holds the inputs to give, by step.
	Inputs map[int64][]sim.Input
	// NoScan leaves out the scan of the source, which needs the go command.
	NoScan bool
}

// Check fails the test unless each run gives the same states when it is run twice, with 1, 2 and 7
// workers, with its metrics, tables and drawing read between steps, and when it is saved and
// restored at every step. It names the first step and field that differ.
func Check(t testing.TB, model sim.Model, runs ...Options) {
	t.Helper()
	if len(runs) == 0 {
		runs = []Options{{}}
	}
	for _, o := range runs {
		run := determinism.Run{Model: model, Config: o.Config, Steps: cmp.Or(o.Steps, 50), Inputs: o.Inputs}
		if err := determinism.Check(t.Context(), run, nil); err != nil {
			t.Errorf("%s %v: %v", model.Describe().Name, o.Config.Values, err)
		}
	}
}
