package grid

import (
	"math"

	"github.com/retick/retick/dmath"
)

func finite(v dmath.Vec2) bool {
	return math.Abs(v.X) <= math.MaxFloat64 && math.Abs(v.Y) <= math.MaxFloat64
}

func cellUnder(at dmath.Vec2) Pos {
	return Pos{dmath.Int(math.Floor(at.X)), dmath.Int(math.Floor(at.Y))}
}

func middleOf(p Pos) dmath.Vec2 { return dmath.Vec2{X: float64(p.X) + 0.5, Y: float64(p.Y) + 0.5} }

// below returns the greatest number under n, which is positive.
func below(n int) float64 { return math.Float64frombits(math.Float64bits(float64(n)) - 1) }

func (g *plane) insideReal(at dmath.Vec2) bool {
	return at.X >= 0 && at.Y >= 0 && at.X < float64(g.width) && at.Y < float64(g.height)
}

// confineReal brings a finite position inside: round the edges, or as far as the wall.
func (g *plane) confineReal(at dmath.Vec2) dmath.Vec2 {
	axis := func(x float64, size int) float64 {
		if g.wrap && (x < 0 || x >= float64(size)) {
			if x = math.Mod(x, float64(size)); x < 0 {
				x += float64(size)
			}
		}
		return min(max(x, 0), below(size))
	}
	return dmath.Vec2{X: axis(at.X, g.width), Y: axis(at.Y, g.height)}
}

// between returns the shortest way between two positions, which in a wrapped plane must be inside it.
func (g *plane) between(from, to dmath.Vec2) dmath.Vec2 {
	axis := func(d, size float64) float64 {
		switch {
		case d+d > size:
			return d - size
		case d+d <= -size:
			return d + size
		}
		return d
	}
	d := to.Sub(from)
	if g.wrap {
		d = dmath.Vec2{X: axis(d.X, float64(g.width)), Y: axis(d.Y, float64(g.height))}
	}
	return d
}

// direction returns the unit vector that many degrees clockwise of the X axis. Right angles are exact.
func direction(degrees float64) dmath.Vec2 {
	if math.Abs(degrees) > 360 {
		degrees = math.Mod(degrees, 360)
	}
	quarters := math.Round(degrees / 90)
	sin, cos := dmath.SinCos(dmath.Mul(degrees-dmath.Mul(quarters, 90), math.Pi/180))
	return [4]dmath.Vec2{{X: cos, Y: sin}, {X: -sin, Y: cos}, {X: -cos, Y: -sin}, {X: sin, Y: -cos}}[dmath.Int(quarters)&3]
}

// degreesOf is the inverse of direction, from 0 up to 360.
func degreesOf(way dmath.Vec2) float64 {
	return math.Mod(dmath.Mul(dmath.Atan2(way.Y, way.X), 180/math.Pi)+360, 360)
}

func rotate(v, by dmath.Vec2) dmath.Vec2 {
	return dmath.Vec2{X: dmath.Mul(v.X, by.X) - dmath.Mul(v.Y, by.Y), Y: dmath.Mul(v.X, by.Y) + dmath.Mul(v.Y, by.X)}
}

// angles remembers the last two directions, since most models look and turn by a few fixed angles to either side.
type angles struct {
	known [2]struct {
		degrees float64
		way     dmath.Vec2
	}
}

func (a *angles) direction(degrees float64) dmath.Vec2 {
	size, last := math.Abs(degrees), &a.known[0]
	switch size {
	case 0:
		return dmath.Vec2{X: 1}
	case last.degrees:
	case a.known[1].degrees:
		last = &a.known[1]
	default:
		a.known[1] = *last
		last.degrees, last.way = size, direction(size)
	}
	return dmath.Vec2{X: last.way.X, Y: dmath.Mul(last.way.Y, math.Copysign(1, degrees))}
}
