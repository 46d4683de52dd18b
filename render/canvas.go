package render

import (
	"encoding/binary"
	"image"
	"math"

	"github.com/retick/retick/dmath"
	"github.com/retick/retick/sim"
)

// canvas is rows of opaque RGBA pixels. It draws anti-aliased shapes, given in pixels.
type canvas struct {
	pix           []byte
	width, height int
	sharp         bool // discs and darts cover a pixel wholly or not at all
}

const opaque = 0xff << 24

func pack(c sim.Color) uint32 { return uint32(c.R) | uint32(c.G)<<8 | uint32(c.B)<<16 | opaque }

func unpack(p uint32) sim.Color {
	return sim.Color{R: uint8(p), G: uint8(p >> 8), B: uint8(p >> 16), A: 255}
}

// opacity returns a colour's alpha from 0 to 256.
func opacity(c sim.Color) uint32 { return uint32(c.A) + uint32(c.A>>7) }

// blend mixes two packed colours, with top's weight from 0 to 256. Red and blue share one product.
func blend(under, top, weight uint32) uint32 {
	redBlue := (under&0xff00ff*(256-weight) + top&0xff00ff*weight + 0x800080) >> 8 & 0xff00ff
	green := (under&0xff00*(256-weight) + top&0xff00*weight + 0x8000) >> 8 & 0xff00
	return redBlue | green | opaque
}

func over(under, top sim.Color) sim.Color { return unpack(blend(pack(under), pack(top), opacity(top))) }

func (c *canvas) at(x, y int) uint32 { return binary.LittleEndian.Uint32(c.pix[4*(y*c.width+x):]) }

func (c *canvas) row(y, x0, x1 int) []byte { return c.pix[4*(y*c.width+x0) : 4*(y*c.width+x1)] }

func (c *canvas) paint(x, y int, color, weight uint32) {
	p := c.pix[4*(y*c.width+x):]
	binary.LittleEndian.PutUint32(p, blend(binary.LittleEndian.Uint32(p), color, weight))
}

func (c *canvas) fill(area image.Rectangle, color sim.Color) {
	first := c.row(area.Min.Y, area.Min.X, area.Max.X)
	for i := 0; i < len(first); i += 4 {
		binary.LittleEndian.PutUint32(first[i:], pack(color))
	}
	for y := area.Min.Y + 1; y < area.Max.Y; y++ {
		copy(c.row(y, area.Min.X, area.Max.X), first)
	}
}

// around returns the pixels whose centres lie within reach of p along both axes.
func (c *canvas) around(p dmath.Vec2, reach float64) (x0, y0, x1, y1 int) {
	if !(p.X > -reach && p.X < float64(c.width)+reach && p.Y > -reach && p.Y < float64(c.height)+reach) {
		return 0, 0, 0, 0
	}
	return max(int(p.X-reach+0.5), 0), max(int(p.Y-reach+0.5), 0),
		min(int(p.X+reach+0.5), c.width), min(int(p.Y+reach+0.5), c.height)
}

func (c *canvas) disc(centre dmath.Vec2, radius float64, color sim.Color) {
	top, alpha, edge := pack(color), float64(opacity(color)), radius+0.5
	x0, y0, x1, y1 := c.around(centre, edge)
	for y := y0; y < y1; y++ {
		for x := x0; x < x1; x++ {
			d := dmath.Vec2{X: float64(x) + 0.5, Y: float64(y) + 0.5}.Sub(centre)
			c.cover(x, y, top, alpha, edge-d.Len())
		}
	}
}

// cover paints the share of a pixel that a shape covers, which is clamped to 0 to 1.
func (c *canvas) cover(x, y int, color uint32, alpha, share float64) {
	if c.sharp {
		share = math.Floor(share + 0.5)
	}
	if share > 0 {
		c.paint(x, y, color, uint32(alpha*min(share, 1)))
	}
}

// dart draws an arrowhead that points along a unit vector. In radii from the centre, its tip is at
// (1.5, 0), its barbs at (-1, ±1) and its notch at (-0.5, 0).
func (c *canvas) dart(centre, ahead dmath.Vec2, radius float64, color sim.Color) {
	top, alpha := pack(color), float64(opacity(color))
	aside := dmath.Vec2{X: -ahead.Y, Y: ahead.X}
	flank, tail := dmath.Vec2{X: -1, Y: -2.5}.Unit(), dmath.Vec2{X: 1, Y: 0.5}.Unit()
	flankOffset, tailOffset := dmath.Mul(flank.X, -1.5*radius)+0.5, dmath.Mul(tail.X, 0.5*radius)+0.5
	x0, y0, x1, y1 := c.around(centre, dmath.Mul(1.5, radius)+1)
	for y := y0; y < y1; y++ {
		for x := x0; x < x1; x++ {
			d := dmath.Vec2{X: float64(x) + 0.5, Y: float64(y) + 0.5}.Sub(centre)
			local := dmath.Vec2{X: d.Dot(ahead), Y: math.Abs(d.Dot(aside))}
			c.cover(x, y, top, alpha, min(local.Dot(flank)+flankOffset, local.Dot(tail)+tailOffset))
		}
	}
}

