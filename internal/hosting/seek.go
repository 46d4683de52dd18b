package hosting

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/retick/retick/internal/core/suggest"
	"github.com/retick/retick/timeline"
)

// Seek goes to a step of a branch, and runs the branch on if the step lies past its end.
// An empty branch is the current one, and a nil step is the branch's last.
func (s *Simulation) Seek(c Caller, branch string, step *int64) (*Status, error) {
	to, beyond := &jump{sim: s}, &advance{sim: s}
	aim := func(tl *timeline.Timeline) error {
		if err := to.aim(tl, branch, step); err != nil || step == nil || *step == to.step {
			return err
		}
		beyond.Count = *step - to.step
		return cmp.Or(s.host.checkSteps(beyond.Count), s.tenant.checkGrowth())
	}
	return s.move(c, once(aim), to.some, beyond.some)
}

// Fork starts a branch at a step of the current one, or at the current step if that is nil, and moves to it.
func (s *Simulation) Fork(c Caller, name string, step *int64, options timeline.ForkOptions) (*Status, error) {
	to := &jump{sim: s}
	var from int64
	aim := func(tl *timeline.Timeline) error {
		from = tl.Current()
		step := cmp.Or(step, &from)
		if end := tl.Branch().End; *step > end {
			return errorf(Invalid, "there is no step %d: this branch has been run to step %d", *step, end)
		}
		if slices.ContainsFunc(tl.Branches(), func(b timeline.Branch) bool { return b.Name == name }) {
			return errorf(Conflict, "there is a branch %q already", name)
		}
		return cmp.Or(s.tenant.checkDisk(), to.aim(tl, "", step))
	}
	return s.move(c, once(aim), to.some, once(func(tl *timeline.Timeline) error {
		defer s.jumped()
		err := tl.Fork(name, options)
		if err != nil { // A refusal changes nothing.
			err = errors.Join(err, tl.Seek(context.Background(), from, nil))
		}
		return err
	}))
}

// jump is a move to a logged step.
type jump struct {
	sim    *Simulation
	branch string
	step   int64
}

// aim picks the step, or the end of the branch if the step is nil or lies past it.
func (j *jump) aim(tl *timeline.Timeline, branch string, step *int64) error {
	b, err := findBranch(tl, branch)
	if err != nil {
		return err
	}
	if j.branch, j.step = b.Name, b.End; step != nil {
		j.step = min(*step, b.End)
	}
	if j.step < tl.First() {
		return errorf(Invalid, "there is no step %d: this timeline starts at step %d", j.step, tl.First())
	}
	return nil
}

// some is a job.
func (j *jump) some(tl *timeline.Timeline, deadline time.Time) (bool, error) {
	if tl.Current() == j.step && tl.Branch().Name == j.branch {
		return true, nil
	}
	if err := j.sim.tenant.checkMemory(); err != nil {
		return false, err
	}
	defer j.sim.jumped()
	return tl.SeekUntil(context.Background(), deadline, j.branch, j.step, nil)
}

// findBranch returns the current branch for an empty name.
func findBranch(tl *timeline.Timeline, name string) (timeline.Branch, error) {
	name = cmp.Or(name, tl.Branch().Name)
	var names []string
	for _, b := range tl.Branches() {
		if names = append(names, b.Name); b.Name == name {
			return b, nil
		}
	}
	return timeline.Branch{}, errorf(Invalid, "there is no branch %.80q, only %.400s%s", name, strings.Join(names, ", "), suggest.Hint(name, names))
}
