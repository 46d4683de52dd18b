package timeline

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/retick/retick/internal/core/buildinfo"
	"github.com/retick/retick/internal/core/memory"
	"github.com/retick/retick/internal/history/recording"
)

const (
	// A check of agreement replays steps that write this many bytes in all, which takes some seconds.
	agreementBytes = 2 << 30
	leastStepBytes = 2 << 10
	// A longer log is sampled in at most this many stretches, of at least this many steps.
	mostStretches, leastStretch = 32, 8
)

// CheckAgreement makes sure that this program's model is the one that made an opened recording, so that
// new steps do not mix two models. A step past the log and a Fork call it themselves. Call it first to
// show progress, or to be able to cancel.
//
// If the recording bears this program's fingerprint, it returns at once. Otherwise it replays the log,
// and the first step that differs gives an [ErrModelChanged]. A log that would take more than some
// seconds is sampled, with a warning.
func (t *Timeline) CheckAgreement(ctx context.Context, progress func(done, total int64)) error {
	if !t.unproven || t.disagreement != nil {
		return t.disagreement
	}
	maker := t.store.Meta().Program
	if buildinfo.IsThisProgram(maker) {
		t.unproven = false
		return nil
	}
	all := t.stretches()
	chosen := t.sample(all)
	if err := t.replayStretches(ctx, chosen, progress); err != nil {
		return err
	}
	switch replayed, logged := stepsOf(chosen), stepsOf(all); {
	case replayed < logged:
		t.warn("another build made this recording; the %d of its %d steps that were replayed agree with this one, "+
			"and the command verify replays them all", replayed, logged)
	case logged == 0 && t.First() > 0 && buildinfo.IsOtherBuild(maker):
		t.warn("another build of this program made this checkpoint, and it has no steps to show that the model is still the same")
	}
	t.unproven = false
	return nil
}

// admitNew comes before anything is added to the history.
func (t *Timeline) admitNew(ctx context.Context) error {
	err := t.CheckAgreement(ctx, nil)
	if err == nil && t.store.Recording() {
		t.stamp()
	}
	return err
}

// stamp signs the recording, unless another program's steps in it have not been checked.
func (h *history) stamp() {
	if !h.unproven {
		h.store.Sign(buildinfo.Fingerprint())
	}
}

// A stretch is steps of one branch, with no stored keyframe between its ends.
type stretch struct {
	branch   *recording.Branch
	from, to int64
}

func stepsOf(stretches []stretch) (n int64) {
	for _, s := range stretches {
		n += s.to - s.from
	}
	return n
}

// stretches divides all the logged steps.
func (h *history) stretches() (all []stretch) {
	for _, b := range h.store.Branches() {
		first := len(all)
		for to := b.End; to > b.Start; {
			from := max(h.store.KeyframeBefore(b, to-1), b.Start)
			all, to = append(all, stretch{b, from, to}), from
		}
		slices.Reverse(all[first:])
	}
	return all
}

// sample keeps within the budget by taking the start of the first stretch, of the last, of the
// cursor's, and of others spread between them.
func (t *Timeline) sample(all []stretch) (chosen []stretch) {
	budget := int64(agreementBytes / max(t.stepSize, leastStepBytes))
	if t.opts.MaxReplay > 0 {
		budget = min(budget, t.opts.MaxReplay)
	}
	if stepsOf(all) <= budget {
		return all
	}
	n := min(len(all), int(min(max(budget/leastStretch, 2), mostStretches)))
	picked := map[int]bool{}
	for i := range n {
		picked[i*(len(all)-1)/max(n-1, 1)] = true
	}
	for i, s := range all {
		if picked[i] || s.branch == t.branch && s.from <= t.step && t.step < s.to {
			s.to = min(s.to, s.from+max(budget/int64(n), leastStretch))
			chosen = append(chosen, s)
		}
	}
	return chosen
}

func (t *Timeline) replayStretches(ctx context.Context, stretches []stretch, progress func(done, total int64)) error {
	if len(stretches) == 0 {
		return nil
	}
	c, err := t.spareCursor()
	if err != nil {
		return err
	}
	defer c.release()
	done, total := int64(0), stepsOf(stretches)
	for _, s := range stretches {
		err := c.travel(ctx, s.branch, s.from, nil)
		for err == nil && c.step < s.to {
			if err = ctx.Err(); err == nil {
				err = c.replayOne()
			}
			if err == nil {
				err = c.check()
			}
			if done++; progress != nil {
				progress(done, total)
			}
		}
		switch {
		case err == nil:
		case errors.As(err, new(*recording.DamageError)):
			t.warn("%v; those steps were not replayed", err)
		case c.spoiled == nil || errors.Is(c.spoiled, errFresh) || errors.As(err, new(memory.Shortage)):
			return err
		default:
			t.disagreement = t.disagrees(c.spoiled)
			return t.disagreement
		}
	}
	return nil
}

// disagreementError keeps its cause, in fewer words.
type disagreementError struct {
	text  string
	cause error
}

func (e disagreementError) Error() string   { return e.text }
func (e disagreementError) Unwrap() []error { return []error{e.cause, ErrModelChanged} }

func (h *history) disagrees(cause error) error {
	what := cause.Error()
	if m, ok := errors.AsType[*MismatchError](cause); ok {
		what = fmt.Sprintf("step %d of branch %q replays to another hash than the logged one", m.Step, m.Branch)
	}
	return disagreementError{cause: cause, text: fmt.Sprintf("the model has changed since this recording was made, or is not deterministic: %s. "+
		"Go on with the program that made it, or record a new run. Raise the model's Revision whenever its results change", what)}
}