// line draws a segment one pixel wide, by Wu's method.
func (c *canvas) line(from, to dmath.Vec2, color sim.Color) {
	length, breadth := c.width, c.height
	steep := math.Abs(to.Y-from.Y) > math.Abs(to.X-from.X)
	if steep {
		from, to = dmath.Vec2{X: from.Y, Y: from.X}, dmath.Vec2{X: to.Y, Y: to.X}
		length, breadth = breadth, length
	}
	if to.X < from.X {
		from, to = to, from
	}
	slope := (to.Y - from.Y) / (to.X - from.X)
	start, end := max(from.X, 0), min(to.X, float64(length))
	if !(start < end) {
		return
	}
	first, last := int(start), int(math.Ceil(end))-1
	across := from.Y + dmath.Mul(slope, float64(first)+0.5-from.X) - 0.5
	if !(math.Abs(across) < 4*MaxSize) {
		return
	}
	top, alpha := pack(color), float64(opacity(color))
	at, step := int64(across*0x1p32), int64(slope*0x1p32)
	for along := first; along <= last; along, at = along+1, at+step {
		weight := opacity(color)
		if along == first || along == last {
			weight = uint32(alpha * (min(end, float64(along+1)) - max(start, float64(along))))
		}
		lower := uint32(at) >> 24 * weight >> 8
		for i, share := range [2]uint32{weight - lower, lower} {
			switch side := int(at>>32) + i; {
			case uint(side) >= uint(breadth):
			case steep:
				c.paint(side, along, top, share)
			default:
				c.paint(along, side, top, share)
			}
		}
	}
}

// bar draws a segment with round ends, radius pixels to each side.
func (c *canvas) bar(from, to dmath.Vec2, radius float64, color sim.Color) {
	span, edge := to.Sub(from), radius+0.5
	if !(from.Len() < maxRadius && to.Len() < maxRadius) {
		return
	}
	top, alpha, squared := pack(color), float64(opacity(color)), max(span.Dot(span), 1e-9)
	for y := max(int(min(from.Y, to.Y)-edge), 0); y < min(int(max(from.Y, to.Y)+edge)+1, c.height); y++ {
		// Only the part of the segment that is within reach of this row can cover any of it.
		left, right := from.X, to.X
		if math.Abs(span.Y) > 1 {
			across := func(y float64) float64 { return from.X + dmath.Mul(span.X, max(0, min((y-from.Y)/span.Y, 1))) }
			left, right = across(float64(y)-edge), across(float64(y)+1+edge)
		}
		for x := max(int(min(left, right)-edge), 0); x < min(int(max(left, right)+edge)+1, c.width); x++ {
			d := dmath.Vec2{X: float64(x) + 0.5, Y: float64(y) + 0.5}.Sub(from)
			c.cover(x, y, top, alpha, edge-d.Sub(span.Scale(max(0, min(d.Dot(span)/squared, 1)))).Len())
		}
	}
}

// polygon fills the pixels whose centres lie in a convex polygon, so that two which share an edge never overlap.
func (c *canvas) polygon(corners []dmath.Vec2, color sim.Color) {
	index := func(v float64, most int) int { return max(0, min(dmath.Int(math.Ceil(v-0.5)), most)) }
	low, high := math.Inf(1), math.Inf(-1)
	for _, p := range corners {
		low, high = min(low, p.Y), max(high, p.Y)
	}
	for y := index(low, c.height); y < index(high, c.height); y++ {
		row, left, right := float64(y)+0.5, float64(c.width), 0.0
		a := corners[len(corners)-1]
		for _, b := range corners {
			if (a.Y <= row) != (b.Y <= row) {
				x := a.X + dmath.Mul(b.X-a.X, (row-a.Y)/(b.Y-a.Y))
				left, right = min(left, x), max(right, x)
			}
			a = b
		}
		for x, end := index(left, c.width), index(right, c.width); x < end; x++ {
			c.paint(x, y, pack(color), opacity(color))
		}
	}
}
