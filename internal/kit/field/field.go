// Package field spreads a number over a grid, a row at a time. It has a portable loop and an AVX2 twin
// that does the same IEEE operations in the same order.
package field

// Stencil is the weights of one step of diffusion and evaporation. The assembly knows its layout.
type Stencil[T float32 | float64] struct {
	own, neighbor, left T
	tiny                T // Anything smaller becomes 0, since arithmetic on subnormal numbers is very slow.
}

// NewStencil returns the stencil in which a cell gives away a share of its level, and then loses one.
func NewStencil[T float32 | float64](share, evaporation float64) Stencil[T] {
	s := Stencil[T]{own: T(1 - share), left: T(1 - evaporation), tiny: 1e-30}
	if tiny := 1e-290; T(tiny) > 0 {
		s.tiny = T(tiny)
	}
	// The nine weights add up to exactly 1, or else the total would drift one way.
	given := 1 - s.own
	s.own, s.neighbor = 1-given, given/8
	return s
}

// Row writes the next levels of a row, from those of the row and of the two beside it. All four are
// equally long. Without wrap, the cell beyond each end is a copy of the one at that end.
func (s *Stencil[T]) Row(out, above, row, below []T, wrap bool) {
	last := len(out) - 1
	above, row, below = above[:last+1], row[:last+1], below[:last+1]
	edge := func(left, x, right int) {
		out[x] = s.cell(row[x], (above[left]+above[right])+(below[left]+below[right]), (above[x]+below[x])+(row[left]+row[right]))
	}
	beforeFirst, afterLast := 0, last
	if wrap {
		beforeFirst, afterLast = last, 0
	}
	edge(beforeFirst, 0, min(1, last))
	edge(max(last-1, 0), last, afterLast)
	if !s.innerVector(out, above, row, below) {
		s.inner(out, above, row, below)
	}
}

// inner writes all of a row but its ends.
func (s *Stencil[T]) inner(out, above, row, below []T) {
	above, row, below = above[:len(out)], row[:len(out)], below[:len(out)]
	for x, own := 2, *s; x < len(out); x++ {
		out[x-1] = own.cell(row[x-1], (above[x-2]+above[x])+(below[x-2]+below[x]), (above[x-1]+below[x-1])+(row[x-2]+row[x]))
	}
}

func (s *Stencil[T]) cell(own, corners, sides T) T {
	level := (T(own*s.own) + T((corners+sides)*s.neighbor)) * s.left //nolint:unconvert // The conversions keep arm64 from fusing.
	if level < s.tiny && level > -s.tiny {
		return 0
	}
	return level
}
