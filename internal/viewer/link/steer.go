package link

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/timeline"
)

// advance runs a branch on for one slice of time, and no further than a world that is done.
func (s *Session) advance(ctx context.Context, r FrameRequest, q Question) (Answer, error) {
	b, err := s.branch(r.Branch)
	if err != nil || r.Step <= b.End {
		return s.frame(ctx, r, q)
	}
	if q.MaxSteps > 0 {
		r.Step = b.End + min(r.Step-b.End, q.MaxSteps)
	}
	c, err := s.cursors.toChange(Place{b.Name, b.End})
	if err != nil {
		return Answer{}, err
	}
	deadline, unlogged := time.Now().Add(slice), s.pastAncestors(b)
	more, err := c.SeekUntil(ctx, deadline, b.Name, b.End, func(int64) { s.samples.take(c) })
	for more && err == nil && c.Current() < r.Step && !sim.Done(c.World()) {
		if c.Current() == unlogged {
			err = c.CheckHandOver()
		}
		if err == nil {
			s.samples.take(c)
			err = s.step(c, nil, q)
		}
		if err == nil {
			more, err = time.Now().Before(deadline), ctx.Err()
		}
	}
	if err != nil {
		return Answer{}, refusal(err, false)
	}
	return s.paint(c, r.Agent, q)
}

// pastAncestors returns the first step, from a branch's end on, for which it can inherit no logged inputs.
func (s *Session) pastAncestors(b timeline.Branch) int64 {
	step := b.End
	for err := error(nil); err == nil; b, err = s.branch(b.Parent) {
		step = max(step, b.End)
	}
	return step
}

func (s *Session) input(ctx context.Context, r InputRequest, q Question) (Place, error) {
	b, err := s.branch(r.Branch)
	if r.Step == AtEnd {
		r.Step = b.End
	}
	if err == nil {
		err = s.check(r.Place)
	}
	for i := 0; err == nil && i < len(r.Inputs); i++ {
		r.Inputs[i].Sender = q.Sender
		err = s.timeline.Model().Describe().CheckInput(r.Inputs[i])
	}
	if err != nil {
		return Place{}, refusal(err, false)
	}
	forks, pick := r.Fork != "" || r.ReplayActions, s.cursors.toChange
	if forks {
		pick = s.cursors.view
	}
	c, err := pick(r.Place)
	if err != nil {
		return Place{}, err
	}
	if err := c.SeekBranch(ctx, r.Branch, r.Step, nil); err != nil {
		return Place{}, err
	}
	logged := r.Step < s.pastAncestors(b)
	switch {
	case sim.Done(c.World()):
		err = sim.Refuse("the world has come to its end at step %d; go back to an earlier step to change it", r.Step)
	case !logged:
		err = c.CheckHandOver(r.Inputs...)
	}
	if err == nil && forks {
		err = fork(c, r)
	}
	if err == nil {
		err = s.step(c, r.Inputs, q)
	}
	return placeOf(c), refusal(err, logged)
}

// fork first tries the inputs, since a branch once made cannot be taken back.
func fork(c *timeline.Timeline, r InputRequest) error {
	err := c.Try(r.Inputs...)
	if r.ReplayActions && errors.As(err, new(*timeline.ActionsError)) {
		err = nil
	}
	if err != nil {
		return err
	}
	if err = c.Fork(r.Fork, timeline.ForkOptions{ReplayActions: r.ReplayActions}); err != nil && !errors.Is(err, timeline.ErrModelChanged) {
		return requestError{err}
	}
	return err
}

// refusal makes a refused step the asker's fault, and words it for the page.
func refusal(err error, canReplay bool) error {
	if stale, ok := errors.AsType[*timeline.ActionsError](err); ok {
		ways := "go on from that program"
		if len(stale.Controllers) > 0 {
			ways += ", or set controller to " + strings.Join(stale.Controllers, " or ") + " to hand over"
		}
		if canReplay { // The page offers a button where it reads these words.
			ways += ", or replay its actions all the same"
		}
		return badRequest("a program steered these agents, and its logged actions answer only the states that it saw; %s", ways)
	}
	if errors.Is(err, sim.ErrRefused) {
		return requestError{err}
	}
	return err
}

func (s *Session) step(c *timeline.Timeline, inputs []sim.Input, q Question) error {
	if c == s.timeline && q.Step != nil {
		return q.Step(c, inputs)
	}
	return c.Step(inputs...)
}
