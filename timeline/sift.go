package timeline

import (
	"errors"
	"slices"

	"github.com/retick/retick/sim"
)

// Try returns the error that the world would give a new step with those inputs, and changes nothing.
// It costs a step and a copy of the state.
func (t *Timeline) Try(inputs ...sim.Input) error {
	if err := t.heal(); err != nil {
		return err
	}
	return t.try(inputs, t.Snapshot(nil))
}

// try steps the world, and puts back the state before.
func (t *Timeline) try(given []sim.Input, before []byte) error {
	b := t.branch
	if t.step < b.End && !t.opts.NoHistory {
		b = t.nextBranch()
	}
	inputs, err := t.gather(b, given)
	if err != nil {
		return err
	}
	warnings := t.warnings
	_, err = t.attempt(inputs)
	if t.warnings = warnings; !errors.Is(err, sim.ErrRefused) {
		t.spoiled = t.load(before)
	}
	return errors.Join(err, t.spoiled)
}

// StepSifted is [Timeline.Step] with two lists of inputs: the caller's own, and then those that others
// offered. An offered input that would fail the step is left out, and fails nothing else.
//
// For each offered input, refusals holds why it was left out, or nil. One bad input among n costs about
// log n steps. An error means that the step was not taken.
func (t *Timeline) StepSifted(own, offered []sim.Input) (refusals []error, err error) {
	refusals = make([]error, len(offered))
	accepted := func(n int) []sim.Input {
		inputs := slices.Clip(own)
		for i, in := range offered[:n] {
			if refusals[i] == nil {
				inputs = append(inputs, in)
			}
		}
		return inputs
	}
	if err = t.Step(accepted(len(offered))...); err == nil || len(offered) == 0 || t.spoiled != nil {
		return refusals, err
	}
	before := t.Snapshot(nil)
	if t.try(own, before) != nil {
		return refusals, err
	}
	// A world judges a step's inputs as a whole, so ever smaller groups are tried on top of those that passed.
	var judge func(from, to int)
	judge = func(from, to int) {
		switch err := t.try(accepted(to), before); {
		case err == nil || t.spoiled != nil:
		case to-from == 1:
			refusals[from] = err
		default:
			judge(from, (from+to)/2)
			judge((from+to)/2, to)
		}
	}
	judge(0, len(offered))
	return refusals, t.Step(accepted(len(offered))...)
}
