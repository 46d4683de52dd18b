package rng

import (
	"math"

	"github.com/retick/retick/dmath"
)

// inDisc returns a uniform point inside the unit circle, other than its centre, and its squared length.
func (s *Stream) inDisc() (dmath.Vec2, float64) {
	for {
		p := dmath.Vec2{X: s.Range(-1, 1), Y: s.Range(-1, 1)}
		if r2 := p.Dot(p); r2 > 0 && r2 < 1 {
			return p, r2
		}
	}
}

// Unit2 returns a uniformly random direction in the plane.
func (s *Stream) Unit2() dmath.Vec2 {
	p, r2 := s.inDisc()
	return p.Div(math.Sqrt(r2))
}

// Unit3 returns a uniformly random direction in space, by Marsaglia's method.
func (s *Stream) Unit3() dmath.Vec3 {
	p, r2 := s.inDisc()
	p = p.Scale(2 * math.Sqrt(1-r2))
	return dmath.Vec3{X: p.X, Y: p.Y, Z: 1 - float64(2*r2)}
}
