package link

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/timeline"
)

// maxMarks bounds a branch's marks. Past it, changes of keys are kept for as long again, and others are not.
const maxMarks = 1000

// marks is what has been read of one branch's inputs.
type marks struct {
	list    []Mark
	next    int64 // the first step not yet read
	actions bool
}

func (s *Session) status(ctx context.Context) (Status, error) {
	first := s.timeline.First()
	origin, err := s.timeline.HashAt(first)
	if err != nil {
		return Status{}, err
	}
	status := Status{Now: placeOf(s.timeline), Origin: fmt.Sprintf("%016x", origin), Warnings: s.timeline.Warnings()}
	deadline := time.Now().Add(slice)
	for _, b := range s.timeline.Branches() {
		m := s.marks[b.Name]
		if m == nil {
			m = &marks{list: []Mark{}, next: b.Start}
			s.marks[b.Name] = m
		}
		if err := s.readMarks(ctx, b, m, deadline); err != nil {
			return Status{}, err
		}
		status.Branches = append(status.Branches, Branch{
			Name: b.Name, Parent: b.Parent, Fork: b.Start, First: first, Last: b.End, Marks: m.list, Actions: m.actions,
		})
	}
	return status, nil
}

// readMarks goes on through a branch's log. A long one, with actions at every step, takes several calls.
func (s *Session) readMarks(ctx context.Context, b timeline.Branch, m *marks, deadline time.Time) error {
	const batch = 4096
	kinds := s.timeline.Model().Describe().Inputs
	for m.next < b.End {
		c, err := s.onBranch(ctx, b.Name, nil)
		if err != nil {
			return err
		}
		end := min(m.next+batch, b.End)
		steps, err := c.InputSteps(m.next, end)
		if err != nil {
			return err
		}
		for _, step := range steps {
			inputs, err := c.Inputs(step)
			if err != nil {
				return err
			}
			for _, in := range inputs {
				m.add(step, in, kinds)
			}
			if m.next = step + 1; time.Now().After(deadline) {
				return nil
			}
		}
		m.next = end
	}
	return nil
}

func (m *marks) add(step int64, in sim.Input, kinds []sim.InputKind) {
	switch {
	case slices.ContainsFunc(kinds, func(k sim.InputKind) bool { return k.PerAgent && k.Name == in.Kind }):
		m.actions = true
	case len(m.list) < maxMarks, in.Kind == sim.SetKind && len(m.list) < 2*maxMarks:
		m.list = append(m.list, Mark{step, in})
	}
}

func (s *Session) diff(ctx context.Context, r DiffRequest) (Answer, error) {
	var sides [2]*timeline.Timeline
	for i, name := range []string{r.A, r.B} {
		var err error
		if sides[i], err = s.onBranch(ctx, name, sides[0]); err != nil {
			return Answer{}, err
		}
	}
	c, err := timeline.Diff(ctx, sides[0], sides[1])
	d := Difference{Equal: c.Equal, Step: c.Step, Agent: -1}
	if len(c.Fields) > 0 {
		f := c.Fields[0]
		d.Field, d.Agent, d.A, d.B = f.Field, f.Agent, fmt.Sprint(f.A), fmt.Sprint(f.B)
	}
	return inJSON(d, err)
}

// onBranch returns a cursor that is anywhere on a branch, and leaves keep where it is.
func (s *Session) onBranch(ctx context.Context, name string, keep *timeline.Timeline) (*timeline.Timeline, error) {
	if _, err := s.branch(name); err != nil {
		return nil, err
	}
	for _, c := range append([]*timeline.Timeline{s.timeline, s.cursors.scan}, s.cursors.views...) {
		if c != nil && c.Branch().Name == name {
			return c, nil
		}
	}
	start := Place{name, s.timeline.First()}
	c, err := s.cursors.toScan()
	if err == nil && c == keep {
		c, err = s.cursors.view(start)
	}
	if err != nil {
		return nil, err
	}
	return c, c.SeekBranch(ctx, start.Branch, start.Step, nil)
}
