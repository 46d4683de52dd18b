package simtest_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/simtest"
)

// printer stands in for the *testing.T that a test would pass.
type printer struct{ testing.TB }

func (printer) Helper()                  {}
func (printer) Context() context.Context { return context.Background() }
func (printer) Errorf(format string, args ...any) {
	fmt.Println(strings.SplitAfter(fmt.Sprintf(format, args...), ".")[0])
}

// This model counts in a field that is not saved, so it would not survive a rewind.
func ExampleCheck() {
	type state struct {
		Total int
		calls int `sim:"-"`
	}
	model := sim.Define(sim.Definition[struct{}, state]{
		Name: "counter",
		Step: func(_ *sim.Context[struct{}], s *state) error {
			s.calls++
			s.Total += s.calls
			return nil
		},
	})
	simtest.Check(printer{}, model, simtest.Options{NoScan: true})
	// Output: counter: restoring into a fresh world: at step 2, total is 3 in one run and 2 in the other.
}
