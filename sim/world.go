package sim

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
)

// saved is all of a defined world's state.
type saved[P, S any] struct {
	context Context[P] `sim:",inline"`
	state   S          `sim:",inline"`
}

// Own returns the model's own state struct, for the kits' internal interfaces.
func (s *saved[P, S]) Own() any { return &s.state }

type world[P, S any] struct {
	*model[P, S]
	saved saved[P, S]
}

func (w *world[P, S]) State() any { return &w.saved }

func (w *world[P, S]) Step(inputs []Input) error {
	for _, in := range inputs {
		if err := w.desc.CheckInput(in); err != nil {
			return err
		}
	}
	if !slices.ContainsFunc(inputs, func(in Input) bool { return in.Kind == SetKind }) {
		return w.advance(inputs)
	}
	c := &w.saved.context
	params, seed := c.Params, c.Seed
	err := w.setKeys(inputs)
	if err == nil {
		err = w.advance(inputs)
	}
	if errors.Is(err, ErrRefused) {
		c.Params, c.Seed = params, seed
	}
	return err
}

func (w *world[P, S]) setKeys(inputs []Input) error {
	c := &w.saved.context
	for _, in := range inputs {
		if in.Kind == SetKind { // CheckInput has passed the key and the value.
			p, _ := w.desc.Param(in.Key)
			value, _ := p.Parse(in.Value)
			w.keys.set(reflect.ValueOf(c).Elem(), in.Key, value)
		}
	}
	if err := w.check(c); err != nil {
		return Refuse("%w", err)
	}
	return nil
}

func (w *world[P, S]) advance(inputs []Input) error {
	c := &w.saved.context
	c.Step++
	c.Inputs = inputs
	err := w.def.Step(c, &w.saved.state)
	c.Inputs = nil
	if err != nil && errors.Is(err, ErrRefused) {
		c.Step--
	}
	return err
}

func (w *world[P, S]) Restored() error {
	c := &w.saved.context
	if c.Step < 0 {
		return fmt.Errorf("the step is %d", c.Step)
	}
	if err := w.keys.checkLive(reflect.ValueOf(c).Elem()); err != nil {
		return err
	}
	if err := w.check(c); err != nil || w.def.Restored == nil {
		return err
	}
	return w.def.Restored(c, &w.saved.state)
}

func (w *world[P, S]) Metrics(m *Metrics) {
	if w.def.Metrics != nil {
		w.def.Metrics(&w.saved.context, &w.saved.state, m)
	}
}

func (w *world[P, S]) Draw(f *Frame) {
	if w.def.Draw != nil {
		w.def.Draw(&w.saved.context, &w.saved.state, f)
	}
}

func (w *world[P, S]) DrawAgent(id int64, f *Frame) {
	if w.def.DrawAgent != nil {
		w.def.DrawAgent(&w.saved.context, &w.saved.state, id, f)
	}
}

func (w *world[P, S]) Warnings() []string {
	if w.def.Warnings == nil {
		return nil
	}
	return w.def.Warnings(&w.saved.context, &w.saved.state)
}

func (w *world[P, S]) StepSeconds() float64 {
	if w.def.StepSeconds == nil {
		return 1
	}
	return w.def.StepSeconds(&w.saved.context)
}

func (w *world[P, S]) Tabulate(table string, rows *Rows) {
	if w.def.Tabulate != nil {
		w.def.Tabulate(&w.saved.context, &w.saved.state, table, rows)
	}
	if _, own := rows.Column("agent_id"); table == "agents" && !own {
		w.plan.AgentIDs(&w.saved, rows)
		w.plan.AgentColumns(&w.saved, rows)
	}
}
