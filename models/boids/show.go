package boids

import (
	"math"

	"github.com/retick/retick/dmath"
	"github.com/retick/retick/sim"
)

func measure(_ *context, s *state, m *sim.Metrics) {
	var sum dmath.Vec2
	for _, b := range s.Birds {
		sum = sum.Add(b.Velocity)
	}
	m.Count("birds", int64(len(s.Birds)))
	m.Float("polarization", sum.Len()/float64(max(len(s.Birds), 1)))
	m.Count("sightings", s.Sightings)
}

// compass colours a bird by its heading, so that a flock has one colour.
var compass = [...]sim.Swatch{
	{Label: "west", Color: sim.RGB(0x5aa9ff)},
	{Label: "south", Color: sim.RGB(0xff7ab8)},
	{Label: "east", Color: sim.RGB(0xffc857)},
	{Label: "north", Color: sim.RGB(0x5fe0a8)},
}

func draw(c *context, s *state, f *sim.Frame) {
	half := c.Params.Size / 2
	f.Min, f.Max, f.YUp = dmath.Vec3{X: -half, Y: -half}, dmath.Vec3{X: half, Y: half}, true
	f.Legend = append(f.Legend, compass[:]...)
	for i, b := range s.Birds {
		quarters, rest := math.Modf((dmath.Atan2(b.Velocity.Y, b.Velocity.X) + math.Pi) / (math.Pi / 2))
		color := compass[int(quarters)%4].Color.Mix(compass[int(quarters+1)%4].Color, rest)
		f.Points = append(f.Points, sim.Point{Pos: b.Position.Vec3(), Heading: b.Velocity.Vec3(), Radius: 0.9, Color: color, ID: int64(i)})
	}
}

func drawNeighbors(_ *context, s *state, id int64, f *sim.Frame) {
	if id < 0 || id >= int64(len(s.Birds)) {
		return
	}
	from := s.Birds[id].Position
	for _, other := range s.bins.Near(int(id)) {
		f.Lines = append(f.Lines, sim.Line{From: from.Vec3(), To: from.Add(other.Offset).Vec3(), Color: sim.Color{R: 255, G: 255, B: 255, A: 110}})
	}
}
