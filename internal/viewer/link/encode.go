package link

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math"

	"github.com/retick/retick/dmath"
	"github.com/retick/retick/internal/core/memory"
	"github.com/retick/retick/sim"
)

const (
	// stride is the bytes of a point, a line or a shape.
	stride = 32
	// maxColors bounds the colours that are looked at for the legend's sake.
	maxColors = 1024
)

// encode writes a frame in the layout that [Painter] describes.
func encode(f *sim.Frame, h *header, maxBytes int64) ([]byte, error) {
	if len(f.Cells) != f.Width*f.Height {
		return nil, fmt.Errorf("the model drew %d cells for a raster of %d by %d", len(f.Cells), f.Width, f.Height)
	}
	h.Min, h.Size, h.YUp = numbers(f.Min), numbers(f.Max.Sub(f.Min)), f.YUp
	h.Width, h.Height, h.Points, h.Lines = f.Width, f.Height, len(f.Points), len(f.Lines)
	h.BoldLines, h.Shapes, h.CellsAt = len(f.BoldLines), len(f.Shapes), [4]Number{0, 0, h.Size[0], h.Size[1]}
	if f.CellsMin != f.CellsMax {
		least, size := f.CellsMin.Vec3().Sub(f.Min), f.CellsMax.Sub(f.CellsMin)
		h.CellsAt = [4]Number{Number(least.X), Number(least.Y), Number(size.X), Number(size.Y)}
	}
	if f.Background != (sim.Color{}) {
		h.Background = css(f.Background)
	}
	h.Legend = legendOf(f)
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
	size := 4 + len(text) + stride*(h.Points+h.Lines+h.BoldLines+h.Shapes) + cellBytes
	if err := memory.Check("the picture", int64(size), maxBytes, "use a smaller world"); err != nil {
		return nil, err
	}
	out := make([]byte, 0, size)
	out = append(binary.LittleEndian.AppendUint32(out, uint32(len(text))), text...)
	for i := range f.Points {
		out = appendPoint(out, &f.Points[i], f.Min)
	}
	for _, lines := range [][]sim.Line{f.Lines, f.BoldLines} {
		for _, l := range lines {
			out = appendColor(appendVec(out, l.From.Sub(f.Min)), l.Color)
			out = appendColor(appendVec(out, l.To.Sub(f.Min)), l.Color)
		}
	}
	for _, s := range f.Shapes {
		out = appendColor(appendVec(appendVec(out, s.Pos.Sub(f.Min)), s.Size), s.Color)
		out = binary.LittleEndian.AppendUint32(out, uint32(s.Kind))
	}
	return appendCells(out, f.Cells, h.Runs > 0), nil
}

// legendOf tells what each colour is used for, so that a link's entry does not look like an agent's.
func legendOf(f *sim.Frame) []swatch {
	forms, last := map[sim.Color]string{}, sim.Color{}
	use := func(c sim.Color, form string) {
		if c.A = 255; c != last && len(forms) < maxColors {
			forms[c], last = form, c
		}
	}
	for i := range f.Shapes {
		use(f.Shapes[i].Color, "area")
	}
	for _, lines := range [][]sim.Line{f.Lines, f.BoldLines} {
		for i := range lines {
			use(lines[i].Color, "line")
		}
	}
	last = sim.Color{}
	for i := 0; i < len(f.Points) && len(forms) > 0; i++ {
		use(f.Points[i].Color, "")
	}
	legend := make([]swatch, len(f.Legend))
	for i, s := range f.Legend {
		if legend[i].Label = s.Label; s.Color != (sim.Color{}) {
			s.Color.A = 255
			legend[i].Color, legend[i].Form = css(s.Color), forms[s.Color]
		}
	}
	return legend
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
