package grid

import (
	"math"
	"slices"

	"github.com/retick/retick/dmath"
)

// Sample is numbers to sum up, such as one for each entity.
type Sample []float64

// Sample returns a value for each entity of a kind, in ID order.
func (v *View[P, C, E, G]) Sample(kind Kind, value func(e Entity[E]) float64) Sample {
	s := make(Sample, 0, v.Population(kind))
	for e := range v.AllEntities(kind) {
		s = append(s, value(e))
	}
	return s
}

// Mean returns the mean, which is NaN for an empty sample.
func (s Sample) Mean() float64 {
	var sum float64
	for _, x := range s {
		sum += x
	}
	return sum / float64(len(s))
}

// Quantile returns the value below which the share q lies, interpolated as by numpy and R: 0.5 gives
// the median, and 1 the greatest. It is NaN for an empty sample, one that holds a NaN, or a q outside 0 to 1.
func (s Sample) Quantile(q float64) float64 {
	sorted := slices.Clone(s)
	slices.Sort(sorted) // A NaN comes first.
	if len(s) == 0 || math.IsNaN(sorted[0]) || !(q >= 0 && q <= 1) {
		return math.NaN()
	}
	whole, part := math.Modf(dmath.Mul(q, float64(len(s)-1)))
	lo := sorted[int(whole)]
	if part == 0 || lo == sorted[int(whole)+1] {
		return lo
	}
	return lo + dmath.Mul(part, sorted[int(whole)+1]-lo)
}

// Histogram counts the values in bins of equal width from lo to hi. Each bin includes its lower edge, and
// the last one also hi. Values outside are not counted.
func (s Sample) Histogram(lo, hi float64, bins int) []int64 {
	counts := make([]int64, bins)
	for _, x := range s {
		if x >= lo && x <= hi && bins > 0 {
			counts[min(dmath.Int((x-lo)*float64(bins)/(hi-lo)), bins-1)]++
		}
	}
	return counts
}
