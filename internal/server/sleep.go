package server

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/retick/retick/timeline"
)

// wake brings the timeline back from its recording, if it is not in memory.
func (s *simulation) wake(ctx context.Context) error {
	if s.tl != nil {
		return nil
	}
	generation := s.record.Load().Generation
	room := &reservation{tenant: s.tenant}
	defer room.release()
	tl, err := timeline.OpenAppend(s.recordingPath(generation), room.meter(s.server.options.Models), s.server.timelineOptions())
	if err == nil {
		if err = goTo(ctx, tl, s.stored); err != nil {
			err = errors.Join(err, tl.Close())
		}
	}
	if p, ok := errors.AsType[*problem](s.blame(err)); ok && p.Status == http.StatusUnprocessableEntity {
		return problemf(http.StatusInternalServerError, "this simulation's recording cannot be opened: %v", p)
	} else if err != nil {
		return err
	}
	s.adopt(tl, room)
	return nil
}

// goTo goes as near to a place as the recording has come, which after a power cut may fall short.
func goTo(ctx context.Context, tl *timeline.Timeline, p place) error {
	for _, b := range tl.Branches() {
		if b.Name == p.Branch {
			if p.AtEnd || p.Step > b.End {
				p.Step = b.End
			}
			return tl.SeekBranch(ctx, b.Name, max(p.Step, tl.First()), nil)
		}
	}
	return tl.Seek(ctx, timeline.End, nil)
}

// adopt makes tl the simulation's timeline.
func (s *simulation) adopt(tl *timeline.Timeline, room *reservation) {
	s.tl, s.used = tl, time.Now()
	s.usage.estimate, s.usage.remeasure = room.bytes, time.Time{}
	s.awake.Store(true)
	s.jumped()
}

func (s *simulation) jumped() {
	if s.follower != nil {
		s.follower.Jumped(s.tl)
	}
}

func (s *simulation) place() place {
	b := s.tl.Branch()
	return place{s.record.Load().Generation, b.Name, s.tl.Current(), s.tl.Current() == b.End}
}

// settle writes down what a slice of work did, and counts what the simulation now uses.
func (s *simulation) settle() error {
	s.used = time.Now()
	s.seenStep.Store(s.tl.Current())
	var err error
	if s.server.folder.durable || s.foreign {
		err = s.tl.Flush()
	}
	if here := s.place(); err == nil && !s.foreign && !s.stored.means(here) {
		if s.server.folder.durable {
			err = s.writePlace(here)
		} else {
			s.stored = here
		}
	}
	s.measure()
	if err != nil && !s.foreign {
		_ = s.drop() // Memory is ahead of the disk. The next request starts from what the disk has.
	}
	return err
}

// sleep completes the recording and frees the memory.
func (s *simulation) sleep() error {
	if s.tl == nil {
		return nil
	}
	here, foreign := s.place(), s.foreign
	err := s.drop()
	if err == nil && !foreign {
		err = s.writePlace(here)
	}
	return err
}

func (s *simulation) drop() error {
	tl, page := s.tl, s.page
	s.tl, s.page, s.foreign = nil, nil, false
	s.awake.Store(false)
	defer s.measure()
	return contained(func() error { return errors.Join(page.close(), tl.Close()) })
}

// trySleep moves the simulation to disk if it has gone unused for that long. It never waits.
func (s *simulation) trySleep(unused time.Duration) {
	if !s.awake.Load() || !s.lock.tryEnter() {
		return
	}
	defer s.lock.leave()
	if s.foreign || s.pins.Load() > 0 || s.player != nil || len(s.turn) > 0 || time.Since(s.used) < unused {
		return
	}
	if err := s.sleep(); err != nil {
		s.server.log.Error("moving a simulation to disk", "simulation", s.id, "error", err)
	}
}

// sweep moves idle simulations to disk until the server stops.
func (s *Server) sweep() {
	tick := time.NewTicker(min(max(s.options.Idle/4, 5*time.Millisecond), time.Minute))
	defer tick.Stop()
	for {
		select {
		case <-s.life.Done():
			return
		case <-tick.C:
		}
		for _, t := range s.allTenants() {
			for _, hosted := range t.list() {
				hosted.trySleep(s.options.Idle)
			}
		}
	}
}
