package report

import (
	"math"
	"strconv"
)

// tiny bounds the sizes that an axis can span without overflow.
const tiny = 1e-100

// sample is a running mean and spread, by Welford's method. It leaves out what is not finite.
type sample struct {
	n             int64
	mean, squares float64
}

func (s *sample) add(v float64) {
	if math.IsNaN(v) || math.IsInf(v, 0) {
		return
	}
	s.n++
	step := v - s.mean
	s.mean += step / float64(s.n)
	s.squares += float64(step * (v - s.mean))
}

// margin returns half the width of the mean's 95% confidence interval, or 0 for a single value.
func (s sample) margin() float64 {
	if s.n < 2 {
		return 0
	}
	return studentT(s.n-1) * math.Sqrt(s.squares/float64(s.n-1)/float64(s.n))
}

// drawable reports whether there is a mean, small enough that an axis around it stays finite.
func (s sample) drawable() bool { return s.n > 0 && math.Abs(s.mean)+s.margin() < 1/tiny }

func (s sample) String() string {
	switch {
	case s.n == 0:
		return "–"
	case s.margin() == 0:
		return strconv.FormatFloat(s.mean, 'g', 7, 64)
	}
	return strconv.FormatFloat(s.mean, 'g', 4, 64) + " ± " + strconv.FormatFloat(s.margin(), 'g', 2, 64)
}

// studentT returns the 97.5th percentile of Student's t: from a table, and then by Fisher's
// expansion around the normal's (Abramowitz and Stegun, 26.7.5).
func studentT(freedom int64) float64 {
	table := [...]float64{12.7062, 4.3027, 3.1824, 2.7764, 2.5706, 2.4469, 2.3646, 2.3060, 2.2622, 2.2281}
	if freedom <= int64(len(table)) {
		return table[freedom-1]
	}
	const z = 1.959964
	const z3, z5, z7 = z * z * z, z * z * z * z * z, z * z * z * z * z * z * z
	n := float64(freedom)
	return z + (z3+z)/4/n + (5*z5+16*z3+3*z)/96/(n*n) + (3*z7+19*z5+17*z3-15*z)/384/(n*n*n)
}
