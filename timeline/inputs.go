package timeline

import (
	"fmt"
	"maps"
	"slices"

	"github.com/retick/retick/internal/history/recording"
	"github.com/retick/retick/sim"
)

// Inputs returns the logged inputs that turned that step into the next, on the cursor's branch.
func (t *Timeline) Inputs(step int64) ([]sim.Input, error) {
	if err := t.checkLogged(t.branch, step); err != nil || step == t.branch.End {
		return nil, err
	}
	inputs, err := t.store.Inputs(t.branch, step)
	return inputs.List, err
}

// InputSteps returns the steps in [from, to) that have logged inputs, on the cursor's branch.
func (t *Timeline) InputSteps(from, to int64) ([]int64, error) {
	return t.store.InputSteps(t.branch, from, to)
}

// HashAt returns the logged hash of a step on the cursor's branch, without going there.
func (t *Timeline) HashAt(step int64) (uint64, error) {
	if err := t.checkLogged(t.branch, step); err != nil {
		return 0, err
	}
	return t.hashAt(t.branch, step)
}

func (h *history) hashAt(b *recording.Branch, step int64) (uint64, error) {
	if step == h.store.Branches()[0].Start {
		return h.firstHash, nil
	}
	return h.store.Hash(b, step)
}

func (t *Timeline) checkLogged(b *recording.Branch, step int64) error {
	if err := t.needHistory(); err != nil || step >= t.First() && step <= b.End {
		return err
	}
	return fmt.Errorf("there is no step %d: branch %q has steps %d to %d", step, b.Name, t.First(), b.End)
}

// Schedule adds inputs, by step, for steps that the cursor's branch has yet to take. They are part
// of its recording, so a run that is cut short and resumed still gets them. It keeps the slices.
func (t *Timeline) Schedule(inputs map[int64][]sim.Input) error {
	for _, step := range slices.Sorted(maps.Keys(inputs)) {
		if end := t.Branch().End; step < end {
			return fmt.Errorf("an input at step %d comes too late: branch %q has reached step %d", step, t.branch.Name, end)
		}
		for _, in := range inputs[step] {
			if err := t.desc.CheckInput(in); err != nil {
				return fmt.Errorf("step %d: %w", step, err)
			}
		}
	}
	if len(inputs) > 0 {
		t.store.Plan(t.branch, inputs)
	}
	return nil
}
