package report

import (
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// sketch is a panel of plain shapes, none of which leads anywhere.
type sketch struct {
	title, xLabel, yLabel string
	logX                  bool
	// columns and rows name the places 0, 1, ... of an axis that is not numeric.
	columns, rows []string
	shapes        []shape
	entries       []entry
}

type shape struct {
	kind   shapeKind
	ink    color.NRGBA
	size   vg.Length
	points []plotter.XY
}

type shapeKind int

const (
	lineShape shapeKind = iota
	areaShape
	dotsShape
)

func faint(ink color.NRGBA, alpha uint8) color.NRGBA {
	ink.A = alpha
	return ink
}

// add leaves out the points that no axis can hold.
func (s *sketch) add(kind shapeKind, ink color.NRGBA, size vg.Length, points ...plotter.XY) {
	points = slices.DeleteFunc(points, func(p plotter.XY) bool {
		return !(math.Abs(p.X) < 1/tiny && math.Abs(p.Y) < 1/tiny) || s.logX && p.X <= tiny
	})
	if len(points) > 0 {
		s.shapes = append(s.shapes, shape{kind, ink, size, points})
	}
}

func (s *sketch) box(ink color.NRGBA, left, right, bottom, top float64) {
	s.add(areaShape, ink, 0, plotter.XY{X: left, Y: bottom}, plotter.XY{X: right, Y: bottom}, plotter.XY{X: right, Y: top}, plotter.XY{X: left, Y: top})
}

func (s *sketch) isEmpty() bool   { return len(s.shapes) == 0 }
func (s *sketch) legend() []entry { return s.entries }

func (s *sketch) plot(bool) (*plot.Plot, *plotted) {
	p := newPlot(s.xLabel, s.yLabel, s)
	p.Title.Text, p.Title.Padding = printable(s.title), 4
	sans(&p.Title.TextStyle, 11)
	for _, shape := range s.shapes {
		for _, at := range shape.points {
			p.X.Min, p.X.Max, p.Y.Min, p.Y.Max = min(p.X.Min, at.X), max(p.X.Max, at.X), min(p.Y.Min, at.Y), max(p.Y.Max, at.Y)
		}
	}
	scaleAxis(&p.X, s.logX)
	scaleAxis(&p.Y, false)
	nameAxis(&p.X, s.columns, 9, 20)
	nameAxis(&p.Y, s.rows, math.MaxInt, 28)
	return p, new(plotted)
}

// Plot implements [plot.Plotter].
func (s *sketch) Plot(canvas draw.Canvas, p *plot.Plot) {
	toX, toY := p.Transforms(&canvas)
	for _, shape := range s.shapes {
		points := make([]vg.Point, len(shape.points))
		for i, at := range shape.points {
			points[i] = vg.Point{X: toX(at.X), Y: toY(at.Y)}
		}
		switch {
		case shape.kind == areaShape:
			canvas.FillPolygon(shape.ink, points)
		case shape.kind == lineShape && len(points) > 1:
			canvas.StrokeLines(draw.LineStyle{Color: shape.ink, Width: shape.size}, points)
		default:
			for _, at := range points {
				canvas.DrawGlyph(draw.GlyphStyle{Color: shape.ink, Radius: max(shape.size, 1.5), Shape: draw.CircleGlyph{}}, at)
			}
		}
	}
}

// quantile returns the value that has a share q of the sorted values below it.
func quantile(sorted []float64, q float64) float64 {
	at := q * float64(len(sorted)-1)
	low := int(at)
	if low == len(sorted)-1 {
		return sorted[low]
	}
	return sorted[low] + float64((at-float64(low))*(sorted[low+1]-sorted[low]))
}
