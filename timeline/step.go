package timeline

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/retick/retick/internal/history/recording"
	"github.com/retick/retick/sim"
)

// Step moves one step on, and keeps no reference to the inputs.
//
// At the end of a branch it takes the inputs, after any that are inherited or scheduled. In the
// past it replays the log, unless it is given other inputs than the logged ones: those start a
// branch with a name such as "branch-1", which inherits as [Timeline.Fork] describes.
//
// An error that is [sim.ErrRefused] has changed nothing. After any other, a panic included, the
// world is back at the current step; with [Options.NoHistory] it is spoiled until a Restart.
func (t *Timeline) Step(inputs ...sim.Input) error {
	err := t.stepOnce(inputs)
	t.target = t.step
	return err
}

func (t *Timeline) stepOnce(inputs []sim.Input) error {
	if t.salvaged != nil {
		return t.disagreement
	}
	if err := t.heal(); err != nil {
		return err
	}
	if t.step >= t.branch.End || t.opts.NoHistory {
		return t.extend(inputs, false)
	}
	if len(inputs) > 0 {
		logged, err := t.store.Inputs(t.branch, t.step)
		if err != nil {
			return err
		}
		if !sameInputs(inputs, logged.List) {
			return t.extend(inputs, true)
		}
	}
	return t.replay(context.Background(), t.step+1, 0, nil)
}

// extend takes a step that is not in the log: on the cursor's branch, or on a new one.
func (t *Timeline) extend(given []sim.Input, fork bool) error {
	if err := t.store.Err(); err != nil {
		return err
	}
	if err := t.admitNew(context.Background()); err != nil {
		return err
	}
	if t.step >= recording.MaxStep {
		return fmt.Errorf("step %d is the last that a timeline can have", t.step)
	}
	branch := t.branch
	if fork { // It joins the history only if the step succeeds.
		branch = t.nextBranch()
		if err := t.store.CheckFork(branch.Name); err != nil {
			return err
		}
	}
	inputs, err := t.gather(branch, given)
	if err != nil {
		return err
	}
	if inputs, err = t.attempt(inputs); err != nil {
		return t.backFrom(err)
	}
	if fork {
		if t.branch, err = t.store.Fork(branch.Name, branch.Parent, branch.Start, branch.Inherit); err != nil {
			return err
		}
	}
	t.step++
	if !t.opts.NoHistory {
		t.log(inputs)
	}
	return nil
}

// attempt steps the world. An inherited input that this branch's world refuses is left out, or the
// branch could never pass that step.
func (t *Timeline) attempt(inputs recording.Inputs) (recording.Inputs, error) {
	err := t.advance(inputs.List)
	all := inputs
	for i := 0; err != nil && errors.Is(err, sim.ErrRefused) && all.Inherited > 0 && i <= all.Inherited; i++ {
		lo, hi := i, i+1
		if i == all.Inherited {
			lo, hi = 0, i
		}
		inputs = recording.Inputs{List: slices.Concat(all.List[:lo], all.List[hi:]), Inherited: all.Inherited - (hi - lo)}
		refusal := err
		if err = t.advance(inputs.List); err == nil {
			t.warn("an input inherited at step %d was left out: %v", t.step, refusal)
		}
	}
	return inputs, err
}

// backFrom brings the world back to the current step after a step's error, and returns that error.
func (t *Timeline) backFrom(err error) error {
	if errors.Is(err, sim.ErrRefused) {
		return err
	}
	if t.spoiled = err; !t.opts.NoHistory {
		if healErr := t.heal(); healErr != nil {
			return errors.Join(err, healErr)
		}
	}
	return err
}

// advance steps the world alone.
func (t *Timeline) advance(inputs []sim.Input) (err error) {
	defer contain(&err)
	t.hashed = false
	if err = t.world.Step(inputs); err == nil && !t.opts.NoHistory && t.step >= t.branch.End {
		t.Hash() // Here, since a model's State may panic too.
	}
	return err
}

// log adds the step just taken to the history.
func (t *Timeline) log(inputs recording.Inputs) {
	t.store.Append(t.branch, inputs, slices.ContainsFunc(inputs.List, t.isAction), t.Hash())
	t.grown = true
	if c := t.changes[t.branch]; c != nil {
		t.note(c, inputs.List[inputs.Inherited:])
	}
	if t.step%t.spacing() == 0 && t.store.Recording() {
		t.store.AddKeyframe(t.branch, t.step, t.hash, t.Snapshot)
	} else if t.step%t.memorySpacing() == 0 {
		t.keepKeyframe()
	}
}

func sameInputs(a, b []sim.Input) bool {
	return slices.EqualFunc(a, b, func(a, b sim.Input) bool {
		return a.Kind == b.Kind && a.Key == b.Key && a.Value == b.Value && slices.Equal(a.Args, b.Args) && slices.Equal(a.Agents, b.Agents)
	})
}
