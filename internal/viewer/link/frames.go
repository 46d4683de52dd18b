package link

import (
	"context"
	"time"

	"github.com/retick/retick/timeline"
)

func (s *Session) frame(ctx context.Context, r FrameRequest) (Answer, error) {
	if err := s.check(r.Place); err != nil {
		return Answer{}, err
	}
	c, err := s.cursors.toRead(r.Place)
	if err != nil {
		return Answer{}, err
	}
	if err := seekUntil(ctx, c, r.Place, time.Now().Add(slice), func() { s.samples.take(c) }); err != nil {
		return Answer{}, err
	}
	return s.paint(c, r.Agent)
}

func (s *Session) advance(ctx context.Context, r FrameRequest, q Question) (Answer, error) {
	b, err := s.branch(r.Branch)
	if err != nil || r.Step <= b.End {
		return s.frame(ctx, r)
	}
	if q.MaxSteps > 0 {
		r.Step = b.End + min(r.Step-b.End, q.MaxSteps)
	}
	end := Place{b.Name, b.End}
	c, err := s.cursors.toChange(end)
	if err != nil {
		return Answer{}, err
	}
	deadline := time.Now().Add(slice)
	err = seekUntil(ctx, c, end, deadline, func() { s.samples.take(c) })
	for err == nil && c.Current() >= b.End && c.Current() < r.Step {
		if err := ctx.Err(); err != nil {
			return Answer{}, err
		}
		s.samples.take(c)
		if err = s.step(c, nil, q); time.Now().After(deadline) {
			break
		}
	}
	if err != nil {
		return Answer{}, err
	}
	return s.paint(c, r.Agent)
}

func (s *Session) paint(c *timeline.Timeline, agent *int64) (Answer, error) {
	s.samples.take(c)
	body, err := s.painter.Paint(c.World(), placeOf(c), c.Hash(), agent)
	return Answer{binaryType, body}, err
}
