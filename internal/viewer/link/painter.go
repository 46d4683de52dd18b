package link

import (
	"fmt"
	"slices"
	"unsafe"

	"github.com/retick/retick/internal/core/state"
	"github.com/retick/retick/render"
	"github.com/retick/retick/sim"
)

// The most of each that one frame sends. More would only be a fog, so an even sample is sent.
const (
	maxPoints    = 250_000
	maxLines     = 40_000
	maxBoldLines = 2_000
	maxShapes    = 100_000
)

// Painter turns worlds into binary frames. The zero value is ready, and keeps its memory between frames.
//
// A frame is little-endian, with positions counted from the world's least corner:
//
//	uint32, JSON   the header's length, and the header, padded with spaces to end at a multiple of 8
//	points         32 bytes each: float32 x, y, z, radius; int8 heading x, y, z, 0; RGBA; float64 ID
//	lines          two ends of 16 bytes each: float32 x, y, z; RGBA
//	bold lines     the same
//	shapes         32 bytes each: float32 x, y, z of the centre, and of the size; RGBA; uint32 kind
//	cells          runs of a uint32 count and RGBA, or, if the header has no runs, RGBA for each cell
//
// What the selected agent knows comes last among the points and among the lines.
type Painter struct {
	// MaxBytes, unless zero, bounds a frame, and each table that is read for it.
	MaxBytes int64

	frame   sim.Frame
	metrics sim.Metrics
}

type header struct {
	Place
	Hash       string            `json:"hash"`
	Done       bool              `json:"done"`
	Seconds    Number            `json:"seconds,omitempty"`
	Min        [3]Number         `json:"min"`
	Size       [3]Number         `json:"size"`
	YUp        bool              `json:"y_up"`
	Background string            `json:"background"`
	Width      int               `json:"width"`
	Height     int               `json:"height"`
	CellsAt    [4]Number         `json:"cells_at"` // the x and y of the cells' least corner, and their width and height
	Runs       int               `json:"runs"`
	Points     int               `json:"points"`
	Lines      int               `json:"lines"`
	BoldLines  int               `json:"bold_lines"`
	Shapes     int               `json:"shapes"`
	Selectable bool              `json:"selectable"` // some point is an agent
	Sampled    []string          `json:"sampled"`    // says of what there is only a sample
	OwnPoints  int               `json:"own_points"`
	OwnLines   int               `json:"own_lines"`
	Legend     []swatch          `json:"legend"`
	Metrics    []reading         `json:"metrics"`
	Live       map[string]string `json:"live"`
	Warnings   []string          `json:"warnings"`
	Agent      *agent            `json:"agent"`
}

type swatch struct {
	Label string `json:"label"`
	Color string `json:"color"`
	Form  string `json:"form,omitempty"` // "line" or "area", if no point has the colour but those do
}

type reading struct {
	Name  string `json:"name"`
	Value Number `json:"value"`
}

// Paint returns the frame of a world that stands at a place, with the fields and beliefs of the
// selected agent, if there is one.
func (p *Painter) Paint(w sim.World, at Place, hash uint64, selected *int64) ([]byte, error) {
	f := &p.frame
	f.Reset()
	w.Draw(f)
	f.Min, f.Max = render.NewView(f, 1, 1).Bounds()
	h := header{Place: at, Hash: fmt.Sprintf("%016x", hash), Done: sim.Done(w), Sampled: []string{}}
	points, lines := len(f.Points), len(f.Lines)
	if selected != nil {
		h.Agent = inspect(w, *selected, f, p.MaxBytes)
	}
	points, lines = min(points, len(f.Points)), min(lines, len(f.Lines))
	h.OwnPoints, h.OwnLines = min(len(f.Points)-points, maxLines), min(len(f.Lines)-lines, maxLines)
	f.Points = append(h.samplePoints(f.Points[:points], selected), f.Points[points:][:h.OwnPoints]...)
	f.Lines = append(sample(&h, "lines", f.Lines[:lines], maxLines), f.Lines[lines:][:h.OwnLines]...)
	f.BoldLines, f.Shapes = sample(&h, "bold lines", f.BoldLines, maxBoldLines), sample(&h, "shapes", f.Shapes, maxShapes)
	h.Selectable = slices.ContainsFunc(f.Points, func(p sim.Point) bool { return p.ID >= 0 })
	if err := p.read(w, &h); err != nil {
		return nil, err
	}
	return encode(f, &h, p.MaxBytes)
}

// read fills in what a world says beside its drawing.
func (p *Painter) read(w sim.World, h *header) error {
	p.metrics = p.metrics[:0]
	w.Metrics(&p.metrics)
	h.Metrics = make([]reading, len(p.metrics))
	for i, m := range p.metrics {
		h.Metrics[i] = reading{m.Name, Number(m.Value)}
	}
	if timed, ok := w.(sim.Timed); ok && timed.StepSeconds() != 1 {
		h.Seconds = Number(timed.StepSeconds() * float64(h.Step))
	}
	h.Warnings = []string{}
	if warner, ok := w.(sim.Warner); ok {
		h.Warnings = append(h.Warnings, warner.Warnings()...)
	}
	root := w.State()
	plan, err := state.PlanOf(root)
	if err == nil {
		h.Live = plan.LiveValues(root)
	}
	return err
}

// sample keeps at most that many items, evenly spaced.
func sample[T any](h *header, what string, items []T, most int) []T {
	if len(items) <= most {
		return items
	}
	for i := range most {
		items[i] = items[int64(i)*int64(len(items))/int64(most)]
	}
	h.noteSample(what, most, len(items))
	return items[:most]
}

// samplePoints picks agents by their IDs, so that a birth or a death does not change which others are shown.
func (h *header) samplePoints(points []sim.Point, selected *int64) []sim.Point {
	if len(points) <= maxPoints {
		return points
	}
	const golden = 0x9e3779b97f4a7c15 // Spreads any run of IDs evenly.
	share, kept := uint64(1<<32)/uint64((len(points)-1)/maxPoints+1), points[:0]
	for i, p := range points {
		key := uint64(p.ID)
		if p.ID < 0 {
			key = uint64(i)
		}
		if key*golden>>32 < share || selected != nil && p.ID == *selected {
			kept = append(kept, p)
		}
	}
	h.noteSample("points", len(kept), len(points))
	return kept
}

func (h *header) noteSample(what string, shown, all int) {
	h.Sampled = append(h.Sampled, fmt.Sprintf("1 in %.3g %s is shown", float64(all)/float64(shown), what))
}

// frameSize returns the bytes that a frame keeps.
func frameSize(f *sim.Frame) int64 {
	return bytesOf(f.Cells) + bytesOf(f.Points) + bytesOf(f.Lines) + bytesOf(f.BoldLines) + bytesOf(f.Shapes)
}

func bytesOf[T any](items []T) int64 { return int64(cap(items)) * int64(unsafe.Sizeof(*new(T))) }
