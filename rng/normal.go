package rng

import (
	"math"

	"github.com/retick/retick/dmath"
)

// Normal returns a Gaussian number with mean 0 and standard deviation 1.
func (s *Stream) Normal() float64 { return s.Normal2().X }

// Normal2 returns two independent such numbers for the price of one, by Marsaglia's polar method.
func (s *Stream) Normal2() dmath.Vec2 {
	p, r2 := s.inDisc()
	return p.Scale(math.Sqrt(-2 * dmath.Log(r2) / r2))
}
