package space

import (
	"github.com/retick/retick/dmath"
	"github.com/retick/retick/internal/kit/kernel"
)

// padded returns the radius with room for every rounding error in a search.
func padded(box Box, radius float64) float64 { return radius + dmath.Mul(radius+box.Half, 1e-12) }

// strips cuts either axis of a box into equal strips.
type strips struct {
	count        int
	periodic     bool
	half, perLen float64
	// reach is the radius in strips.
	reach float64
}

// newStrips makes about perRadius strips to a radius, and at most limit in all.
func newStrips(box Box, radius, perRadius float64, limit int) strips {
	if !(box.Half > 0) {
		return strips{count: 1}
	}
	side := box.Half + box.Half
	count := max(1, min(dmath.Int(side/radius*perRadius), limit))
	perLen := float64(count) / side
	return strips{count, box.Periodic, box.Half, perLen, dmath.Mul(padded(box, radius), perLen)}
}

func (s *strips) at(x float64) float64 { return dmath.Mul(x+s.half, s.perLen) }

func (s *strips) clamp(at float64) int { return max(0, min(dmath.Int(at), s.count-1)) }

func (s *strips) of(x float64) int { return s.clamp(s.at(x)) }

// span returns the strips near x: from first up to end, going round through 0 unless first < end.
func (s *strips) span(x float64) (first, end int) {
	at := s.at(x)
	if !s.periodic {
		return s.clamp(at - s.reach), s.clamp(at+s.reach) + 1
	}
	first, end = dmath.Int(at-s.reach+float64(s.count))-s.count, dmath.Int(at+s.reach)+1
	if s.reach >= float64(s.count) || uint(end-first) >= uint(s.count) {
		return 0, s.count
	}
	return first + s.count*kernel.OneIf(first < 0), end - s.count*kernel.OneIf(end > s.count)
}
