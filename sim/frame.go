package sim

import "github.com/retick/retick/dmath"

// Frame is a drawing of a world, which every renderer takes: cells, then shapes, lines and points,
// and bold lines over them all.
type Frame struct {
	// Min and Max are the corners of the world, in its own units. They differ in Z only in 3D.
	Min, Max dmath.Vec3
	// YUp draws y upwards, as in physics. Otherwise Min.Y is the top, as in a grid. In 3D, z is up.
	YUp bool
	// Background lies behind everything. The zero value leaves it to the renderer, which picks a dark one.
	Background Color
	// Cells is an optional raster that covers the world, in Height rows of Width, from Min on.
	Width, Height int
	Cells         []Color
	// CellsMin and CellsMax, if set, are the corners of the part of the world that the cells cover,
	// such as a map. In 3D the cells lie on the floor.
	CellsMin, CellsMax dmath.Vec2
	Shapes             []Shape
	Lines              []Line
	Points             []Point
	// BoldLines are a few pixels wide, and show even where they are shorter than a point.
	BoldLines []Line
	// Legend says what the colours mean.
	Legend []Swatch
	// Panels and Terms are words, which the viewer shows beside the picture. An [AgentDrawer] adds them.
	Panels []Panel
	Terms  []Term
}

// Point is an agent or a marker.
type Point struct {
	Pos dmath.Vec3
	// Radius is in the world's units. Renderers keep the smallest points visible.
	Radius float64
	// Heading, unless zero, lets a renderer draw an arrowhead.
	Heading dmath.Vec3
	Color   Color
	// ID is the agent's, or negative for a marker that cannot be selected.
	ID int64
}

// Line is a thin segment.
type Line struct {
	From, To dmath.Vec3
	Color    Color
}

// Shape is an obstacle or, in a faint colour, a zone. It is filled with its colour and has a stronger
// outline. A flat world shows its plan. Points are never hidden behind it.
type Shape struct {
	Kind ShapeKind
	// Pos is the centre.
	Pos dmath.Vec3
	// Size is the full extent along each axis. A cylinder's or sphere's diameter is Size.X. A box or
	// cylinder whose Size.Z is zero reaches from the floor of the world to its top.
	Size  dmath.Vec3
	Color Color
}

// ShapeKind is the form of a [Shape].
type ShapeKind uint8

// The forms. A box lies along the axes, and a cylinder stands upright.
const (
	BoxShape ShapeKind = iota
	CylinderShape
	SphereShape
)

// Swatch is one entry of a legend.
type Swatch struct {
	Label string
	Color Color
}

// Panel is a small table about the selected agent, such as its beliefs. A click on an ID in a column
// named "peer" selects that agent.
type Panel struct {
	Title   string
	Columns []Column
}

// Term explains a column of a [Panel] or of the table "agents". Name a vector without its _x, _y or _z.
type Term struct{ Name, Unit, Help string }

// Reset empties f for another drawing, and keeps its memory.
func (f *Frame) Reset() {
	*f = Frame{
		Cells: f.Cells[:0], Shapes: f.Shapes[:0], Lines: f.Lines[:0], Points: f.Points[:0],
		BoldLines: f.BoldLines[:0], Legend: f.Legend[:0], Panels: f.Panels[:0], Terms: f.Terms[:0],
	}
}

// Raster makes the world width by height units, with a transparent cell on each, and returns the cells.
func (f *Frame) Raster(width, height int) []Color {
	f.Min, f.Max = dmath.Vec3{}, dmath.Vec3{X: float64(width), Y: float64(height)}
	f.Width, f.Height, f.Cells = width, height, f.Cells[:0]
	return zeroed(&f.Cells, width*height)
}

// Color is an sRGB colour with an opacity that is not premultiplied. The zero value is transparent.
type Color struct{ R, G, B, A uint8 }

// RGB returns the opaque colour written as 0xRRGGBB.
func RGB(hex uint32) Color { return Color{uint8(hex >> 16), uint8(hex >> 8), uint8(hex), 255} }

// Mix returns the colour that lies the fraction t of the way from c to d. It clamps t to 0 to 1.
func (c Color) Mix(d Color, t float64) Color {
	if !(t > 0) {
		return c
	}
	w := int(min(t, 1) * 256)
	mix := func(a, b uint8) uint8 { return uint8((int(a)*(256-w) + int(b)*w + 128) >> 8) }
	return Color{mix(c.R, d.R), mix(c.G, d.G), mix(c.B, d.B), mix(c.A, d.A)}
}
