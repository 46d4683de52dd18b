package link

import (
	"context"
	"time"

	"github.com/retick/retick/timeline"
)

func (s *Session) frame(ctx context.Context, r FrameRequest, q Question) (Answer, error) {
	if err := s.check(r.Place); err != nil {
		return Answer{}, err
	}
	c, err := s.cursors.toRead(r.Place)
	if err != nil {
		return Answer{}, err
	}
	if _, err := c.SeekUntil(ctx, time.Now().Add(slice), r.Branch, r.Step, func(int64) { s.samples.take(c) }); err != nil {
		return Answer{}, err
	}
	return s.paint(c, r.Agent, q)
}

func (s *Session) paint(c *timeline.Timeline, agent *int64, q Question) (Answer, error) {
	s.samples.take(c)
	s.painter.MaxBytes = q.MaxBytes
	body, err := s.painter.Paint(c.World(), placeOf(c), c.Hash(), agent)
	return Answer{binaryType, body}, err
}
