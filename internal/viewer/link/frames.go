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
	return s.paintOnWay(ctx, c, r)
}

func (s *Session) advance(ctx context.Context, r FrameRequest) (Answer, error) {
	if b, err := s.branch(r.Branch); err != nil || r.Step <= b.End {
		return s.frame(ctx, r)
	}
	c, err := s.cursors.toChange(r.Place)
	if err != nil {
		return Answer{}, err
	}
	return s.paintOnWay(ctx, c, r)
}

// paintOnWay seeks for one slice of time, and paints the step that it has reached.
func (s *Session) paintOnWay(ctx context.Context, c *timeline.Timeline, r FrameRequest) (Answer, error) {
	if err := seekUntil(ctx, c, r.Place, time.Now().Add(slice), func() { s.samples.take(c) }); err != nil {
		return Answer{}, err
	}
	s.samples.take(c)
	body, err := s.painter.Paint(c.World(), placeOf(c), c.Hash(), r.Agent)
	return Answer{binaryType, body}, err
}
