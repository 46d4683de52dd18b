// Package simtest checks, in a model's own tests, that the model is deterministic.
package simtest

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"

	"github.com/retick/retick/internal/history/determinism"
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
// restored at every step. It then tries each live key and kind of input once. It names the first
// step and field that differ.
//
// It also scans the package under test, and those of the same module that it imports, and names the
// file and line of each operation that arm64 would fuse, each call like [math.Sin], and each use of
// the clock or a global generator. It passes over test files, functions that take a *sim.Frame, and
// lines with a comment that holds "retick:allow".
func Check(t testing.TB, model sim.Model, runs ...Options) {
	t.Helper()
	if len(runs) == 0 {
		runs = []Options{{}}
	}
	wantScan, failed := false, false
	for _, o := range runs {
		wantScan = wantScan || !o.NoScan
		run := determinism.Run{Model: model, Config: o.Config, Steps: cmp.Or(o.Steps, 50), Inputs: o.Inputs}
		if err := determinism.Check(t.Context(), run, nil); err != nil {
			name := model.Describe().Name
			if len(o.Config.Values) > 0 {
				name += " with " + strings.TrimPrefix(fmt.Sprint(o.Config.Values), "map")
			}
			t.Errorf("%s: %v", name, err)
			failed = true
		}
	}
	if wantScan {
		scan(t, failed)
	}
}

// scans holds the findings by folder, since a package's tests may check many models.
var scans sync.Map

func scan(t testing.TB, withSuspects bool) {
	t.Helper()
	dir, err := os.Getwd()
	if _, noGo := exec.LookPath("go"); err != nil || noGo != nil {
		t.Logf("the source was not scanned: %v", cmp.Or(err, noGo))
		return
	}
	once, _ := scans.LoadOrStore(dir, sync.OnceValues(func() ([]determinism.Finding, error) {
		return determinism.Scan(context.Background(), dir)
	}))
	findings, err := once.(func() ([]determinism.Finding, error))()
	if err != nil {
		t.Errorf("%v", err)
	}
	for _, f := range findings {
		if withSuspects || !f.Suspect {
			t.Errorf("%v", f)
		}
	}
}
