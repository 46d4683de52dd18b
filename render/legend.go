package render

import (
	"image"
	"unicode/utf8"

	"golang.org/x/image/font/basicfont"

	"github.com/retick/retick/dmath"
	"github.com/retick/retick/sim"
)

// The legend's measures, in pixels.
const (
	legendPad     = 4
	legendRow     = 16
	legendSwatch  = 14
	legendGap     = 12
	maxLegendRows = 16
)

// layOutLegend calls place with the top left corner of each entry, wrapping at width.
func layOutLegend(legend []sim.Swatch, width int, place func(s sim.Swatch, x, y int)) {
	x, row := legendPad, 0
	for _, s := range legend {
		size := legendSwatch + utf8.RuneCountInString(s.Label)*basicfont.Face7x13.Advance
		if x > legendPad && x+size > width {
			x, row = legendPad, row+1
		}
		if row == maxLegendRows {
			return
		}
		place(s, x, legendPad+row*legendRow)
		x += size + legendGap
	}
}

func legendHeight(legend []sim.Swatch, width int) (height int) {
	layOutLegend(legend, width, func(_ sim.Swatch, _, y int) { height = y + legendRow + legendPad })
	return height
}

// drawLegend fills the rows of the image from top down.
func (r *Renderer) drawLegend(legend []sim.Swatch, top int) {
	strip := canvas{pix: r.image.Pix[top*r.image.Stride:], width: r.canvas.width, height: r.image.Rect.Dy() - top}
	strip.fill(image.Rect(0, 0, strip.width, strip.height), r.margin())
	ink := pack(r.background.Mix(r.ink(), 0.8))
	layOutLegend(legend, strip.width, func(s sim.Swatch, x, y int) {
		strip.disc(dmath.Vec2{X: float64(x + 6), Y: float64(y + legendRow/2)}, 4.5, over(r.background, s.Color))
		x += legendSwatch
		for _, letter := range s.Label {
			strip.glyph(x, y+1, letter, ink)
			x += basicfont.Face7x13.Advance
		}
	})
}

// glyph draws an ASCII character, or the replacement character for any other.
func (c *canvas) glyph(left, top int, letter rune, ink uint32) {
	face := basicfont.Face7x13
	mask, _ := face.Mask.(*image.Alpha)
	index := face.Ranges[len(face.Ranges)-1].Offset
	if ascii := face.Ranges[0]; letter >= ascii.Low && letter < ascii.High {
		index = int(letter - ascii.Low)
	}
	for y := range face.Height {
		for x := range min(face.Width, c.width-left) {
			if mask.AlphaAt(x, index*face.Height+y).A != 0 {
				c.paint(left+x, top+y, ink, 256)
			}
		}
	}
}
