package timeline

import (
	"cmp"
	"fmt"
	"maps"
	"math"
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
	if len(inputs) == 0 {
		return nil
	}
	if step, end := slices.Min(slices.Collect(maps.Keys(inputs))), t.Branch().End; step < end {
		return fmt.Errorf("an input at step %d comes too late: branch %q has reached step %d", step, t.branch.Name, end)
	}
	if err := t.CheckSchedule(inputs); err != nil {
		return err
	}
	t.store.Plan(t.branch, inputs)
	return nil
}

// CheckSchedule refuses inputs that the world could take at no step: those that the model does not
// have, and, where no agent is ever born, those for an agent that does not exist.
func (t *Timeline) CheckSchedule(inputs map[int64][]sim.Input) error {
	for _, step := range slices.Sorted(maps.Keys(inputs)) {
		for _, in := range inputs[step] {
			if err := cmp.Or(t.desc.CheckInput(in), t.checkAgents(in)); err != nil {
				return fmt.Errorf("step %d: %w", step, err)
			}
		}
	}
	return nil
}

// checkAgents looks at an input's rows, and at any argument that is named for an agent.
func (t *Timeline) checkAgents(in sim.Input) error {
	n, fixed := t.plan.FixedAgents(t.world.State())
	kind := slices.IndexFunc(t.desc.Inputs, func(k sim.InputKind) bool { return k.Name == in.Kind })
	if !fixed || kind < 0 {
		return nil
	}
	var ids []float64
	for _, id := range in.Agents {
		ids = append(ids, float64(id))
	}
	if at := slices.Index(t.desc.Inputs[kind].Args, "agent"); at >= 0 && at < len(in.Args) {
		ids = append(ids, in.Args[at])
	}
	for _, id := range ids {
		if id < 0 || id >= float64(n) || id != math.Floor(id) {
			return sim.Refuse("%s: there is no agent %.15g; the IDs are 0 to %d", in.Kind, id, n-1)
		}
	}
	return nil
}
