package server

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/retick/retick/internal/core/suggest"
	"github.com/retick/retick/timeline"
)

type seekRequest struct {
	Step   *int64 `json:"step,omitempty" minimum:"0" doc:"Past the end, the branch is run on. With only a branch, its last step."`
	Branch string `json:"branch,omitempty" doc:"The current one unless given."`
}

func (s *Server) seek(c *call, in *seekRequest) (*status, error) {
	if in.Step == nil && in.Branch == "" {
		return nil, invalid(`give a step or a branch, like {"step": 40}`)
	}
	to := &jump{sim: c.sim}
	beyond := &advance{sim: c.sim}
	aim := func(tl *timeline.Timeline) error {
		if err := to.aim(tl, in.Branch, in.Step); err != nil || in.Step == nil || *in.Step == to.step {
			return err
		}
		beyond.left = *in.Step - to.step
		return cmp.Or(s.checkSteps(beyond.left), c.tenant.checkGrowth())
	}
	return c.move(once(aim), to.some, beyond.some)
}

// jump is a move to a logged step.
type jump struct {
	sim    *simulation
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
		return invalid("there is no step %d: this timeline starts at step %d", j.step, tl.First())
	}
	return nil
}

// some is a job.
func (j *jump) some(tl *timeline.Timeline, deadline time.Time) (bool, error) {
	if tl.Current() == j.step && tl.Branch().Name == j.branch {
		return true, nil
	}
	defer j.sim.jumped()
	return travel(tl, j.branch, j.step, deadline)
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
	return timeline.Branch{}, invalid("there is no branch %.80q, only %.400s%s", name, strings.Join(names, ", "), suggest.Hint(name, names))
}

type forkRequest struct {
	Name       string `json:"name,omitempty" doc:"Unless given, one such as branch-1."`
	Step       *int64 `json:"step,omitempty" minimum:"0" doc:"The last step that it shares with the current branch. The current one unless given."`
	DropInputs bool   `json:"drop_inputs,omitempty" doc:"Leave the parent's later inputs behind."`
}

func (s *Server) fork(c *call, in *forkRequest) (*status, error) {
	to := &jump{sim: c.sim}
	var from int64
	aim := func(tl *timeline.Timeline) error {
		from = tl.Current()
		step := cmp.Or(in.Step, &from)
		if end := tl.Branch().End; *step > end {
			return invalid("there is no step %d: this branch has been run to step %d", *step, end)
		}
		if slices.ContainsFunc(tl.Branches(), func(b timeline.Branch) bool { return b.Name == in.Name }) {
			return problemf(http.StatusConflict, "there is a branch %q already", in.Name)
		}
		return cmp.Or(c.tenant.checkDisk(), to.aim(tl, "", step))
	}
	return c.move(once(aim), to.some, once(func(tl *timeline.Timeline) error {
		defer c.sim.jumped()
		err := tl.Fork(in.Name, timeline.ForkOptions{DropInputs: in.DropInputs})
		if err != nil { // A refusal changes nothing.
			err = errors.Join(err, tl.Seek(context.Background(), from, nil))
		}
		return err
	}))
}
