package link

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math"

	"github.com/retick/retick/dmath"
	"github.com/retick/retick/internal/core/state"
	"github.com/retick/retick/render"
	"github.com/retick/retick/sim"
)

// maxLines bounds the lines of a world in one frame. More would only be a fog, so an even sample is sent.
const maxLines = 40_000

// Painter turns worlds into binary frames. The zero value is ready, and keeps its memory between frames.
//
// A frame is little-endian, with positions counted from the world's least corner:
//
//	uint32, JSON   the header's length, and the header, padded with spaces to end at a multiple of 8
//	points         32 bytes each: float32 x, y, z, radius; int8 heading x, y, z, 0; RGBA; float64 ID
//	lines          two ends of 16 bytes each: float32 x, y, z; RGBA
//	cells          runs of a uint32 count and RGBA, or, if the header has no runs, RGBA for each cell
//
// What the selected agent knows comes last among the points and among the lines.
type Painter struct {
	frame   sim.Frame
	metrics sim.Metrics
	rows    sim.Rows
}

type header struct {
	Place
	Hash       string            `json:"hash"`
	Seconds    Number            `json:"seconds,omitempty"`
	Min        [3]Number         `json:"min"`
	Size       [3]Number         `json:"size"`
	YUp        bool              `json:"y_up"`
	Background string            `json:"background"`
	Width      int               `json:"width"`
	Height     int               `json:"height"`
	Runs       int               `json:"runs"`
	Points     int               `json:"points"`
	Lines      int               `json:"lines"`
	OwnPoints  int               `json:"own_points"`
	OwnLines   int               `json:"own_lines"`
	AllLines   int               `json:"all_lines"`
	Legend     []swatch          `json:"legend"`
	Metrics    []reading         `json:"metrics"`
	Live       map[string]string `json:"live"`
	Warnings   []string          `json:"warnings"`
	Agent      *agent            `json:"agent"`
}

type swatch struct {
	Label string `json:"label"`
	Color string `json:"color"`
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
	h := header{Place: at, Hash: fmt.Sprintf("%016x", hash), AllLines: len(f.Lines)}
	f.Lines = sample(f.Lines, maxLines)
	points, lines := len(f.Points), len(f.Lines)
	if selected != nil {
		h.Agent = inspect(w, *selected, &p.rows)
		if drawer, ok := w.(sim.AgentDrawer); ok && h.Agent != nil {
			drawer.DrawAgent(*selected, f)
		}
	}
	h.OwnPoints, h.OwnLines = max(len(f.Points)-points, 0), max(len(f.Lines)-lines, 0)
	if err := p.read(w, &h); err != nil {
		return nil, err
	}
	return encode(f, &h)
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

func sample(lines []sim.Line, most int) []sim.Line {
	if len(lines) <= most {
		return lines
	}
	for i := range most {
		lines[i] = lines[int64(i)*int64(len(lines))/int64(most)]
	}
	return lines[:most]
}

func encode(f *sim.Frame, h *header) ([]byte, error) {
	if len(f.Cells) != f.Width*f.Height {
		return nil, fmt.Errorf("the model drew %d cells for a raster of %d by %d", len(f.Cells), f.Width, f.Height)
	}
	h.Min, h.Size, h.YUp = numbers(f.Min), numbers(f.Max.Sub(f.Min)), f.YUp
	h.Width, h.Height, h.Points, h.Lines = f.Width, f.Height, len(f.Points), len(f.Lines)
	if f.Background != (sim.Color{}) {
		h.Background = css(f.Background)
	}
	h.Legend = make([]swatch, len(f.Legend))
	for i, s := range f.Legend {
		h.Legend[i] = swatch{s.Label, css(s.Color)}
	}
	cellBytes := 4 * len(f.Cells)
	if runs := countRuns(f.Cells); 8*runs < cellBytes {
		h.Runs, cellBytes = runs, 8*runs
	}
	text, err := json.Marshal(h)
	if err != nil {
		return nil, err
	}
	for (4+len(text))%8 != 0 {
		text = append(text, ' ')
	}
	out := make([]byte, 0, 4+len(text)+32*(len(f.Points)+len(f.Lines))+cellBytes)
	out = append(binary.LittleEndian.AppendUint32(out, uint32(len(text))), text...)
	for i := range f.Points {
		out = appendPoint(out, &f.Points[i], f.Min)
	}
	for _, l := range f.Lines {
		out = appendColor(appendVec(out, l.From.Sub(f.Min)), l.Color)
		out = appendColor(appendVec(out, l.To.Sub(f.Min)), l.Color)
	}
	return appendCells(out, f.Cells, h.Runs > 0), nil
}

func appendPoint(out []byte, p *sim.Point, origin dmath.Vec3) []byte {
	out = appendFloat(appendVec(out, p.Pos.Sub(origin)), p.Radius)
	heading := p.Heading.Unit().Scale(127)
	out = append(out, byte(int8(heading.X)), byte(int8(heading.Y)), byte(int8(heading.Z)), 0)
	return binary.LittleEndian.AppendUint64(appendColor(out, p.Color), math.Float64bits(float64(p.ID)))
}

func countRuns(cells []sim.Color) int {
	runs := min(len(cells), 1)
	for i := 1; i < len(cells); i++ {
		if cells[i] != cells[i-1] {
			runs++
		}
	}
	return runs
}

func appendCells(out []byte, cells []sim.Color, asRuns bool) []byte {
	for len(cells) > 0 {
		n := 1
		if asRuns {
			for n < len(cells) && cells[n] == cells[0] {
				n++
			}
			out = binary.LittleEndian.AppendUint32(out, uint32(n))
		}
		out, cells = appendColor(out, cells[0]), cells[n:]
	}
	return out
}

func appendFloat(out []byte, v float64) []byte {
	return binary.LittleEndian.AppendUint32(out, math.Float32bits(float32(v)))
}

func appendVec(out []byte, v dmath.Vec3) []byte {
	return appendFloat(appendFloat(appendFloat(out, v.X), v.Y), v.Z)
}

func appendColor(out []byte, c sim.Color) []byte { return append(out, c.R, c.G, c.B, c.A) }

func numbers(v dmath.Vec3) [3]Number { return [3]Number{Number(v.X), Number(v.Y), Number(v.Z)} }

func css(c sim.Color) string { return fmt.Sprintf("#%02x%02x%02x%02x", c.R, c.G, c.B, c.A) }
