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
	deadline := time.Now().Add(slice)
	more, err := c.SeekUntil(ctx, deadline, b.Name, b.End, func(int64) { s.samples.take(c) })
	for more && err == nil && c.Current() < r.Step && !sim.Done(c.World()) {
		s.samples.take(c)
		if err = s.step(c, nil, q); err == nil {
			more, err = time.Now().Before(deadline), ctx.Err()
		}
	}
	// A refusal comes again with the next question, when the page is at the step that it concerns.
	if err != nil && (c.Current() <= b.End || !errors.Is(err, sim.ErrRefused)) {
		return Answer{}, refusal(err)
	}
	return s.paint(c, r.Agent, q)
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
		return Place{}, refusal(err)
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
	if sim.Done(c.World()) {
		err = sim.Refuse("the world has come to its end at step %d; go back to an earlier step to change it", r.Step)
	}
	if err == nil && forks {
		err = fork(c, r)
	}
	if err == nil {
		err = s.step(c, r.Inputs, q)
	}
	return placeOf(c), refusal(err)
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
func refusal(err error) error {
	if stale, ok := errors.AsType[*timeline.ActionsError](err); ok {
		ways := "replay its actions all the same" // The page offers a button where it reads these words.
		if len(stale.Controllers) > 0 {
			ways = "set controller to " + strings.Join(stale.Controllers, " or ") + " to hand over, or " + ways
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
