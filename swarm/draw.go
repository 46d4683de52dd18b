package swarm

import (
	"math"

	"github.com/retick/retick/dmath"
	"github.com/retick/retick/sim"
)

var (
	workingColor   = sim.RGB(0x7fd4ff)
	faultyColor    = sim.RGB(0x8a8f98)
	beliefColor    = sim.RGB(0xffd166)
	deliveredColor = sim.Color{R: 0x4c, G: 0xc9, B: 0xb0, A: 0x48}
	lostColor      = sim.Color{R: 0xff, G: 0x5d, B: 0x5d, A: 0x90}
	lowValueColor  = sim.RGB(0x4f8bff)
	highValueColor = sim.RGB(0xffa94d)
)

// Past these, links would only be a fog, and would cost more than the step.
const (
	mostLinks        = 30_000
	mostLinkedAgents = 20_000
)

func (e *engine) draw(f *sim.Frame) {
	half := e.extent()
	corner := flatten(dmath.Vec3{X: half, Y: half, Z: half}, e.p.Dims)
	f.Min, f.Max, f.YUp = dmath.Vec3{}.Sub(corner), corner, true
	radius := e.pointRadius(half)
	for i, x := range e.Position {
		point := sim.Point{Pos: x, Radius: radius, Heading: e.Velocity[i], Color: workingColor, ID: int64(i)}
		if e.Faulty[i] {
			point.Color, point.Heading = faultyColor, dmath.Vec3{}
		} else if e.p.Controller == "consensus" {
			point.Color = lowValueColor.Mix(highValueColor, e.Value[i])
		}
		f.Points = append(f.Points, point)
	}
	if e.p.Controller == "consensus" {
		f.Legend = append(f.Legend, sim.Swatch{Label: "value 0", Color: lowValueColor}, sim.Swatch{Label: "value 1", Color: highValueColor})
	} else {
		f.Legend = append(f.Legend, sim.Swatch{Label: "working", Color: workingColor})
	}
	f.Legend = append(f.Legend, sim.Swatch{Label: "faulty", Color: faultyColor})
	if e.radio != nil && e.n <= mostLinkedAgents && e.drawLinks(f) {
		f.Legend = append(f.Legend, sim.Swatch{Label: "delivered", Color: opaque(deliveredColor)}, sim.Swatch{Label: "lost", Color: opaque(lostColor)})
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
	for _, x := range e.Position {
		most = max(most, math.Abs(x.X), math.Abs(x.Y), math.Abs(x.Z))
	}
	_, exponent := math.Frexp(min(most, 1e30))
	return math.Ldexp(1, exponent)
}

func (e *engine) pointRadius(half float64) float64 {
	return max(e.p.CollisionRadius, half/max(40, 3*math.Sqrt(float64(e.n))))
}

// drawLinks draws this step's attempts, each from the middle of its pair to its receiver.
// It draws none, and reports false, if there are too many.
func (e *engine) drawLinks(f *sim.Frame) bool {
	edges, err := e.radio.Edges(mostLinks)
	if err != nil {
		return false
	}
	for _, edge := range edges {
		to := e.Position[edge.Receiver]
		line := sim.Line{From: to.Add(e.box.Offset(to, e.Position[edge.Sender]).Scale(0.5)), To: to, Color: lostColor}
		if edge.Carried {
			line.Color = deliveredColor
		}
		f.Lines = append(f.Lines, line)
	}
	return true
}

// drawBeliefs marks where an agent believes its peers to be, with a line from there to where they are.
func (e *engine) drawBeliefs(id int64, f *sim.Frame) {
	if id < 0 || id >= int64(e.n) || !e.look() {
		return
	}
	here, radius := e.Position[id], e.pointRadius(e.extent())
	for _, peer := range e.peers(nil, int(id), e.p.Predictor == "const_vel") {
		believed := here.Add(peer.Offset)
		truth := believed.Add(e.box.Offset(peer.Position, e.Position[peer.ID]))
		f.Lines = append(f.Lines,
			sim.Line{From: here, To: believed, Color: beliefColor.Mix(sim.Color{R: beliefColor.R, G: beliefColor.G, B: beliefColor.B}, 0.55)},
			sim.Line{From: believed, To: truth, Color: sim.RGB(0xffffff)})
		f.Points = append(f.Points, sim.Point{Pos: believed, Radius: radius, Heading: peer.Velocity, Color: beliefColor, ID: -1})
	}
	f.Legend = append(f.Legend, sim.Swatch{Label: "believed position", Color: beliefColor}, sim.Swatch{Label: "error to the truth", Color: sim.RGB(0xffffff)})
}
