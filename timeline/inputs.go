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

// HasActions reports whether the cursor's branch has logged any input of a [sim.InputKind] that is PerAgent.
func (t *Timeline) HasActions() bool { return t.store.HasActions(t.branch, t.isAction) }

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

// gather returns all the inputs of b's next step.
func (t *Timeline) gather(b *recording.Branch, given []sim.Input) (recording.Inputs, error) {
	if planned := b.Planned[t.step]; len(planned) > 0 {
		given = slices.Concat(planned, given)
	}
	inherited, err := t.inherited(b, t.step, given)
	if len(inherited) == 0 {
		return recording.Inputs{List: given}, err
	}
	return recording.Inputs{List: append(inherited, given...), Inherited: len(inherited)}, nil
}

// inherited returns what b takes from its parent at a step past b's end, beside its own inputs.
func (h *history) inherited(b *recording.Branch, step int64, own []sim.Input) ([]sim.Input, error) {
	if b.Inherit == 0 {
		return nil, nil
	}
	inputs, err := h.future(b.Parent, step)
	if len(inputs) == 0 {
		return nil, err
	}
	keys, err := h.keysSetBy(b)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(inputs, func(in sim.Input) bool {
		if in.Kind == sim.SetKind {
			return keys[in.Key] || slices.ContainsFunc(own, func(o sim.Input) bool { return o.Kind == in.Kind && o.Key == in.Key })
		}
		return h.isAction(in) && (b.Inherit&recording.InheritActions == 0 ||
			slices.ContainsFunc(own, func(o sim.Input) bool { return o.Kind == in.Kind }))
	}), nil
}

// future returns a new slice of the inputs that b took at a step, or would take.
func (h *history) future(b *recording.Branch, step int64) ([]sim.Input, error) {
	if step < b.End {
		inputs, err := h.store.Inputs(b, step)
		return inputs.List, err
	}
	inputs, err := h.inherited(b, step, b.Planned[step])
	return append(inputs, b.Planned[step]...), err
}

// keysSetBy returns the keys that b has changed by inputs of its own.
func (h *history) keysSetBy(b *recording.Branch) (map[string]bool, error) {
	if keys := h.ownKeys[b]; keys != nil || b.End == b.Start {
		return keys, nil
	}
	steps, err := h.store.InputSteps(b, b.Start, b.End)
	if err != nil {
		return nil, err
	}
	keys := map[string]bool{}
	for _, step := range steps {
		inputs, err := h.store.Inputs(b, step)
		if err != nil {
			return nil, err
		}
		addKeys(keys, inputs.List[inputs.Inherited:])
	}
	if h.ownKeys == nil {
		h.ownKeys = map[*recording.Branch]map[string]bool{}
	}
	h.ownKeys[b] = keys
	return keys, nil
}

func addKeys(keys map[string]bool, inputs []sim.Input) {
	for _, in := range inputs {
		if in.Kind == sim.SetKind {
			keys[in.Key] = true
		}
	}
}
