package testkit

import (
	"math"

	"github.com/retick/retick/dmath"
	"github.com/retick/retick/rng"
	"github.com/retick/retick/sim"
)

func color(r *rng.Stream) sim.Color {
	c := sim.RGB(uint32(r.Uint64()))
	c.A = [...]uint8{255, 255, 128, 0}[r.IntN(4)]
	return c
}

func fill(f *sim.Frame, r *rng.Stream, shapes int, number func() float64) {
	vec := func() dmath.Vec3 { return dmath.Vec3{X: number(), Y: number(), Z: number()} }
	for i := range f.Cells {
		f.Cells[i] = color(r)
	}
	for range shapes {
		f.Lines = append(f.Lines, sim.Line{From: vec(), To: vec(), Color: color(r)})
		f.Points = append(f.Points,
			sim.Point{Pos: vec(), Radius: number() / 20, Color: color(r)},
			sim.Point{Pos: vec(), Radius: number() / 20, Heading: vec(), Color: color(r)})
	}
}

// Busy returns a frame, flat or solid, with some of everything.
func Busy(solid bool) *sim.Frame {
	r := rng.NewKey(1).Stream()
	f := &sim.Frame{Legend: []sim.Swatch{{Label: "one", Color: sim.RGB(0xff8000)}, {Label: "two", Color: sim.RGB(0x0080ff)}}}
	f.Raster(37, 29)
	if solid {
		f.Max.Z = 31
	}
	fill(f, r, 100, func() float64 { return r.Range(-3, 40) })
	return f
}

// Wild returns a frame such as a broken model might draw, and a size to draw it at.
func Wild(seed int64) (f *sim.Frame, width, height int) {
	r := rng.NewKey(seed).Stream()
	odd := []float64{0, 0, 1, -1, 1e-320, 1e-90, 1e18, -1e18, 1e90, 1e308, -1e308, math.Inf(1), math.Inf(-1), math.NaN()}
	number := func() float64 {
		if r.Chance(0.2) {
			return odd[r.IntN(len(odd))]
		}
		return r.Range(-1, 11)
	}
	f = &sim.Frame{
		Min: dmath.Vec3{X: number() - 10}, Max: dmath.Vec3{X: number(), Y: number(), Z: float64(r.IntN(2)) * number()},
		YUp: r.Chance(0.5), Background: color(r), Width: r.IntN(8) - 2, Height: r.IntN(8) - 2, Cells: make([]sim.Color, r.IntN(30)),
	}
	for range r.IntN(20) {
		f.Legend = append(f.Legend, sim.Swatch{Label: "a\x1b[2J\né漢\xff"[:r.IntN(12)], Color: color(r)})
	}
	fill(f, r, r.IntN(6), number)
	return f, r.IntN(40) - 2, r.IntN(40) - 2
}
