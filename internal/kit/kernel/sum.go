package kernel

import (
	"math"
	"math/bits"
)

// limbBits is the width of each of the two integers that a term is split into. Two limbs leave 36
// bits of 128 for the number of terms.
const limbBits = 46

// Sum adds floats in such a way that their order cannot matter. Each term is rounded, ties to even,
// to a multiple of 2⁻⁹² of the power of two above the largest allowed, and these are added as integers.
type Sum struct {
	coarse, fine float64 // adding one of these rounds a term to a multiple of its last place
	unit         float64
	hi, lo       uint64
}

// NewSum returns an empty sum of terms from 0 to most.
func NewSum(most float64) Sum {
	_, e := math.Frexp(max(most, 0x1p-900)) // The floor keeps the unit a normal number.
	return Sum{
		coarse: math.Ldexp(1.5, e+52-limbBits),
		fine:   math.Ldexp(1.5, e+52-2*limbBits),
		unit:   math.Ldexp(1, e-2*limbBits),
	}
}

// Add adds those of the first n terms whose bits are set.
func (s *Sum) Add(mask *Mask, terms *[BatchSize]float64, n int) {
	var coarse, fine, added uint64
	if vector && n > 0 {
		added = uint64(n+7) &^ 7 // The others count as zeros.
		coarse, fine = sumAVX2(&mask[0], terms[:added], s.coarse, s.fine)
	} else {
		for i := range mask.All() {
			rounded := terms[i] + s.coarse
			coarse += math.Float64bits(rounded)
			fine += math.Float64bits(terms[i] - (rounded - s.coarse) + s.fine)
			added++
		}
	}
	coarse -= added * math.Float64bits(s.coarse)
	fine -= added * math.Float64bits(s.fine)
	s.add(coarse>>(64-limbBits), coarse<<limbBits)
	s.add(uint64(int64(fine)>>63), fine)
}

// Merge adds another sum with the same bound.
func (s *Sum) Merge(other Sum) { s.add(other.hi, other.lo) }

func (s *Sum) add(hi, lo uint64) {
	var carry uint64
	s.lo, carry = bits.Add64(s.lo, lo, 0)
	s.hi += hi + carry
}

// Value returns the float nearest to the sum.
func (s *Sum) Value() float64 {
	// Keep 63 bits, the last of them sticky, so that the conversion rounds only once.
	shift := max(bits.Len64(s.hi)+64-63, 0)
	if s.hi == 0 {
		shift = max(bits.Len64(s.lo)-63, 0)
	}
	top := s.hi<<(64-shift) | s.lo>>shift | uint64(OneIf(s.lo<<(64-shift) != 0))
	return float64(math.Ldexp(float64(int64(top)), shift) * s.unit)
}
