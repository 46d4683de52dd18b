package link

import (
	"bytes"
	"context"
	"time"

	"github.com/retick/retick/render"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/timeline"
)

const (
	gifPictures = 200
	gifSide     = 640
	gifDelay    = 50 * time.Millisecond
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

func (s *Session) gif(ctx context.Context, r GIFRequest) (Answer, error) {
	for _, step := range []int64{r.From, r.To} {
		if err := s.check(Place{r.Branch, step}); err != nil {
			return Answer{}, err
		}
	}
	if r.From > r.To {
		return Answer{}, badRequest("the GIF would start at step %d, after its end at step %d", r.From, r.To)
	}
	c, err := s.cursors.toScan()
	if err != nil {
		return Answer{}, err
	}
	var (
		file          bytes.Buffer
		frame         sim.Frame
		renderer      render.Renderer
		width, height int
	)
	animation := render.NewGIF(&file, gifDelay)
	for step := r.From; step <= r.To; step += (r.To-r.From)/gifPictures + 1 {
		if err := c.SeekBranch(ctx, r.Branch, step, nil); err != nil {
			return Answer{}, err
		}
		frame.Reset()
		if c.World().Draw(&frame); step == r.From {
			width, height = render.Fit(&frame, gifSide, gifSide)
		}
		if err := animation.Add(renderer.Image(&frame, width, height)); err != nil {
			return Answer{}, err
		}
	}
	err = animation.Close()
	return Answer{"image/gif", file.Bytes()}, err
}
