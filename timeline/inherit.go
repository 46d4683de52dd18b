package timeline

import (
	"slices"

	"github.com/retick/retick/internal/history/recording"
	"github.com/retick/retick/sim"
)

// gather returns all the inputs of b's next step.
func (t *Timeline) gather(b *recording.Branch, given []sim.Input) (recording.Inputs, error) {
	if planned := b.Planned[t.step]; len(planned) > 0 {
		given = slices.Concat(planned, given)
	}
	inherited, err := t.inherited(b, t.step, given)
	if err != nil || len(inherited) == 0 {
		return recording.Inputs{List: given}, err
	}
	if t.guards(b) && slices.ContainsFunc(inherited, t.isAction) {
		err = t.checkFresh(b, given)
	}
	return recording.Inputs{List: append(inherited, given...), Inherited: len(inherited)}, err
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
	done, err := h.changesBy(b)
	if err != nil {
		return nil, err
	}
	dropActions := b.Inherit&recording.InheritActions == 0 || h.guards(b) && (done.tookOver || slices.ContainsFunc(own, h.takesOver))
	return slices.DeleteFunc(inputs, func(in sim.Input) bool {
		if in.Kind == sim.SetKind {
			return done.keys[in.Key] || slices.ContainsFunc(own, func(o sim.Input) bool { return o.Kind == in.Kind && o.Key == in.Key })
		}
		return h.isAction(in) && (dropActions || slices.ContainsFunc(own, func(o sim.Input) bool { return o.Kind == in.Kind }))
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

// changes is what a branch has done by inputs of its own.
type changes struct {
	keys     map[string]bool
	tookOver bool // from its parent's outside controller
}

func (h *history) note(c *changes, own []sim.Input) {
	for _, in := range own {
		if in.Kind == sim.SetKind {
			c.keys[in.Key] = true
		}
		c.tookOver = c.tookOver || h.takesOver(in)
	}
}

// changesBy reads b's log once. From then on each new step keeps the answer up to date.
func (h *history) changesBy(b *recording.Branch) (*changes, error) {
	if c := h.changes[b]; c != nil {
		return c, nil
	}
	c := &changes{keys: map[string]bool{}}
	if b.End == b.Start {
		return c, nil
	}
	steps, err := h.store.InputSteps(b, b.Start, b.End)
	if err != nil {
		return nil, err
	}
	for _, step := range steps {
		inputs, err := h.store.Inputs(b, step)
		if err != nil {
			return nil, err
		}
		h.note(c, inputs.List[inputs.Inherited:])
	}
	if h.changes == nil {
		h.changes = map[*recording.Branch]*changes{}
	}
	h.changes[b] = c
	return c, nil
}
