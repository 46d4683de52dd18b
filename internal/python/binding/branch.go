package binding

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/retick/retick/timeline"
)

// fork starts a branch at the present step. What is pending goes to that branch.
func (s *simulation) fork(r request) (any, error) {
	var args struct {
		Name          string
		DropInputs    bool `json:"drop_inputs"`
		ReplayActions bool `json:"replay_actions"`
	}
	switch _, err := r.decode(&args, 0); {
	case err != nil:
		return nil, err
	case args.DropInputs && args.ReplayActions:
		return nil, badInput("drop_inputs leaves behind the actions that replay_actions would go on with; pass only one")
	case !s.History:
		return nil, badInput("name, drop_inputs and replay_actions need a simulation that was made with history=True")
	}
	return nil, orKind("input", s.timeline.Fork(args.Name, timeline.ForkOptions{DropInputs: args.DropInputs, ReplayActions: args.ReplayActions}))
}

// inCalls words the refusal of an outside controller's logged actions with Python's calls.
func inCalls(refusal *timeline.ActionsError) error {
	ways := "give step() actions of your own"
	if len(refusal.Controllers) > 0 {
		ways += ", hand over to a built-in controller (" + strings.Join(refusal.Controllers, ", ") + ") with set(controller=NAME)"
	}
	return badInput("an outside controller drove this run, and its logged actions answer only the states that it saw; "+
		"%s, or use fork(replay_actions=True) to go on with them all the same", ways)
}

// diff compares two runs. Each is a path, or where that is empty, what freeze returned.
func (e *Engine) diff(r request) (any, error) {
	var args struct {
		options
		Paths [2]string
	}
	parts, err := r.decode(&args, 2)
	if err != nil {
		return nil, err
	}
	args.History = true
	var sides [2]*timeline.Timeline
	for i, path := range args.Paths {
		if path != "" {
			sides[i], _, err = e.open(path, args.options)
		} else {
			sides[i], err = e.historyOf(parts[i], args.options)
		}
		if err != nil {
			return nil, orKind("recording", err)
		}
		defer sides[i].Close()
	}
	c, err := timeline.Diff(context.Background(), sides[0], sides[1])
	if err != nil {
		return nil, orKind("input", err)
	}
	fields := make([]any, len(c.Fields))
	for i, f := range c.Fields {
		fields[i] = typedDifference(f)
	}
	var effect any
	if c.Effect != nil {
		effect = typedDifference(*c.Effect)
	}
	warnings := c.Warnings
	for _, t := range sides {
		warnings = append(warnings, t.Warnings()...)
	}
	inputs := make([]int64, len(c.Inputs))
	for i, in := range c.Inputs {
		inputs[i] = in.Step
	}
	return map[string]any{
		"equal": c.Equal, "step": c.Step, "fields": fields, "effect": effect, "effect_step": c.EffectStep,
		"config": c.Config, "inputs": inputs, "warnings": warnings, "text": fmt.Sprint(c),
	}, nil
}

// typedDifference gives floats as text in a list, since JSON has no NaN and cannot tell 1.0 from 1.
func typedDifference(f timeline.FieldDifference) timeline.FieldDifference {
	for _, value := range []*any{&f.A, &f.B} {
		if number, isFloat := (*value).(float64); isFloat {
			*value = []string{fmt.Sprint(number)}
		}
	}
	return f
}

// historyOf opens a frozen simulation on its branch. One that keeps no history has one of a single step.
func (e *Engine) historyOf(message []byte, o options) (*timeline.Timeline, error) {
	var f frozen
	parts, err := request{in: message}.decode(&f, 1)
	if err != nil {
		return nil, err
	}
	o.MaxMemory = max(o.MaxMemory, f.MaxMemory)
	t, err := timeline.Load(bytes.Clone(parts[0]), e.models, o.forTimeline())
	if err != nil || !f.History {
		return t, err
	}
	if err := t.SeekBranch(context.Background(), f.Branch, t.First(), nil); err != nil {
		return nil, errors.Join(err, t.Close())
	}
	return t, nil
}
