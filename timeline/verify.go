package timeline

import (
	"context"
	"fmt"

	"github.com/retick/retick/internal/history/recording"
)

// Verify checks every checksum of the recording, then replays the named branches, or all if none is
// named, and compares every step's hash and every stored keyframe. The first step that differs is a
// [*MismatchError]. It calls progress, unless that is nil, and leaves the cursor where it is.
func (t *Timeline) Verify(ctx context.Context, progress func(done, total int64), branches ...string) error {
	if err := t.needHistory(); err != nil {
		return err
	}
	legs, total, err := t.legs(branches)
	if err != nil {
		return err
	}
	if err := t.store.CheckChunks(); err != nil {
		return err
	}
	c, err := t.spareCursor()
	if err != nil {
		return err
	}
	defer c.release()
	var done int64
	for _, leg := range legs {
		if err := c.travel(ctx, leg.branch, leg.from, nil); err != nil {
			return err
		}
		for c.step < leg.branch.End {
			if err := ctx.Err(); err != nil {
				return err
			}
			if err := c.verifyStep(); err != nil {
				return err
			}
			if done++; progress != nil {
				progress(done, total)
			}
		}
	}
	return nil
}

// A leg is the steps of a branch from one on.
type leg struct {
	branch *recording.Branch
	from   int64
}

func (t *Timeline) legs(names []string) (legs []leg, total int64, err error) {
	for _, name := range names {
		b, err := t.find(name)
		if err != nil {
			return nil, 0, err
		}
		legs = append(legs, leg{b, t.First()})
	}
	if len(names) == 0 {
		for _, b := range t.store.Branches() {
			legs = append(legs, leg{b, b.Start})
		}
	}
	for _, l := range legs {
		total += l.branch.End - l.from
	}
	return legs, total, nil
}

func (t *Timeline) verifyStep() error {
	if err := t.replayOne(); err != nil {
		return err
	}
	if err := t.check(); err != nil || t.store.KeyframeBefore(t.branch, t.step) != t.step {
		return err
	}
	stored, err := t.storedState(t.branch, t.step)
	if err == nil && t.plan.Hash(stored) != t.hash {
		err = fmt.Errorf("the keyframe of step %d of branch %q is not the state that was logged", t.step, t.branch.Name)
	}
	return err
}

// storedState decodes a stored keyframe as plain data, without a world.
func (h *history) storedState(b *recording.Branch, step int64) (any, error) {
	snapshot, _, err := h.store.Keyframe(b, step)
	if err != nil {
		return nil, err
	}
	root := h.plan.New()
	if err := h.plan.Restore(root, snapshot); err != nil {
		return nil, fmt.Errorf("the keyframe of step %d is not a valid state: %w", step, err)
	}
	return root, nil
}
