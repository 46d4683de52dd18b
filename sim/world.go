package sim

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
)

// saved is all of a defined world's state.
type saved[P, S any] struct {
	context Context[P] `sim:",inline"`
	state   S          `sim:",inline"`
}

// Own returns the model's own state struct, for the kits' internal interfaces.
func (s *saved[P, S]) Own() any { return &s.state }

// AddCells serves [state.Plan.LiveValues].
func (s *saved[P, S]) AddCells(values map[string]string) { maps.Insert(values, s.context.Cells()) }

type world[P, S any] struct {
	*model[P, S]
	saved saved[P, S]
	// idle caches idleKeys, which a server asks for after every step. It is nil once a key may have changed.
	idle *[]string
	// rekeyed says that a key may differ from the config.
	rekeyed bool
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
	w.idle, w.rekeyed = nil, true
	params, seed, cells := c.Params, c.Seed, c.cells
	err := w.setKeys(inputs)
	if err == nil {
		err = w.advance(inputs)
	}
	if errors.Is(err, ErrRefused) {
		c.Params, c.Seed, c.cells = params, seed, cells
	}
	return err
}

func (w *world[P, S]) setKeys(inputs []Input) error {
	c := &w.saved.context
	for _, in := range inputs {
		if in.Kind == SetKind { // CheckInput has passed the key and the value.
			p, _ := w.desc.Param(in.Key)
			value, _ := p.Parse(in.Value)
			c.set(&w.keys, in.Key, value)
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
	w.idle, w.rekeyed = nil, true
	c := &w.saved.context
	if c.Step < 0 {
		return fmt.Errorf("the step is %d", c.Step)
	}
	if err := w.keys.checkLive(reflect.ValueOf(c).Elem()); err != nil {
		return err
	}
	for key, value := range c.Cells() {
		if _, err := w.desc.Resolve(map[string]string{key: value}); err != nil {
			return err
		}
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

func (w *world[P, S]) Warnings() (warnings []string) {
	if w.def.Warnings != nil {
		warnings = w.def.Warnings(&w.saved.context, &w.saved.state)
	}
	if w.idle == nil {
		w.idle = new(w.idleKeys())
	}
	return append(slices.Clip(warnings), *w.idle...)
}

// idleKeys warns of each optional key that is off its default, yet does nothing in this run.
func (w *world[P, S]) idleKeys() (warnings []string) {
	var values map[string]string
	for _, p := range w.desc.Params {
		if !p.Optional || len(p.Needs) == 0 || !w.rekeyed && w.saved.context.config.Values[p.Key] == "" {
			continue
		}
		if values == nil {
			values, _ = w.desc.Resolve(w.saved.context.config.Values) // New has passed them.
			maps.Copy(values, w.plan.LiveValues(&w.saved))
		}
		value, _ := p.Parse(values[p.Key])
		unset, _ := p.Parse(cmp.Or(p.Default, "0"))
		if values[p.Key] != "" && value != unset && !w.desc.Applies(p, values) {
			needs := strings.ReplaceAll(strings.Join(p.Needs, " and "), "|", " or ")
			warnings = append(warnings, fmt.Sprintf("%s does nothing in this run, because it needs %s", p.Key, needs))
		}
	}
	return warnings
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
	switch _, own := rows.Column("agent_id"); {
	case own:
	case table == "agents":
		w.plan.AgentIDs(&w.saved, rows)
		w.plan.AgentColumns(&w.saved, rows)
	default:
		w.plan.Table(&w.saved, table, rows)
	}
}

func (w *world[P, S]) Tables() (names []string) {
	if w.def.Tables != nil {
		names = w.def.Tables(&w.saved.context, &w.saved.state)
	}
	return slices.Concat(names, w.plan.Tables())
}

func (w *world[P, S]) Done() bool {
	return w.def.Done != nil && w.def.Done(&w.saved.context, &w.saved.state)
}
