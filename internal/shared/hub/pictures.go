package hub

import (
	"fmt"
	"image"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/retick/retick/internal/core/state"
	"github.com/retick/retick/internal/shared/wire"
	"github.com/retick/retick/internal/shared/wire/pixels"
	"github.com/retick/retick/render"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/timeline"
)

const (
	// PictureSide bounds the width and height of thin clients' pictures.
	PictureSide = 800
	// pictureGap is the least time between two pictures. It leaves room for 30 a second.
	pictureGap = 30 * time.Millisecond
	// maxDiffs bounds the differences that are kept for clients who are behind.
	maxDiffs = 8
)

// pictures draws the world once for all thin clients, and only while one of them asks.
type pictures struct {
	mu     sync.Mutex
	number int64 // of the newest picture, counted from 1
	easel
}

// easel is the memory that drawing takes.
type easel struct {
	frame    sim.Frame
	metrics  sim.Metrics
	renderer render.Renderer
	encoder  pixels.Encoder

	image   image.RGBA
	about   wire.Image
	changes int64         // the hub's, when it was drawn
	allowed time.Duration // when another may be drawn
	diffs   [][]byte      // the messages that led to it, oldest first
	key     []byte        // it as a key image, once someone has needed that
}

// release frees the memory, until someone asks for a picture again.
func (p *pictures) release() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.easel = easel{}
}

// after returns what brings a client from the picture that it has to the newest.
func (p *pictures) after(h *Hub, has int64) (packet []byte, number int64, wait time.Duration, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	h.mu.Lock()
	changed := h.changes != p.changes
	h.mu.Unlock()
	if changed {
		if wait = max(p.allowed-h.host.Now(), 0); wait == 0 {
			err = p.draw(h)
		}
	}
	behind := p.number - has
	switch {
	case err != nil || behind == 0:
		return nil, has, wait, err
	case has == 0 || behind > int64(len(p.diffs)):
		if p.key == nil {
			p.key = p.encode(nil, &p.image)
		}
		return p.key, p.number, 0, nil
	case behind == 1:
		return p.diffs[len(p.diffs)-1], p.number, 0, nil
	}
	return slices.Concat(p.diffs[len(p.diffs)-int(behind):]...), p.number, 0, nil
}

// draw makes the next picture. Only the frame is taken under the simulation's lock.
func (p *pictures) draw(h *Hub) error {
	var start time.Duration
	err := h.host.With(func(tl *timeline.Timeline) error {
		start = h.host.Now()
		p.frame.Reset()
		p.metrics = p.metrics[:0]
		tl.World().Draw(&p.frame)
		tl.World().Metrics(&p.metrics)
		p.about = wire.Image{Step: tl.Current(), Hash: wire.Hash(tl.Hash()), Live: liveValues(tl)}
		h.mu.Lock()
		p.changes, p.about.StepsPerSecond = h.changes, h.pace
		p.about.Done, p.about.Waiting = h.done, wire.Shown(h.queue.events())
		h.mu.Unlock()
		p.allowed = start + max(pictureGap, lockShare*(h.host.Now()-start))
		return nil
	})
	if err != nil {
		return err
	}
	width, height := render.Fit(&p.frame, PictureSide, PictureSide)
	p.renderer.Sharp = true // Soft edges would triple the bytes.
	img := p.renderer.Image(&p.frame, width, height)
	p.describe(width, height)
	p.keepDiff(img)
	p.image = image.RGBA{Pix: append(p.image.Pix[:0], img.Pix...), Stride: img.Stride, Rect: img.Rect}
	p.number, p.key = p.number+1, nil
	// However large the world, pictures leave half a core idle.
	p.allowed = max(p.allowed, start+2*(h.host.Now()-start))
	return nil
}

func (p *pictures) keepDiff(img *image.RGBA) {
	if img.Rect != p.image.Rect {
		p.diffs = nil
		return
	}
	p.diffs = append(p.diffs, p.encode(&p.image, img))
	bytes := 0
	for _, diff := range p.diffs {
		bytes += len(diff)
	}
	// A long chain would cost a slow client more than a key image.
	for len(p.diffs) > maxDiffs || len(p.diffs) > 1 && bytes > len(img.Pix)/16 {
		bytes -= len(p.diffs[0])
		p.diffs = slices.Delete(p.diffs, 0, 1)
	}
}

func (p *pictures) encode(from, to *image.RGBA) []byte {
	m := p.about
	m.Key, m.Pixels = from == nil, p.encoder.Diff(from, to)
	return wire.Append(nil, &m)
}

// describe fills in what goes with the pixels.
func (p *pictures) describe(width, height int) {
	m := &p.about
	m.Width, m.Height = width, height
	view := render.NewView(&p.frame, width, height)
	first, last := view.World(0, 0), view.World(float64(width), float64(height))
	if m.Area = [4]float64{first.X, first.Y, last.X, last.Y}; !finite(first.X + first.Y + last.X + last.Y) {
		m.Area = [4]float64{0, 0, float64(width), float64(height)}
	}
	for _, metric := range p.metrics {
		reading := wire.Metric{Name: metric.Name}
		if finite(metric.Value) {
			reading.Value = &metric.Value
		}
		m.Metrics = append(m.Metrics, reading)
	}
	for _, s := range p.frame.Legend {
		m.Legend = append(m.Legend, wire.Swatch{Label: s.Label, Color: fmt.Sprintf("#%02x%02x%02x", s.Color.R, s.Color.G, s.Color.B)})
	}
}

func liveValues(tl *timeline.Timeline) map[string]string {
	root := tl.World().State()
	plan, _ := state.PlanOf(root) // The timeline has made the same plan.
	return plan.LiveValues(root)
}

func finite(v float64) bool { return math.Abs(v) <= math.MaxFloat64 }
