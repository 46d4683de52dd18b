package hosting

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/timeline"
)

// Play steps by the clock, or with zero pauses. It waits for no turn, so that it answers even during a long call.
func (s *Simulation) Play(c Caller, stepsPerSecond float64) (out *Status, err error) {
	if stepsPerSecond > 0 {
		if err := s.tenant.checkGrowth(); err != nil {
			return nil, err
		}
	}
	err = s.with(c.Context(), func(tl *timeline.Timeline) error {
		if sim.Done(tl.World()) {
			stepsPerSecond = 0
		}
		err := s.pace(stepsPerSecond)
		out = s.status()
		return err
	})
	return out, err
}

// A player steps a simulation by the clock.
type player struct {
	stepsPerSecond float64
	stop           context.CancelFunc
}

// pace plays at that speed, or pauses, and keeps that across a restart. It needs the lock.
func (s *Simulation) pace(stepsPerSecond float64) error {
	if !(stepsPerSecond >= 0 && stepsPerSecond <= maxStepsPerSecond) {
		return errorf(Invalid, "steps_per_second: %g is not between 0 and %d", stepsPerSecond, maxStepsPerSecond)
	}
	err := s.amend(func(r *record) error {
		r.StepsPerSecond = stepsPerSecond
		return nil
	})
	if err == nil || stepsPerSecond == 0 { // A full disk must not keep it from pausing.
		s.play(stepsPerSecond)
	}
	return err
}

func (s *Simulation) play(stepsPerSecond float64) {
	if s.player != nil {
		s.player.stop()
	}
	s.player, s.whyPause = nil, ""
	if s.hub != nil {
		s.hub.Paced(stepsPerSecond)
	}
	if stepsPerSecond <= 0 || s.life.Err() != nil {
		return
	}
	ctx, stop := context.WithCancel(s.life)
	s.player = &player{stepsPerSecond, stop}
	s.host.background.Go(func() {
		err := s.keepPace(ctx, stepsPerSecond)
		_ = s.locked(func() error {
			if ctx.Err() == nil {
				s.stall(err)
			}
			return nil
		})
	})
}

// errDone ends the play of a run that has come to its end.
var errDone = errors.New("the run is done")

// stall pauses at the end of the run, or after an error, which the status then carries as a warning.
func (s *Simulation) stall(err error) {
	_ = s.pace(0) // If the pause cannot be stored, a restart merely tries again.
	if !errors.Is(err, errDone) {
		s.whyPause = fmt.Sprintf("play stopped at step %d: %v", s.seenStep.Load(), s.host.Tell(err))
	}
}

// keepPace steps until it fails or ctx ends. Steps fall due by the clock, so that errors in waking do not add up.
func (s *Simulation) keepPace(ctx context.Context, stepsPerSecond float64) error {
	const (
		shortestNap = 4 * time.Millisecond
		// catchUp bounds how much lost time is made up for.
		catchUp = 250 * time.Millisecond
	)
	period := time.Duration(min(float64(time.Second)/stepsPerSecond, 1<<61))
	next := time.Now().Add(period)
	timer := time.NewTimer(period)
	defer timer.Stop()
	for behind := false; ; {
		if !behind {
			timer.Reset(max(time.Until(next), shortestNap))
			select {
			case <-ctx.Done():
				return nil
			case <-timer.C:
			}
		}
		if oldest := time.Now().Add(-catchUp); next.Before(oldest) {
			next = oldest
		}
		due := int64(time.Since(next)/period) + 1
		run := &advance{s, Steps{Count: due}}
		if err := s.playSlice(ctx, run, behind); err != nil {
			return err
		}
		next = next.Add(time.Duration(due-run.Count) * period)
		behind = run.Count > 0 || time.Since(next) > shortestNap
	}
}

// playSlice queues for a core like any long work, but only when the world cannot keep up.
func (s *Simulation) playSlice(ctx context.Context, run *advance, behind bool) error {
	if err := s.turn.enter(ctx, s.life); err != nil {
		return err
	}
	defer s.turn.leave()
	return s.with(ctx, func(tl *timeline.Timeline) error {
		work := func(func()) error {
			if _, err := run.some(tl, time.Now().Add(slice)); err != nil || !sim.Done(tl.World()) {
				return s.blame(err)
			}
			return errDone
		}
		if behind || ctx.Err() != nil { // No step follows the answer to a pause.
			return s.tenant.onCore(ctx, work)
		}
		return work(nil)
	})
}
