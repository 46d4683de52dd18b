package swarm

import (
	"cmp"
	"math"

	"github.com/retick/retick/dmath"
	"github.com/retick/retick/internal/kit/channel"
	"github.com/retick/retick/internal/kit/obstacles"
	"github.com/retick/retick/sim"
)

var (
	workingColor   = sim.RGB(0x7fd4ff)
	faultyColor    = sim.RGB(0x8a8f98)
	lowValueColor  = sim.RGB(0x4f8bff)
	highValueColor = sim.RGB(0xffa94d)
	wallColor      = sim.Color{R: 0x6b, G: 0x76, B: 0x88, A: 0xa0}
	jamColor       = sim.Color{R: 0xff, G: 0x5d, B: 0x5d, A: 0x18}
	lostColor      = sim.Color{R: 0xff, G: 0x5d, B: 0x5d, A: 0x90}
)

// fates gives the words and the colour of each thing that can become of an offer.
var fates = [channel.Fates]sim.Swatch{
	channel.Delivered:    {Label: "delivered", Color: sim.Color{R: 0x4c, G: 0xc9, B: 0xb0, A: 0x48}},
	channel.Lost:         {Label: "lost", Color: lostColor},
	channel.Bandwidth:    {Label: "over the bandwidth", Color: sim.Color{R: 0xf7, G: 0x83, B: 0xac, A: 0x90}},
	channel.Blocked:      {Label: "blocked", Color: sim.Color{R: 0xb5, G: 0x83, B: 0x5a, A: 0x58}},
	channel.Access:       {Label: "no access", Color: sim.Color{R: 0x4f, G: 0x8b, B: 0xff, A: 0x78}},
	channel.Deaf:         {Label: "deaf", Color: sim.Color{R: 0xc0, G: 0x4c, B: 0xf0, A: 0x80}},
	channel.Weak:         {Label: "weak", Color: sim.Color{R: 0x7d, G: 0x8f, B: 0x3c, A: 0x50}},
	channel.Interference: {Label: "drowned out", Color: sim.Color{R: 0xff, G: 0x8c, B: 0x2b, A: 0x70}},
}

// Past these, links would only be a fog, and would cost more than the step.
const (
	mostLinks        = 30_000
	mostLinkedAgents = 20_000
)

// draw adds the world to a frame. A controller's colours come from colorOf, which may be nil, and its legend explains them.
func (e *engine) draw(f *sim.Frame, colorOf func(id int) sim.Color, legend []sim.Swatch) {
	half := e.extent()
	corner := flatten(dmath.Vec3{X: half, Y: half, Z: half}, e.p.Dims)
	f.Min, f.Max, f.YUp = dmath.Vec3{}.Sub(corner), corner, true
	least := e.leastRadius(half)
	for i, x := range e.Position {
		k := e.kind(i)
		point := sim.Point{Pos: x, Radius: max(k.radius, least), Heading: e.Velocity[i], Color: k.color, ID: int64(i)}
		switch {
		case e.Faulty[i]:
			point.Color, point.Heading = faultyColor, dmath.Vec3{}
		case colorOf != nil:
			point.Color = cmp.Or(colorOf(i), k.color)
		case k.controller == "consensus":
			point.Color = lowValueColor.Mix(highValueColor, e.Value[i])
		}
		f.Points = append(f.Points, point)
	}
	for _, k := range e.kinds {
		if k.controller != "consensus" {
			f.Legend = append(f.Legend, sim.Swatch{Label: cmp.Or(k.name, "working"), Color: k.color})
		}
	}
	if e.uses("consensus") {
		f.Legend = append(f.Legend, sim.Swatch{Label: "value 0", Color: lowValueColor}, sim.Swatch{Label: "value 1", Color: highValueColor})
	}
	f.Legend = append(append(f.Legend, legend...), sim.Swatch{Label: "faulty", Color: faultyColor})
	if e.walls != nil {
		e.drawWalls(f)
	}
	if e.radio != nil && e.p.shared() {
		e.drawJammers(f)
	}
	if e.radio != nil && e.n <= mostLinkedAgents {
		e.drawLinks(f)
	}
}

func opaque(c sim.Color) sim.Color {
	c.A = 255
	return c
}

// extent is the half-width of the picture. An open world's is a power of two, so that it seldom changes.
func (e *engine) extent() float64 {
	if e.p.Boundary != "open" {
		return e.p.Bound
	}
	most := 1.0
	if e.walls != nil {
		most = max(most, e.walls.Extent())
	}
	for _, x := range e.Position {
		most = max(most, math.Abs(x.X), math.Abs(x.Y), math.Abs(x.Z))
	}
	_, exponent := math.Frexp(min(most, 1e30))
	return math.Ldexp(1, exponent)
}

