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

func (s *Session) status(ctx context.Context, q Question) (Status, error) {
	first := s.timeline.First()
	origin, err := s.timeline.HashAt(first)
	if err != nil {
		return Status{}, err
	}
	s.dropUnwanted()
	status := Status{
		Now: placeOf(s.timeline), Origin: fmt.Sprintf("%016x", origin), Warnings: s.timeline.Warnings(),
		Pace: q.Pace, Clients: q.Clients, Waiting: q.Waiting,
	}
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
		c, err := s.onBranch(ctx, b.Name)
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

// onBranch returns a cursor that is anywhere on a branch.
func (s *Session) onBranch(ctx context.Context, name string) (*timeline.Timeline, error) {
	for _, c := range append([]*timeline.Timeline{s.timeline, s.cursors.scan}, s.cursors.views...) {
		if c != nil && c.Branch().Name == name {
			return c, nil
		}
	}
	c, err := s.cursors.toScan()
	if err != nil {
		return nil, err
	}
	return c, c.SeekBranch(ctx, name, s.timeline.First(), nil)
}
