package grid

import (
	"fmt"
	"slices"

	"github.com/retick/retick/sim"
)

// Input is one kind of input that a model takes from outside. A step's inputs are applied in their
// order, before its phases.
type Input[P, C, E, G any] struct {
	Name, Help string
	// Args names the input's numbers.
	Args []string
	// Check, if set, may refuse an input. It sees the universe before any of the step's inputs.
	Check func(v *View[P, C, E, G], in sim.Input) error
	Apply func(u *Universe[P, C, E, G], in sim.Input)
}

// Click returns an input with the arguments x and y, which the viewer fills from a click.
// It refuses a place outside the grid.
func Click[P, C, E, G any](name, help string, apply func(u *Universe[P, C, E, G], at Pos)) Input[P, C, E, G] {
	return Input[P, C, E, G]{
		Name: name, Help: help, Args: []string{"x", "y"},
		Check: func(v *View[P, C, E, G], in sim.Input) error {
			if x, y := in.Args[0], in.Args[1]; x < 0 || y < 0 || x > float64(v.Width()) || y > float64(v.Height()) {
				return fmt.Errorf("(%v, %v) is outside the %d by %d grid", x, y, v.Width(), v.Height())
			}
			return nil
		},
		Apply: func(u *Universe[P, C, E, G], in sim.Input) {
			apply(u, Pos{min(int(in.Args[0]), u.Width()-1), min(int(in.Args[1]), u.Height()-1)})
		},
	}
}

// input returns the kind of input with that name, or nil for a change of a key.
func (m *model[P, C, E, G]) input(name string) *Input[P, C, E, G] {
	if i := slices.IndexFunc(m.Inputs, func(in Input[P, C, E, G]) bool { return in.Name == name }); i >= 0 {
		return &m.Inputs[i]
	}
	return nil
}

func (w *world[P, C, E, G]) checkInputs() error {
	for _, in := range w.context.Inputs {
		switch kind := w.model.input(in.Kind); {
		case kind == nil && w.model.Size(w.context.Params).plane() != w.plane:
			return sim.Refuse("the grid's size and edges cannot change during a run")
		case kind != nil && kind.Check != nil:
			if err := kind.Check(w.read(), in); err != nil {
				return sim.Refuse("%s: %w", in.Kind, err)
			}
		}
	}
	return nil
}

func (w *world[P, C, E, G]) applyInputs() {
	var applied int64
	for _, in := range w.context.Inputs {
		if kind := w.model.input(in.Kind); kind != nil {
			w.key = w.context.Key("grid.input").At(applied)
			kind.Apply(w.edit(), in)
			applied++
		}
	}
}
