// Package determinism hunts for whatever makes a model's next state depend on more than its state
// and its inputs: by running it in several ways, and by reading its source.
package determinism

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/retick/retick/internal/core/state"
	"github.com/retick/retick/sim"
)

// Run is the run that each trial repeats.
type Run struct {
	Model  sim.Model
	Config sim.Config
	Steps  int64
	Inputs map[int64][]sim.Input
}

// Fault is the first place at which a trial's run differs from a plain one.
type Fault struct {
	Trial string `json:"trial"`
	Step  int64  `json:"step"`
	Field string `json:"field"`
	// What says how the runs differ, and Cause what brings that about.
	What  string `json:"what"`
	Cause string `json:"cause"`
}

func (f *Fault) Error() string {
	return fmt.Sprintf("%s: at step %d, %s. %s", f.Trial, f.Step, f.What, f.Cause)
}

// A trial is one way of running that must change nothing.
type trial struct {
	name, cause string
	workers     int
	// between may replace the world after each step.
	between func(c *checker, w sim.World) (sim.World, error)
}

const (
	twiceCause = "Something outside the state reaches it: look for a range over a map, the clock, " +
		"a global random generator or a package variable"
	workersCause = "The result follows the split of the work: tasks share memory, or a sum or a list is made in the workers' order"
)

var trials = []trial{
	{name: "with 2 workers", workers: 2, cause: workersCause},
	{name: "with 7 workers", workers: 7, cause: workersCause},
	{name: "reading metrics", between: readMetrics, cause: "Metrics or Warnings changes the state, or a cache that Step reads"},
	{name: "reading tables", between: readTables, cause: "Tabulate changes the state, or a cache that Step reads"},
	{name: "drawing", between: draw, cause: "Draw or DrawAgent changes the state, or a cache that Step reads"},
	{name: "restoring into a fresh world", between: restoreFresh,
		cause: `The future depends on something that is not saved: a field tagged sim:"-" that Restored does not rebuild, or one outside State`},
	{name: "rewinding", between: rewind,
		cause: `Something of a later step outlives a restore: a field tagged sim:"-" that Restored does not reset`},
}

type checker struct {
	Run
	ctx      context.Context
	plan     *state.Plan
	hashes   []uint64
	step     int64
	snapshot []byte
	frame    sim.Frame
	rows     sim.Rows
	names    []string // of the metrics
}

// Check runs the trials in turn, and calls passed, unless nil, with the name of each that holds. The
// first that fails gives a [*Fault]. Any other error is the config's or the model's own.
func Check(ctx context.Context, run Run, passed func(trial string)) error {
	c := &checker{Run: run, ctx: ctx}
	if passed == nil {
		passed = func(string) {}
	}
	if err := c.runTwice(); err != nil {
		return err
	}
	passed("running twice")
	for _, t := range trials {
		if err := c.try(t); err != nil {
			return err
		}
		passed(t.name)
	}
	if err := c.probeInputs(); err != nil {
		return err
	}
	passed(probeTrial)
	return nil
}

func (c *checker) newWorld(workers int) (sim.World, error) {
	config := c.Config
	config.Workers = max(workers, 1)
	w, err := c.Model.New(config)
	if err == nil {
		c.plan, err = state.PlanOf(w.State())
	}
	return w, err
}

// advance turns the state of that step into the next.
func (c *checker) advance(w sim.World, step int64) error {
	if err := c.ctx.Err(); err != nil {
		return err
	}
	if err := w.Step(c.Inputs[step]); err != nil {
		return fmt.Errorf("step %d: %w", step+1, err)
	}
	return nil
}

// runTwice steps two worlds side by side, since a model that fails this cannot be rerun to a step.
func (c *checker) runTwice() error {
	a, err := c.newWorld(1)
	if err != nil {
		return err
	}
	b, err := c.newWorld(1)
	if err != nil {
		return err
	}
	for c.step = 0; ; c.step++ {
		hash := c.plan.Hash(a.State())
		if hash != c.plan.Hash(b.State()) {
			return c.fault(trial{name: "running twice", cause: twiceCause}, a, b)
		}
		if field, found := c.plan.FindNaN(a.State()); found {
			return &Fault{Trial: "running twice", Step: c.step, Field: field, What: field + " holds a NaN",
				Cause: "The bits of a NaN differ between CPUs, so a state must hold none"}
		}
		if c.hashes = append(c.hashes, hash); c.step == c.Steps {
			return nil
		}
		if err := cmp.Or(c.advance(a, c.step), c.advance(b, c.step)); err != nil {
			return err
		}
	}
}

func (c *checker) try(t trial) (err error) {
	defer func() {
		if r := recover(); r != nil {
			err = c.failure(t, fmt.Errorf("panic: %v", r))
		}
	}()
	w, err := c.newWorld(t.workers)
	if err != nil {
		return err
	}
	for c.step = 0; ; c.step++ {
		if t.between != nil && c.plan.Hash(w.State()) == c.hashes[c.step] {
			if w, err = t.between(c, w); err != nil {
				return c.failure(t, err)
			}
		}
		if c.plan.Hash(w.State()) != c.hashes[c.step] {
			return c.explain(t, w)
		}
		if c.step == c.Steps {
			return nil
		}
		if err := c.advance(w, c.step); err != nil {
			return c.failure(t, err)
		}
	}
}

// failure is an error in a trial that the plain run did not have.
func (c *checker) failure(t trial, err error) error {
	var fault *Fault
	if c.ctx.Err() != nil {
		return err
	}
	if !errors.As(err, &fault) {
		fault = &Fault{What: "it fails where a plain run does not: " + err.Error(), Cause: t.cause}
	}
	fault.Trial, fault.Step = t.name, c.step
	return fault
}

// explain reruns the plain world to the step at which w differs.
func (c *checker) explain(t trial, w sim.World) error {
	plain, err := c.newWorld(1)
	for step := int64(0); step < c.step && err == nil; step++ {
		err = c.advance(plain, step)
	}
	if err != nil {
		return err
	}
	if c.plan.Hash(plain.State()) != c.hashes[c.step] { // The first trial passed by luck.
		t = trial{name: "running twice", cause: twiceCause}
	}
	return c.fault(t, plain, w)
}

func (c *checker) fault(t trial, a, b sim.World) *Fault {
	f := &Fault{Trial: t.name, Step: c.step, Cause: t.cause, What: "the hashes differ"}
	if names := unsaved(reflect.TypeOf(a.State())); len(names) > 0 && t.between != nil {
		f.Cause += ". The unsaved fields are: " + strings.Join(names, ", ")
	}
	all := c.plan.Diff(a.State(), b.State())
	if len(all) == 0 {
		f.Cause = "A slot of a sim.Ring was written after the step that pushed it"
		return f
	}
	d := all[max(slices.IndexFunc(all, func(d state.Difference) bool { return d.Agent >= 0 }), 0)]
	f.Field, f.What = d.Field, d.Field
	switch {
	case d.Only != "":
		f.What = fmt.Sprintf("agent %d exists in only one run", d.Agent)
		return f
	case len(d.Cell) == 2:
		f.What += fmt.Sprintf(" of the cell x=%d, y=%d", d.Cell[0], d.Cell[1])
	case d.Agent >= 0:
		f.What += fmt.Sprintf(" of agent %d", d.Agent)
	case len(d.Index) > 0:
		f.What += fmt.Sprint(" at ", d.Index)
	}
	f.What += fmt.Sprintf(" is %v in one run and %v in the other", d.A, d.B)
	return f
}
