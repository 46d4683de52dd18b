package timeline

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/retick/retick/internal/recording"
)

// End, as the target of a seek, stands for the last step of the branch.
const End = math.MinInt64

// Seek sets the target and goes there: back, forward through the log, or on past its end.
//
// It calls progress, unless that is nil, after each step that it computes, with the world at that
// step; a step that a keyframe passes over is not computed. Once ctx is done it returns ctx's error,
// with the world at a whole step from which another Seek goes on.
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

func (t *Timeline) seek(ctx context.Context, b *recording.Branch, target int64, progress func(int64)) error {
	end := b.End
	if t.opts.NoHistory {
		end = t.step
	}
	if target == End {
		target = end
	}
	switch {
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
		if err := t.travel(ctx, b, min(target, end), progress); err != nil {
			return err
		}
	}
	for t.step < target {
		if err := ctx.Err(); err != nil {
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

// approach puts the cursor on b, at the nearest state before target that needs no stepping. The
// world is a candidate if have is its step.
func (t *Timeline) approach(b *recording.Branch, target, have int64) error {
	const nearEnough = 2 // A restore costs about as much as that many steps.
	if have >= 0 && target-have <= nearEnough {
		t.branch = b
		return nil
	}
	cached := t.trail.top()
	if cached == nil || cached.Step < target {
		if k := t.keyframes.before(b, target); k != nil && (cached == nil || k.Step > cached.Step) {
			cached = k
		}
	}
	best := have
	if cached != nil {
		best = max(best, cached.Step)
	}
	for stored := target; ; stored-- {
		if best < stored {
			stored = t.store.KeyframeBefore(b, stored)
		}
		if limit := t.opts.MaxReplay; limit > 0 && target-max(best, stored) > limit {
			return fmt.Errorf("step %d is %d steps from a keyframe, over the limit of %d to replay", target, target-max(best, stored), limit)
		}
		if stored <= best {
			break
		}
		err := t.restoreStored(b, stored)
		var damaged *recording.DamageError
		if !errors.As(err, &damaged) || stored == t.First() && best < 0 {
			return err
		}
		t.warn("%v; an earlier keyframe was used", err)
	}
	if best == have {
		t.branch = b
		return nil
	}
	return t.restoreCached(b, cached)
}

func (t *Timeline) restoreStored(b *recording.Branch, step int64) error {
	logged, err := t.hashAt(b, step)
	if err != nil {
		return err
	}
	snapshot, _, err := t.store.Keyframe(b, step)
	if err != nil {
		return err
	}
	if t.spoiled = t.load(snapshot); t.spoiled != nil {
		t.spoiled = fmt.Errorf("the keyframe of step %d is not a valid state: %w", step, t.spoiled)
	} else if t.Hash() != logged {
		t.spoiled = &MismatchError{Branch: b.Name, Step: step, Logged: logged, Replayed: t.hash}
	} else {
		t.branch, t.step, t.stateSize = b, step, len(snapshot)
	}
	return t.spoiled
}

func (t *Timeline) restoreCached(b *recording.Branch, k *recording.Keyframe) error {
	if t.spoiled = t.load(k.Snapshot); t.spoiled != nil {
		t.spoiled = fmt.Errorf("restoring step %d: %w", k.Step, t.spoiled)
		return t.spoiled
	}
	t.branch, t.step = b, k.Step
	return t.check()
}

// load overwrites the world.
func (t *Timeline) load(snapshot []byte) (err error) {
	defer contain(&err)
	t.hashed = false
	if err := t.plan.Restore(t.world.State(), snapshot); err != nil {
		return err
	}
	return t.world.Restored()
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
		// Not wrapped: a refusal here is no fault of the caller's inputs.
		t.spoiled = fmt.Errorf("replaying step %d: %s", t.step+1, err.Error())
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
