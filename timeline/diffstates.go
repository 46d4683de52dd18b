package timeline

import (
	"fmt"
	"slices"
	"strings"
)

// compareStates finds the fields behind the first hashes that differ.
func (c *differ) compareStates(a, b *Timeline) error {
	if a.plan != b.plan {
		c.Warnings = append(c.Warnings, "the runs are of revisions with different fields, which cannot be compared")
		return nil
	}
	var sides [2]*Timeline
	for i, t := range []*Timeline{a, b} {
		var err error
		if sides[i], err = t.spareCursor(); err != nil {
			return err
		}
		defer sides[i].Close()
	}
	for step := c.Step; step >= 0; {
		failed, err := c.compareAt(sides, step)
		if failed == nil {
			return err
		}
		step = failed.keyframeAfter(step, c.To)
	}
	c.Warnings = append(c.Warnings, "there is no later keyframe to compare; record both with --keyframe-every 1")
	return nil
}

func (c *differ) travel(t *Timeline, step int64) error {
	return t.travel(c.ctx, t.branch, step, func(int64) { c.pause() })
}

// compareAt fills in the fields from one step, or returns a side that cannot be brought there.
func (c *differ) compareAt(sides [2]*Timeline, step int64) (failed *Timeline, err error) {
	for i, t := range sides {
		if err := c.travel(t, step); c.ctx.Err() != nil {
			return nil, c.ctx.Err()
		} else if err != nil {
			if failed = t; step == c.Step {
				c.Warnings = append(c.Warnings, fmt.Sprintf("this build cannot reproduce %c, made by %.200q: %v", 'A'+i, t.Build(), err))
			}
		}
	}
	if failed != nil {
		return failed, nil
	}
	c.FieldsStep, c.Fields = step, diffFields(sides)
	if step != c.Step {
		c.Warnings = append(c.Warnings, fmt.Sprintf("the fields are those of the nearest stored keyframe, at step %d", step))
	} else if len(c.Fields) > 0 && c.Fields[0].Agent < 0 {
		c.findEffect(sides)
	}
	return nil, c.ctx.Err()
}

// findEffect follows a difference to the first step at which it reaches an agent, or failing that
// to the first at which it is more than a changed key.
func (c *differ) findEffect(sides [2]*Timeline) {
	const bytesToCompare = 256 << 20
	reach := min(max(bytesToCompare/int64(sides[0].stateSize+1), 8), 1000)
	for step := c.Step + 1; step <= min(c.Step+reach, c.To); step++ {
		for _, t := range sides {
			if c.travel(t, step) != nil {
				return // The first difference stands without it.
			}
		}
		switch fields := diffFields(sides); {
		case len(fields) == 0:
		case fields[0].Agent >= 0:
			c.Effect, c.EffectStep = &fields[0], step
			return
		case c.Effect == nil && isKey(c.Fields[0]) && !isKey(fields[0]):
			c.Effect, c.EffectStep = &fields[0], step
		}
	}
}

// keyframeAfter returns the first stored keyframe in (step, last], or -1.
func (t *Timeline) keyframeAfter(step, last int64) int64 {
	found := int64(-1)
	for k := t.store.KeyframeBefore(t.branch, last); k > step; k = t.store.KeyframeBefore(t.branch, k-1) {
		found = k
	}
	return found
}

func isKey(d FieldDifference) bool { return strings.HasPrefix(d.Field, "params.") }

func diffFields(sides [2]*Timeline) (fields []FieldDifference) {
	for _, d := range sides[0].plan.Diff(sides[0].world.State(), sides[1].world.State()) {
		fields = append(fields, FieldDifference(d))
	}
	rank := func(d FieldDifference) int {
		switch {
		case d.Only != "":
			return -1
		case d.Agent >= 0: // An agent's own field comes before its copies in some history.
			return min(len(d.Index), 2)
		case isKey(d):
			return 4
		}
		return 3
	}
	slices.SortStableFunc(fields, func(a, b FieldDifference) int { return rank(a) - rank(b) })
	return fields
}
