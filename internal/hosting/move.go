package hosting

import (
	"context"
	"errors"
	"time"

	"github.com/retick/retick/timeline"
)

// A job does some of a long piece of work: at least one step, and then more until the deadline.
type job func(tl *timeline.Timeline, deadline time.Time) (done bool, err error)

// inSlices does a job under the simulation's lock, which others get between slices. It stops when
// the caller leaves. A job that ends within its first slice pays for none of this.
func (s *Simulation) inSlices(c Caller, work job) error {
	done := false
	err := s.with(c.Context(), func(tl *timeline.Timeline) (err error) {
		done, err = work(tl, time.Now().Add(firstSlice))
		return err
	})
	for !done && err == nil {
		ctx := c.Lasting()
		err = s.with(ctx, func(tl *timeline.Timeline) error {
			return s.tenant.onCore(ctx, func(func()) (err error) {
				done, err = work(tl, time.Now().Add(slice))
				return err
			})
		})
	}
	return err
}

// move runs jobs that change the simulation, one after another with no other change between, and
// returns the status at their end. An error says where the simulation was left.
func (s *Simulation) move(c Caller, jobs ...job) (out *Status, err error) {
	if err := s.turn.enter(c.Context(), s.life); err != nil {
		return nil, err
	}
	defer func() {
		if s.turn.leave(); isKind(err, OverQuota) && s.tenant.Memory.free() < 0 {
			s.trySleep(0) // That frees its own keyframes and buffers, so that another try can get further.
		}
	}()
	err = s.inSlices(c, func(tl *timeline.Timeline, deadline time.Time) (bool, error) {
		for ; len(jobs) > 0; jobs = jobs[1:] {
			if done, err := jobs[0](tl, deadline); !done || err != nil {
				return false, s.blame(err)
			}
		}
		out = s.status()
		return true, nil
	})
	if err != nil {
		return nil, s.standing(c, err)
	}
	return out, nil
}

// standing adds to an error the step at which the simulation now stands.
func (s *Simulation) standing(c Caller, err error) error {
	if errors.Is(err, context.Canceled) || isKind(err, Revoked) {
		return err
	}
	if !errors.As(err, new(*Error)) {
		// After a failed write the simulation goes back to what the disk has, and only opening that tells the step.
		_ = s.with(c.Context(), func(*timeline.Timeline) error { return nil })
	}
	told := *s.host.Tell(err)
	told.Step = new(s.seenStep.Load())
	return &told
}

// once makes a job of something quick.
func once(work func(*timeline.Timeline) error) job {
	return func(tl *timeline.Timeline, _ time.Time) (bool, error) { return true, work(tl) }
}
