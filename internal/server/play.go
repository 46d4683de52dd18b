package server

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/retick/retick/timeline"
)

type playRequest struct {
	StepsPerSecond float64 `json:"steps_per_second" minimum:"0" maximum:"10000" doc:"0 pauses. A world too slow for it runs as fast as it can."`
}

// setPace waits for no turn, so that it answers even during a long request.
func (s *Server) setPace(c *call, in *playRequest) (out *status, err error) {
	if in.StepsPerSecond > 0 {
		if err := c.tenant.checkGrowth(); err != nil {
			return nil, err
		}
	}
	err = c.sim.with(c.r.Context(), func(*timeline.Timeline) error {
		err := c.sim.pace(in.StepsPerSecond)
		out = c.sim.status(c.role)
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
func (s *simulation) pace(stepsPerSecond float64) error {
	if !(stepsPerSecond >= 0 && stepsPerSecond <= maxStepsPerSecond) {
		return invalid("steps_per_second: %g is not between 0 and %d", stepsPerSecond, maxStepsPerSecond)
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

func (s *simulation) play(stepsPerSecond float64) {
	if s.player != nil {
		s.player.stop()
	}
	s.player, s.whyPause = nil, ""
	if s.follower != nil {
		s.follower.Paced(stepsPerSecond)
	}
	if stepsPerSecond <= 0 || s.life.Err() != nil {
		return
	}
	ctx, stop := context.WithCancel(s.life)
	s.player = &player{stepsPerSecond, stop}
	s.server.background.Go(func() {
		err := s.keepPace(ctx, stepsPerSecond)
		_ = s.locked(func() error {
			if ctx.Err() == nil {
				s.stall(err)
			}
			return nil
		})
	})
}

// stall pauses after an error, which the status then carries as a warning.
func (s *simulation) stall(err error) {
	if _, ok := errors.AsType[*problem](err); !ok {
		s.server.log.Error("playing a simulation", "simulation", s.id, "error", err)
		err = errInternal
	}
	_ = s.pace(0) // If the pause cannot be stored, a restart merely tries again.
	s.whyPause = fmt.Sprintf("play stopped at step %d: %v", s.seenStep.Load(), err)
}

// keepPace steps until it fails or ctx ends. Steps fall due by the clock, so that errors in waking do not add up.
func (s *simulation) keepPace(ctx context.Context, stepsPerSecond float64) error {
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
		run := &advance{sim: s, left: due}
		if err := s.playSlice(ctx, run, behind); err != nil {
			return err
		}
		next = next.Add(time.Duration(due-run.left) * period)
		behind = run.left > 0 || time.Since(next) > shortestNap
	}
}

// playSlice queues for a core like any long work, but only when the world cannot keep up.
func (s *simulation) playSlice(ctx context.Context, run *advance, behind bool) error {
	if err := s.turn.enter(ctx, s.life); err != nil {
		return err
	}
	defer s.turn.leave()
	return s.with(ctx, func(tl *timeline.Timeline) error {
		work := func() error {
			_, err := run.some(tl, time.Now().Add(slice))
			return s.blame(err)
		}
		if behind || ctx.Err() != nil { // No step follows the answer to a pause.
			return s.server.onCore(ctx, s.tenant, work)
		}
		return work()
	})
}
