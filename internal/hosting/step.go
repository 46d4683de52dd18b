package hosting

import (
	"slices"
	"time"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/timeline"
)

// Steps is a number of forward steps.
type Steps struct {
	Count int64
	// First holds the inputs of the first step, and Held those of each step after it.
	First, Held []sim.Input
	// Expect, if set, is the step that the simulation must be at.
	Expect *int64
}

// Step runs steps, and stops early at a state that is done. New inputs in the past start a branch.
func (s *Simulation) Step(c Caller, steps Steps) (*Status, error) {
	if err := s.host.checkSteps(steps.Count); err != nil {
		return nil, err
	}
	run := &advance{s, steps}
	return s.move(c, once(func(tl *timeline.Timeline) error {
		switch {
		case steps.Expect != nil && *steps.Expect != tl.Current():
			return errorf(Conflict, "the simulation is at step %d, and expect_step was %d; nothing was run", tl.Current(), *steps.Expect)
		case len(steps.First) > 0 && sim.Done(tl.World()):
			return errorf(Conflict, "the run came to its end at step %d, so it takes no inputs; seek to an earlier step first", tl.Current())
		}
		return nil
	}), run.some)
}

func (h *Host) checkSteps(n int64) error {
	if most := h.options.Limits.Steps; n > most {
		return errorf(TooLarge, "this would run %d steps, over the limit of %d for one request (--max-steps)", n, most)
	}
	return nil
}

// advance is the steps that are left to take.
type advance struct {
	sim *Simulation
	Steps
}

// some is a job.
func (a *advance) some(tl *timeline.Timeline, deadline time.Time) (done bool, err error) {
	s, before := a.sim, a.Count
	if a.Count > 0 && (len(a.First) > 0 || tl.Current()+a.Count > tl.Branch().End) {
		err = s.tenant.checkGrowth()
	} else if a.Count > 0 {
		err = s.tenant.checkMemory()
	}
	for err == nil && a.Count > 0 && (a.Count == before || time.Now().Before(deadline)) {
		if sim.Done(tl.World()) {
			return true, nil
		}
		if err = s.step(tl, a.First); isKind(err, OverQuota) && s.page.Session != nil {
			// The viewer's worlds must not cost a run its room. It makes them again if it can.
			if err = s.closePage(); err == nil {
				err = s.step(tl, a.First)
			}
		}
		if err == nil {
			a.Count, a.First = a.Count-1, a.Held
		}
	}
	return a.Count == 0, err
}

// step is the one way in which a simulation's own cursor steps forward. It needs the lock.
func (s *Simulation) step(tl *timeline.Timeline, inputs []sim.Input) (err error) {
	if s.hub != nil {
		err = s.hub.Step(tl, inputs)
	} else {
		err = tl.Step(inputs...)
	}
	if err == nil {
		s.tenant.Steps.Add(1)
	}
	if slices.ContainsFunc(inputs, func(in sim.Input) bool { return in.Kind == sim.SetKind }) {
		s.usage.remeasure = time.Time{} // The world may have grown, and then be left alone.
	}
	return err
}
