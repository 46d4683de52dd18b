package render

import (
	"math"
	"slices"
	"strconv"
	"unicode"
	"unicode/utf8"

	"github.com/retick/retick/sim"
)

const (
	resetColors = "\x1b[0m"
	// shades run from the background to the greatest contrast with it.
	shades = " .,:;-=+*#"
	// marks stand for points: the first for any colour outside the legend, the rest for its entries.
	marks = "o@XOV&%SZ$"
)

// ANSI draws f for a true-colour terminal, two pixels to a character, within that many columns and
// rows. Each line ends in a newline, with the colours reset. A legend takes one more line.
func (r *Renderer) ANSI(f *sim.Frame, columns, rows int) []byte {
	r.drawForTerminal(f, columns, rows)
	out := r.text[:0]
	for y := 0; y < r.canvas.height; y += 2 {
		var front, back uint32 // zero is no colour, since all are opaque
		for x := range r.canvas.width {
			upper, lower := r.canvas.at(x, y), r.canvas.at(x, y+1)
			if lower != back {
				out, back = appendColor(out, "48", lower), lower
			}
			if upper == lower {
				out = append(out, ' ')
				continue
			}
			if upper != front {
				out, front = appendColor(out, "38", upper), upper
			}
			out = append(out, "▀"...)
		}
		out = append(out, resetColors+"\n"...)
	}
	r.text = r.appendLegend(out, f.Legend, columns, func(out []byte, s sim.Swatch) []byte {
		return append(appendColor(out, "38", pack(over(r.background, s.Color))), "█"+resetColors...)
	})
	return r.text
}

// Text is like ANSI, in plain ASCII: cells and lines are shades, and points are letters and signs.
func (r *Renderer) Text(f *sim.Frame, columns, rows int) []byte {
	ground := *f
	ground.Min, ground.Max = bounds(f)
	ground.Points = nil
	r.drawForTerminal(&ground, columns, rows)
	width, height := r.canvas.width, r.canvas.height
	out := r.text[:0]
	for y := 0; y < height; y += 2 {
		for x := range width {
			out = append(out, r.shade(unpack(blend(r.canvas.at(x, y), r.canvas.at(x, y+1), 128))))
		}
		out = append(out, '\n')
	}
	var used [len(marks)]bool
	for i := range f.Points {
		p := r.view.project(f.Points[i].Pos)
		if p.X >= 0 && p.X <= float64(width) && p.Y >= 0 && p.Y <= float64(height) && f.Points[i].Color.A != 0 {
			mark := markOf(f.Legend, f.Points[i].Color)
			out[min(int(p.Y), height-1)/2*(width+1)+min(int(p.X), width-1)], used[mark] = marks[mark], true
		}
	}
	r.text = r.appendLegend(out, f.Legend, columns, func(out []byte, s sim.Swatch) []byte {
		if mark := markOf(f.Legend, s.Color); used[mark] {
			return append(out, marks[mark])
		}
		return append(out, r.shade(over(r.background, s.Color)))
	})
	return r.text
}

func (r *Renderer) drawForTerminal(f *sim.Frame, columns, rows int) {
	rows = max(1, min(rows, MaxSize/2))
	width, height := Fit(f, columns, 2*rows)
	r.draw(f, width, height+height%2, 0)
}

func markOf(legend []sim.Swatch, color sim.Color) int {
	return 1 + slices.IndexFunc(legend[:min(len(legend), len(marks)-1)], func(s sim.Swatch) bool { return s.Color == color })
}

func (r *Renderer) shade(c sim.Color) byte {
	distance := func(a, b uint8) int { return max(int(a)-int(b), int(b)-int(a)) }
	ground := r.background
	contrast := distance(c.R, ground.R) + 2*distance(c.G, ground.G) + distance(c.B, ground.B)
	// Margins and dim ground are blank. The root keeps a few cells visible where many share a character.
	return shades[min(int(math.Sqrt(float64(max(contrast-56, 0))/10)), len(shades)-1)]
}

// appendLegend adds a line with the entries that fit. Labels lose any character that could steer a terminal.
func (r *Renderer) appendLegend(out []byte, legend []sim.Swatch, columns int, sample func([]byte, sim.Swatch) []byte) []byte {
	if !r.Legend || len(legend) == 0 {
		return out
	}
	for i, s := range legend {
		if i > 0 {
			columns -= 2
		}
		if columns -= 2 + utf8.RuneCountInString(s.Label); columns < 0 {
			break
		}
		if i > 0 {
			out = append(out, "  "...)
		}
		out = append(sample(out, s), ' ')
		for _, letter := range s.Label {
			if !unicode.IsPrint(letter) {
				letter = '?'
			}
			out = utf8.AppendRune(out, letter)
		}
	}
	return append(out, '\n')
}

func appendColor(out []byte, layer string, color uint32) []byte {
	out = append(append(append(out, "\x1b["...), layer...), ";2"...)
	for shift := 0; shift < 24; shift += 8 {
		out = strconv.AppendUint(append(out, ';'), uint64(color>>shift&0xff), 10)
	}
	return append(out, 'm')
}
