package server

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/retick/retick/timeline"
)

// A job does some of a long piece of work: at least one step, and then more until the deadline.
type job func(tl *timeline.Timeline, deadline time.Time) (done bool, err error)

// inSlices does a job under the simulation's lock, which others get between slices. It stops when
// the client leaves. A job that ends within its first slice pays for none of this.
func (c *call) inSlices(work job) error {
	done := false
	err := c.sim.with(c.r.Context(), func(tl *timeline.Timeline) (err error) {
		done, err = work(tl, time.Now().Add(firstSlice))
		return err
	})
	if done || err != nil {
		return err
	}
	ctx, cancel := c.lasting()
	defer cancel()
	for !done && err == nil {
		err = c.sim.with(ctx, func(tl *timeline.Timeline) error {
			return c.server.onCore(ctx, c.tenant, func() (err error) {
				done, err = work(tl, time.Now().Add(slice))
				return err
			})
		})
	}
	return err
}

// move runs jobs that change the simulation, one after another with no other change between, and
// answers with the status at their end. A problem says where the simulation was left.
func (c *call) move(jobs ...job) (out *status, err error) {
	s := c.sim
	if err := s.turn.enter(c.r.Context(), s.life); err != nil {
		return nil, err
	}
	defer s.turn.leave()
	err = c.inSlices(func(tl *timeline.Timeline, deadline time.Time) (bool, error) {
		for ; len(jobs) > 0; jobs = jobs[1:] {
			if done, err := jobs[0](tl, deadline); !done || err != nil {
				return false, s.blame(err)
			}
		}
		out = s.status(c.role)
		return true, nil
	})
	if p, ok := errors.AsType[*problem](err); ok && p.Status != http.StatusUnauthorized {
		return nil, p.at(s.seenStep.Load())
	}
	return out, err
}

// once makes a job of something quick.
func once(work func(*timeline.Timeline) error) job {
	return func(tl *timeline.Timeline, _ time.Time) (bool, error) { return true, work(tl) }
}

// travel takes a cursor towards a logged step, until the deadline.
func travel(tl *timeline.Timeline, branch string, target int64, deadline time.Time) (arrived bool, err error) {
	ctx, pause := context.WithCancel(context.Background())
	defer pause()
	err = tl.SeekBranch(ctx, branch, target, func(int64) {
		if time.Now().After(deadline) {
			pause()
		}
	})
	if _, wrong := errors.AsType[*timeline.MismatchError](err); errors.Is(err, context.Canceled) && !wrong {
		return false, nil
	}
	return err == nil, err
}
