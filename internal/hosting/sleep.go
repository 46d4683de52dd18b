package hosting

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/retick/retick/internal/history/recording"
	"github.com/retick/retick/timeline"
)

// wake brings the timeline back from its recording, if it is not in memory.
func (s *Simulation) wake(ctx context.Context) error {
	if s.tl != nil {
		return nil
	}
	generation := s.record.Load().Generation
	if s.stored.Generation != generation { // A restore failed to write its place.
		s.stored = place{}
	}
	path := s.recordingPath(generation)
	tl, account, err := s.tenant.build(ctx, s.stored, func(a *account) (*timeline.Timeline, error) {
		s.complete(path)
		return timeline.OpenAppend(path, a.meter(s.host.options.Models...), s.host.timelineOptions())
	})
	if err = s.blame(err); isKind(err, Invalid) {
		return errorf(Failed, "this simulation's recording cannot be opened: %v", err)
	} else if err != nil {
		return err
	}
	if p := s.stored; p.Branch != "" && (tl.Branch().Name != p.Branch || tl.Current() < p.Step) {
		s.lost = fmt.Sprintf("the simulation had reached step %d of %s, but its recording has lost that step", p.Step, p.Branch)
	}
	s.adopt(tl, account)
	return nil
}

// complete closes a recording that a killed process left open. It holds every step that was answered, so
// the warning that it is unfinished is for the log alone. Any other fault is left for the timeline to report.
func (s *Simulation) complete(path string) {
	store, err := recording.Open(path, true, s.host.options.Limits.MemoryBytes)
	if err != nil {
		return
	}
	defer store.Close()
	if warnings := store.Warnings(); len(warnings) == 1 && strings.Contains(warnings[0], "is unfinished") {
		s.host.log.Info("recovering a simulation", "simulation", s.id, "warning", warnings[0], "error", store.StartAppending())
	}
}

// build opens a timeline in the tenant's line for builds, and takes it to a place in the fair queue.
// Its memory is counted from before it is taken.
func (t *Tenant) build(ctx context.Context, to place, open func(*account) (*timeline.Timeline, error)) (tl *timeline.Timeline, a *account, err error) {
	a = t.newAccount()
	err = Contained(func() error {
		err := t.inLine(ctx, t.builds, func() (err error) {
			tl, err = open(a)
			return err
		})
		if err != nil {
			return err
		}
		branch, step := to.nearest(tl)
		if branch == tl.Branch().Name && step == tl.Current() && tl.Branch().End == step {
			return nil
		}
		return t.onCore(ctx, func(pause func()) error {
			// A recording of an edited model can still be read. The timeline remembers, and refuses to add to it.
			changed := tl.CheckAgreement(ctx, func(_, _ int64) { pause() })
			if err := tl.SeekBranch(ctx, branch, step, func(int64) { pause() }); err != nil || isPanic(changed) {
				return cmp.Or(changed, err)
			}
			return nil
		})
	})
	if err != nil {
		if a.close(); tl != nil {
			_ = Contained(tl.Close) // The first error is the one to tell.
		}
		return nil, nil, err
	}
	return tl, a, nil
}

// nearest returns as much of the place as the recording has, which after a power cut may fall short.
// The zero place is the end of the branch that the timeline is on.
func (p place) nearest(tl *timeline.Timeline) (branch string, step int64) {
	for _, b := range tl.Branches() {
		if b.Name == p.Branch {
			if p.AtEnd || p.Step > b.End {
				p.Step = b.End
			}
			return b.Name, max(p.Step, tl.First())
		}
	}
	return tl.Branch().Name, tl.Branch().End
}

// adopt makes tl the simulation's timeline.
func (s *Simulation) adopt(tl *timeline.Timeline, a *account) {
	s.tl, s.account, s.used, s.usage.remeasure = tl, a, time.Now(), time.Time{}
	s.usage.files = fileBytes(tl.Config())
	s.awake.Store(true)
	s.measure()
	s.jumped()
}

func (s *Simulation) jumped() {
	if s.hub != nil {
		s.hub.Jumped(s.tl)
	}
}

func (s *Simulation) place() place {
	b := s.tl.Branch()
	return place{s.record.Load().Generation, b.Name, s.tl.Current(), s.tl.Current() == b.End}
}

// settle writes down what a slice of work did, and counts what the simulation now uses.
func (s *Simulation) settle() error {
	s.used = time.Now()
	s.seenStep.Store(s.tl.Current())
	var err error
	if s.host.folder.durable || s.foreign {
		err = s.tl.Flush()
	}
	if here := s.place(); err == nil && !s.foreign && !s.stored.means(here) {
		if s.host.folder.durable {
			err = s.writePlace(here, s.host.options.Sync)
		} else {
			s.stored = here
		}
	}
	s.measure()
	if err != nil && !s.foreign {
		_ = s.drop() // Memory is ahead of the disk. The next call starts from what the disk has.
	}
	return err
}

// sleep completes the recording and frees the memory.
func (s *Simulation) sleep() error {
	if s.tl == nil {
		return nil
	}
	here, foreign := s.place(), s.foreign
	err := s.drop()
	if err == nil && !foreign {
		err = s.writePlace(here, s.host.folder.durable)
	}
	return err
}

func (s *Simulation) drop() error {
	err := Contained(s.closePage)
	tl := s.tl
	s.account.close()
	s.tl, s.account, s.foreign = nil, nil, false
	s.awake.Store(false)
	defer s.measure()
	return errors.Join(err, Contained(tl.Close))
}

// trySleep moves the simulation to disk if it has gone unused for that long. It never waits.
func (s *Simulation) trySleep(unused time.Duration) {
	if !s.awake.Load() || !s.lock.tryEnter() {
		return
	}
	defer s.lock.leave()
	if s.foreign || s.pins.Load() > 0 || s.player != nil || len(s.turn) > 0 || time.Since(s.used) < unused {
		return
	}
	if err := s.sleep(); err != nil {
		s.host.log.Error("moving a simulation to disk", "simulation", s.id, "error", err)
	}
}

// sweep moves idle simulations to disk until the host stops.
func (h *Host) sweep() {
	tick := time.NewTicker(min(max(h.options.Idle/4, 5*time.Millisecond), time.Minute))
	defer tick.Stop()
	for {
		select {
		case <-h.life.Done():
			return
		case <-tick.C:
		}
		for _, t := range h.Tenants() {
			for _, s := range t.list() {
				s.trySleep(h.options.Idle)
			}
		}
	}
}