// leastRadius keeps agents visible in a picture of that half-width.
func (e *engine) leastRadius(half float64) float64 { return half / max(40, 3*math.Sqrt(float64(e.n))) }

// drawLinks draws this step's offers, each from the middle of its pair to its receiver, unless there are too many.
func (e *engine) drawLinks(f *sim.Frame) {
	edges, err := e.radio.Edges(mostLinks)
	if err != nil {
		return
	}
	for _, edge := range edges {
		to := e.Position[edge.Receiver]
		from := to.Add(e.box.Offset(to, e.Position[edge.Sender]).Scale(0.5))
		f.Lines = append(f.Lines, sim.Line{From: from, To: to, Color: fates[edge.Fate].Color})
	}
	for fate, swatch := range fates {
		if e.canBe(channel.Fate(fate)) {
			f.Legend = append(f.Legend, sim.Swatch{Label: swatch.Label, Color: opaque(swatch.Color)})
		}
	}
}

// canBe reports whether the keys allow a fate, so that the legend does not change with every step.
func (e *engine) canBe(fate channel.Fate) bool {
	switch fate {
	case channel.Delivered:
		return true
	case channel.Lost:
		return !e.p.shared() || e.p.CommLossProb > 0
	case channel.Bandwidth:
		return e.link(e.messageSize).Capped
	case channel.Blocked:
		return e.walls != nil
	case channel.Access:
		return e.p.shared() && e.p.CommMAC == "csma"
	default:
		return e.p.shared()
	}
}

// mostJammers is how many jammers' reaches are drawn.
const mostJammers = 256

func (e *engine) drawJammers(f *sim.Frame) {
	drawn, felt := 0, e.channel().InterferenceRange
	for i, place := range e.kindOf {
		if k := &e.kinds[place]; k.jams && !e.Faulty[i] && drawn < mostJammers {
			across := 2 * min(e.jamReach(k), felt)
			f.Shapes = append(f.Shapes, sim.Shape{Kind: sim.SphereShape, Pos: e.Position[i], Size: dmath.Vec3{X: across, Y: across, Z: across}, Color: jamColor})
			drawn++
		}
	}
	if drawn > 0 {
		f.Legend = append(f.Legend, sim.Swatch{Label: "jammer's reach", Color: sim.Color{R: jamColor.R, G: jamColor.G, B: jamColor.B, A: 0x60}})
	}
}

// A map is drawn as cells in a plane, or where it has more boxes than mostMapBoxes. Its picture is at most widestPlan cells a side.
const (
	mostMapBoxes = 20_000
	widestPlan   = 1024
)

var shapeKinds = [...]sim.ShapeKind{obstacles.Box: sim.BoxShape, obstacles.Cylinder: sim.CylinderShape, obstacles.Sphere: sim.SphereShape}

func (e *engine) drawWalls(f *sim.Frame) {
	f.Legend = append(f.Legend, sim.Swatch{Label: "obstacle", Color: opaque(wallColor)})
	shapes := e.walls.Shapes()
	if e.p.Obstacles.Pixels != nil && (e.p.Dims == 2 || len(shapes) > mostMapBoxes) {
		e.drawMap(f)
		return
	}
	for i := range shapes {
		size := shapes[i].Half.Scale(2)
		if math.IsInf(size.Z, 1) {
			size.Z = 0
		}
		f.Shapes = append(f.Shapes, sim.Shape{Kind: shapeKinds[shapes[i].Form], Pos: shapes[i].Center, Size: size, Color: wallColor})
	}
}

func (e *engine) drawMap(f *sim.Frame) {
	w, picture := e.walls, &e.p.Obstacles
	each := (max(picture.Width, picture.Height) + widestPlan - 1) / widestPlan // pixels along a cell's side
	f.Width, f.Height = (picture.Width+each-1)/each, (picture.Height+each-1)/each
	if w.plan == nil {
		w.plan = make([]sim.Color, f.Width*f.Height)
		for i, pixel := range picture.Pixels {
			if x, y := i%picture.Width, picture.Height-1-i/picture.Width; isDark(pixel) {
				w.plan[y/each*f.Width+x/each] = opaque(wallColor)
			}
		}
	}
	scale := e.p.ObstacleScale
	f.Cells = append(f.Cells[:0], w.plan...)
	f.CellsMin = dmath.Vec2{X: float64(picture.Width), Y: float64(picture.Height)}.Scale(-scale / 2)
	f.CellsMax = f.CellsMin.Add(dmath.Vec2{X: float64(f.Width * each), Y: float64(f.Height * each)}.Scale(scale))
}
