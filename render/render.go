// Package render turns a [sim.Frame] into pixels: an image, a PNG, an animated GIF or text for a terminal.
//
// A frame gives the same pixels on every CPU. Any frame is safe to draw: what is not finite, or
// lies outside the picture, is left out. The package knows no model, and opens no file.
package render

import (
	"image"
	"image/png"
	"io"
	"slices"

	"github.com/retick/retick/dmath"
	"github.com/retick/retick/sim"
)

// MaxSize bounds a picture's width and height in pixels. Sizes are clamped to between 1 and MaxSize.
const MaxSize = 8192

var (
	defaultBackground = sim.RGB(0x10141c)
	white             = sim.RGB(0xffffff)
	black             = sim.RGB(0x000000)
)

// Renderer draws frames, and allocates nothing once it has drawn the largest. What a method returns
// holds until the next call. The zero value is ready, and serves one goroutine at a time.
type Renderer struct {
	// Legend adds the frame's legend, if it has one, below the picture, which makes the result taller.
	Legend bool
	// Sharp gives points hard edges. The picture then has few colours, and compresses far better.
	Sharp bool

	image      image.RGBA
	canvas     canvas
	view       View
	background sim.Color
	sums       [][3]uint64 // of each column of cells, over the rows under one row of pixels
	order      []int32     // of the shapes or the points, from far to near
	corners    []dmath.Vec2
	depths     []uint8
	text       []byte
}

// Image draws f as large as fits in width by height pixels, centred. Every pixel is opaque.
// [Fit] gives a size without margins, and [NewView] the map between pixels and the world.
func (r *Renderer) Image(f *sim.Frame, width, height int) *image.RGBA {
	width, height = clampSize(width), clampSize(height)
	strip := 0
	if r.Legend {
		strip = legendHeight(f.Legend, width)
	}
	r.draw(f, width, height, strip)
	if strip > 0 {
		r.drawLegend(f.Legend, height)
	}
	return &r.image
}

// PNG writes what Image draws.
func (r *Renderer) PNG(w io.Writer, f *sim.Frame, width, height int) error {
	return png.Encode(w, r.Image(f, width, height))
}

// draw paints the picture, and leaves room for spare rows below it.
func (r *Renderer) draw(f *sim.Frame, width, height, spare int) {
	pix := resize(r.image.Pix, 4*width*(height+spare))
	r.image = image.RGBA{Pix: pix, Stride: 4 * width, Rect: image.Rect(0, 0, width, height+spare)}
	r.canvas = canvas{pix: pix, width: width, height: height, sharp: r.Sharp}
	r.view = NewView(f, width, height)
	r.background = over(defaultBackground, f.Background)

	r.drawGround(f)
	if r.view.solid {
		r.drawBox(false)
	}
	r.drawShapes(f.Shapes)
	for i := range f.Lines {
		l := &f.Lines[i]
		r.canvas.line(r.view.project(l.From), r.view.project(l.To), l.Color)
	}
	r.drawPoints(f.Points)
	for _, l := range f.BoldLines {
		r.canvas.bar(r.view.project(l.From), r.view.project(l.To), r.leastRadius(), l.Color)
	}
	if r.view.solid {
		r.drawBox(true)
	}
}

// drawGround paints the margins, the background and the cells.
func (r *Renderer) drawGround(f *sim.Frame) {
	whole := image.Rect(0, 0, r.canvas.width, r.canvas.height)
	hasCells := f.Width > 0 && f.Height > 0 && len(f.Cells)/f.Width >= f.Height
	if r.view.solid {
		r.canvas.fill(whole, r.background)
		if hasCells {
			r.drawMap(f)
		}
		return
	}
	if r.view.area != whole {
		r.canvas.fill(whole, r.margin())
	}
	if hasCells && f.CellsMin == f.CellsMax {
		r.drawCells(f)
		return
	}
	r.canvas.fill(r.view.area, r.background)
	if hasCells {
		r.drawMap(f)
	}
}

func (r *Renderer) margin() sim.Color { return r.background.Mix(r.ink(), 0.06) }

// ink is a colour that stands out from the background.
func (r *Renderer) ink() sim.Color {
	if luma(r.background) > 128 {
		return black
	}
	return white
}

func luma(c sim.Color) int { return (77*int(c.R) + 150*int(c.G) + 29*int(c.B)) >> 8 }

func clampSize(n int) int { return max(1, min(n, MaxSize)) }

func resize[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }
