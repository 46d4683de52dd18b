package timeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/retick/retick/internal/history/recording"
	"github.com/retick/retick/sim"
)

// Comparison is how two runs differ.
type Comparison struct {
	// Equal says that every step that both runs have, From to To, has the same hash in both.
	Equal bool  `json:"equal"`
	From  int64 `json:"from"`
	To    int64 `json:"to"`
	// Step is the first step whose hashes differ.
	Step int64 `json:"step"`
	// Fields holds the first difference in each field: agents' fields first and changed keys last.
	// They are of FieldsStep, which is after Step only if a side could not be reproduced.
	Fields     []FieldDifference `json:"fields,omitempty"`
	FieldsStep int64             `json:"fields_step,omitempty"`
	// Effect is set where no agent differs at Step. It is the first that does, at EffectStep, or
	// else the first field that is no key. The search covers at most 1000 steps.
	Effect     *FieldDifference `json:"effect,omitempty"`
	EffectStep int64            `json:"effect_step,omitempty"`
	// Config and Inputs list the causes: keys that differ from the start, and the first 20 steps whose inputs differ.
	Config []KeyDifference   `json:"config,omitempty"`
	Inputs []InputDifference `json:"inputs,omitempty"`
	// Warnings says what could not be compared.
	Warnings []string `json:"warnings,omitempty"`
}

// FieldDifference is the first place at which one field of two states differs.
type FieldDifference struct {
	Field string `json:"field"`
	// Index is the place in each slice around the field, outermost first.
	Index []int `json:"index,omitempty"`
	// Agent is -1 if the value is no agent's.
	Agent int64 `json:"agent"`
	// A and B are each a bool, int64, uint64, float64 or string.
	A any `json:"a"`
	B any `json:"b"`
	// Only is "A" or "B" where the difference is that Agent exists in that run alone.
	Only string `json:"only,omitempty"`
	// Cell is x and y where the value is a grid cell's.
	Cell []int `json:"cell,omitempty"`
	// Labels names A and B where their type has a String method.
	Labels []string `json:"labels,omitempty"`
}

// KeyDifference is a config key with two values. An empty one is unset.
type KeyDifference struct {
	Key string `json:"key"`
	A   string `json:"a"`
	B   string `json:"b"`
}

// InputDifference is a step at which two runs took different inputs.
type InputDifference struct {
	Step int64       `json:"step"`
	A    []sim.Input `json:"a"`
	B    []sim.Input `json:"b"`
}

// Diff compares the branches that two cursors are on, and moves neither. They may share a history.
func Diff(ctx context.Context, a, b *Timeline) (Comparison, error) {
	return diff(differ{ctx: ctx, pause: func() {}}, a, b)
}

// DiffBranches is [Diff] for two branches of this history, by name. It calls pause, unless that is nil,
// after each small piece of work. Until pause returns, the history's cursors may be used.
func (t *Timeline) DiffBranches(ctx context.Context, a, b string, pause func()) (Comparison, error) {
	var sides [2]*Timeline
	for i, name := range []string{a, b} {
		branch, err := t.find(name)
		if err != nil {
			return Comparison{}, err
		}
		// It only reads the log, and so needs no world.
		sides[i] = &Timeline{history: t.history, branch: branch, spoiled: errFresh}
		t.cursors = append(t.cursors, sides[i])
		defer sides[i].Close()
	}
	if pause == nil {
		pause = func() {}
	}
	return diff(differ{ctx: ctx, pause: pause}, sides[0], sides[1])
}

// differ is a comparison under way.
type differ struct {
	Comparison
	ctx   context.Context
	pause func()
}

func diff(c differ, a, b *Timeline) (Comparison, error) {
	if err := cmp.Or(a.needHistory(), b.needHistory()); err != nil {
		return Comparison{}, err
	}
	c.From, c.To = max(a.First(), b.First()), min(a.branch.End, b.branch.End)
	switch {
	case a.desc.Name != b.desc.Name:
		return c.Comparison, fmt.Errorf("one run is of %s and the other of %s, so their states cannot be compared", a.desc.Name, b.desc.Name)
	case c.From > c.To:
		return c.Comparison, fmt.Errorf("the runs have no step in common: one has steps %d to %d and the other %d to %d",
			a.First(), a.branch.End, b.First(), b.branch.End)
	case a.First() != b.First() || a.branch.End != b.branch.End:
		c.Warnings = append(c.Warnings, fmt.Sprintf("A has steps %d to %d and B has %d to %d; only those in both are compared",
			a.First(), a.branch.End, b.First(), b.branch.End))
	}
	c.Config = diffConfigs(a, b)
	err := errors.Join(c.compareHashes(a, b), c.compareInputs(a, b))
	if err == nil && !c.Equal {
		err = c.compareStates(a, b)
	}
	return c.Comparison, err
}

func diffConfigs(a, b *Timeline) (keys []KeyDifference) {
	ma, mb := a.store.Meta(), b.store.Meta()
	all := slices.Concat(slices.Collect(maps.Keys(ma.Config)), slices.Collect(maps.Keys(mb.Config)),
		slices.Collect(maps.Keys(ma.Files)), slices.Collect(maps.Keys(mb.Files)))
	slices.Sort(all)
	for _, key := range slices.Compact(all) {
		d := KeyDifference{key, ma.Config[key], mb.Config[key]}
		if d.A == d.B && !sameFile(ma.Files[key], mb.Files[key]) {
			d.B += " (other contents)"
		}
		if d.A != d.B {
			keys = append(keys, d)
		}
	}
	return keys
}

func sameFile(a, b sim.File) bool {
	return a.Text == b.Text && a.Width == b.Width && slices.Equal(a.Pixels, b.Pixels) &&
		slices.EqualFunc(a.Columns, b.Columns, func(a, b sim.Column) bool {
			// Compare takes two blank cells, which are NaN, as equal.
			return a.Name == b.Name && slices.Compare(a.Floats, b.Floats) == 0 && slices.Equal(a.Texts, b.Texts)
		})
}

func (c *differ) compareHashes(a, b *Timeline) error {
	for step := c.From; step <= c.To; step++ {
		if step%recording.ChunkSteps == 0 {
			c.pause()
		}
		ha, errA := a.hashAt(a.branch, step)
		hb, errB := b.hashAt(b.branch, step)
		if err := cmp.Or(errA, errB, c.ctx.Err()); err != nil || ha != hb {
			c.Step = step
			return err
		}
	}
	c.Equal = true
	return nil
}

func (c *differ) compareInputs(a, b *Timeline) error {
	const most = 20
	for from := c.From; from < c.To; from += recording.ChunkSteps {
		c.pause()
		to := min(from+recording.ChunkSteps, c.To)
		sa, errA := a.InputSteps(from, to)
		sb, errB := b.InputSteps(from, to)
		if err := cmp.Or(errA, errB, c.ctx.Err()); err != nil {
			return err
		}
		for _, step := range slices.Compact(slices.Sorted(slices.Values(append(sa, sb...)))) {
			ia, errA := a.Inputs(step)
			ib, errB := b.Inputs(step)
			if err := cmp.Or(errA, errB); err != nil || len(c.Inputs) == most {
				return err
			}
			if !sameInputs(ia, ib) {
				c.Inputs = append(c.Inputs, InputDifference{step, ia, ib})
			}
		}
	}
	return nil
}
