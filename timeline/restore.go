package timeline

import (
	"errors"
	"fmt"

	"github.com/retick/retick/internal/history/recording"
)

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
		t.branch, t.step = b, step
		t.measure(snapshot)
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
