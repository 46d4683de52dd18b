package timeline

import (
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/retick/retick/internal/core/memory"
	"github.com/retick/retick/internal/history/recording"
	"github.com/retick/retick/sim"
)

// End stands for the last step of the branch, as the target of a seek.
const End = math.MinInt64

// Seek sets the target and goes there: back, forward through the log, or on past its end.
//
// It calls progress, unless that is nil, after each step that it computes, with the world at that
// step; a step that a keyframe passes over is not computed. Once ctx is done it returns ctx's error,
// with the world at a whole step from which another Seek goes on. If the log does not replay, the
// cursor goes back to where it was. Past the log it stops with [ErrDone] at a world that has ended.
func (t *Timeline) Seek(ctx context.Context, target int64, progress func(step int64)) error {
	return t.seek(ctx, t.branch, target, progress)
}

// SeekBranch is Seek on the branch of that name, where the cursor then stays.
func (t *Timeline) SeekBranch(ctx context.Context, name string, target int64, progress func(step int64)) error {
	b, err := t.find(name)
	if err != nil {
		return err
	}
	return t.seek(ctx, b, target, progress)
}

// SeekUntil is SeekBranch that computes at least one step, and then stops at the deadline. That is no
// error, and another call goes on from there.
func (t *Timeline) SeekUntil(ctx context.Context, deadline time.Time, branch string, target int64, progress func(step int64)) (arrived bool, err error) {
	slice, stop := context.WithCancel(ctx)
	defer stop()
	err = t.SeekBranch(slice, branch, target, func(step int64) {
		if progress != nil {
			progress(step)
		}
		if time.Now().After(deadline) { // Not a timer: in WebAssembly none fires while this runs.
			stop()
		}
	})
	if errors.Is(err, context.Canceled) && !errors.As(err, new(*MismatchError)) {
		return false, ctx.Err()
	}
	return err == nil, err
}

func (t *Timeline) seek(ctx context.Context, b *recording.Branch, target int64, progress func(int64)) error {
	end := b.End
	if t.opts.NoHistory {
		end = t.step
	}
	if target == End {
		target = end
	}
	switch {
	case t.salvaged != nil:
		return t.seekSalvaged(b, target)
	case target < t.First():
		return fmt.Errorf("there is no step %d: the timeline starts at step %d", target, t.First())
	case t.opts.NoHistory && target < t.step:
		return fmt.Errorf("cannot go back to step %d: %w", target, ErrNoHistory)
	case t.opts.NoHistory && t.spoiled != nil:
		return t.heal()
	}
	if target != t.target { // Otherwise this goes on with a seek that was cancelled.
		t.trail.stride = 0
	}
	t.target = target
	if !t.opts.NoHistory {
		from, step := t.branch, t.step
		if err := t.travel(ctx, b, min(target, end), progress); err != nil {
			if t.spoiled != nil {
				_ = t.travel(ctx, from, step, nil) // If this fails too, the world stays marked as spoiled.
			}
			return err
		}
	}
	for t.step < target {
		if err := ctx.Err(); err != nil {
			return err
		}
		if sim.Done(t.world) {
			t.target = t.step
			return ErrDone
		}
		if err := t.CheckAgreement(ctx, nil); err != nil {
			return err
		}
		if err := t.extend(nil, false); err != nil {
			return err
		}
		if progress != nil {
			progress(t.step)
		}
	}
	return nil
}

// travel goes to a logged step.
func (t *Timeline) travel(ctx context.Context, b *recording.Branch, target int64, progress func(int64)) error {
	onPath := t.spoiled == nil && t.step <= b.End && b.Owner(t.step) == t.branch.Owner(t.step)
	if back := t.step - target; onPath && back > 0 && back <= max(t.memorySpacing()/2, 1) {
		t.trail.stride = back // This looks like playing backwards.
	}
	t.trail.dropAfter(b, target)
	have := int64(-1)
	if onPath && t.step <= target {
		have = t.step
	}
	if err := t.approach(b, target, have); err != nil {
		return err
	}
	return t.replay(ctx, target, t.trail.stride, progress)
}

// replay takes logged steps up to target. With a stride it leaves a trail for playing backwards.
func (t *Timeline) replay(ctx context.Context, target, stride int64, progress func(int64)) error {
	if t.step == target {
		return nil
	}
	stride = t.trail.spacing(t, target, stride)
	for t.step < target {
		if err := ctx.Err(); err != nil {
			return errors.Join(err, t.check())
		}
		if stride > 0 && (target-t.step)%stride == 0 {
			t.trail.push(t)
		}
		if err := t.replayOne(); err != nil {
			return err
		}
		if t.step%t.memorySpacing() == 0 && t.store.KeyframeBefore(t.branch, t.step) != t.step {
			if err := t.check(); err != nil {
				return err
			}
			t.keepKeyframe()
		}
		if progress != nil {
			progress(t.step)
		}
	}
	return t.check()
}

func (t *Timeline) replayOne() error {
	inputs, err := t.store.Inputs(t.branch, t.step)
	if err != nil {
		return err
	}
	if err := t.advance(inputs.List); err != nil {
		if !errors.As(err, new(memory.Shortage)) {
			err = errors.New(err.Error()) // A refusal here is no fault of the caller's inputs.
		}
		t.spoiled = fmt.Errorf("replaying step %d: %w", t.step+1, err)
		return t.spoiled
	}
	t.step++
	return nil
}

// check compares the world with the log.
func (t *Timeline) check() error {
	logged, err := t.hashAt(t.branch, t.step)
	if err == nil && t.Hash() != logged {
		t.spoiled = &MismatchError{Branch: t.branch.Name, Step: t.step, Logged: logged, Replayed: t.hash}
		t.trail.stack = t.trail.stack[:0] // It may hold states from after the replay went wrong.
		return t.spoiled
	}
	return err
}

// heal brings a spoiled world back to the current step.
func (t *Timeline) heal() error {
	switch {
	case t.spoiled == nil:
		return nil
	case t.opts.NoHistory:
		return fmt.Errorf("the world is spoiled, and has no history to go back in: %w", t.spoiled)
	}
	return t.travel(context.Background(), t.branch, t.step, nil)
}
