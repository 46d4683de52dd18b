package link

import (
	"bytes"
	"context"
	"time"

	"github.com/retick/retick/internal/core/memory"
	"github.com/retick/retick/render"
	"github.com/retick/retick/sim"
)

const (
	gifPictures = 200
	gifSide     = 640
	gifDelay    = 50 * time.Millisecond
)

// filming is a GIF in the making. A session makes one at a time, with the cursor that scans.
type filming struct {
	GIFRequest
	next          int64
	asked         time.Time
	file          bytes.Buffer
	animation     *render.GIF
	renderer      render.Renderer
	frame         sim.Frame
	width, height int
}

func (f *filming) wanted() bool { return f != nil && time.Since(f.asked) < patience }

func (f *filming) size() int64 {
	if f == nil {
		return 0
	}
	_, drawing := render.Memory(&f.frame, f.width, f.height)
	return drawing + int64(f.file.Cap()) + frameSize(&f.frame)
}

func (s *Session) gif(ctx context.Context, r GIFRequest, maxBytes int64) (Answer, error) {
	for _, step := range []int64{r.From, r.To} {
		if err := s.check(Place{r.Branch, step}); err != nil {
			return Answer{}, err
		}
	}
	switch {
	case r.From > r.To:
		return Answer{}, badRequest("the GIF would start at step %d, after its end at step %d", r.From, r.To)
	case s.filming != nil && s.filming.GIFRequest == r:
	case s.filming.wanted():
		return Answer{}, badRequest("another GIF of this simulation is being made; try again shortly")
	default:
		s.filming = &filming{GIFRequest: r, next: r.From}
		s.filming.animation = render.NewGIF(&s.filming.file, gifDelay)
	}
	f := s.filming
	s.filming = nil
	if err := s.film(ctx, f, maxBytes); err != nil {
		return Answer{}, err
	}
	if f.next <= f.To {
		s.filming, f.asked = f, time.Now()
		return inJSON(Place{r.Branch, f.next}, nil)
	}
	err := f.animation.Close()
	return Answer{"image/gif", f.file.Bytes()}, err
}

// film adds pictures for one slice of time.
func (s *Session) film(ctx context.Context, f *filming, maxBytes int64) error {
	c, err := s.cursors.toScan()
	for deadline := time.Now().Add(slice); err == nil && f.next <= f.To && time.Now().Before(deadline); {
		if arrived, err := c.SeekUntil(ctx, deadline, f.Branch, f.next, nil); !arrived {
			return err
		}
		f.frame.Reset()
		if c.World().Draw(&f.frame); f.next == f.From {
			f.width, f.height = render.Fit(&f.frame, gifSide, gifSide)
		}
		// The file doubles its buffer as it grows.
		_, drawing := render.Memory(&f.frame, f.width, f.height)
		if err := memory.Check("the GIF", drawing+2*int64(f.file.Len()), maxBytes, "choose fewer steps"); err != nil {
			return err
		}
		err = f.animation.Add(f.renderer.Image(&f.frame, f.width, f.height))
		f.next += (f.To-f.From)/gifPictures + 1
	}
	return err
}
