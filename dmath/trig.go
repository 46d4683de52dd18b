package dmath

import (
	"math"
	"math/bits"
)

// Below tinyAngle, sin, tan and atan round to their argument.
const tinyAngle = 0x1p-28

// Sin returns the sine of x radians, to within one unit in the last place for any finite x.
func Sin(x float64) float64 {
	if math.Abs(x) < tinyAngle {
		return x
	}
	return sinTurned(x, 0)
}

// Cos returns the cosine of x radians, to within one unit in the last place for any finite x.
func Cos(x float64) float64 { return sinTurned(x, 1) }

// sinTurned returns the sine of x plus some quarter turns.
func sinTurned(x float64, quarters int) float64 {
	if !finite(x) {
		return nan()
	}
	r, q := reduce(x)
	q += quarters
	if q&1 == 0 {
		return sinNear(r).signed(q)
	}
	return cosNear(r).signed(q)
}

// SinCos returns Sin(x) and Cos(x), in less time than the two calls take.
func SinCos(x float64) (sin, cos float64) {
	if math.Abs(x) < tinyAngle {
		return x, 1
	}
	if !finite(x) {
		return nan(), nan()
	}
	r, q := reduce(x)
	both := [2]wide{sinNear(r), cosNear(r)}
	return both[q&1].signed(q), both[(q+1)&1].signed(q + 1)
}

// Tan returns the tangent of x radians, to within two units in the last place for any finite x.
func Tan(x float64) float64 {
	if math.Abs(x) < tinyAngle {
		return x
	}
	if !finite(x) {
		return nan()
	}
	r, q := reduce(x)
	if q&1 == 0 {
		return quotient(sinNear(r), cosNear(r))
	}
	return -quotient(cosNear(r), sinNear(r))
}

func finite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

// signed rounds w, and negates it in the third and fourth quadrants.
func (w wide) signed(quadrant int) float64 {
	return math.Float64frombits(math.Float64bits(w.hi+w.lo) ^ uint64(quadrant&2)<<62)
}

// sinNear sums Taylor's series, for r up to π/4 in size.
func sinNear(r wide) wide {
	z := float64(r.hi * r.hi)
	z2 := float64(z * z)
	p := mad(z2, mad(z, 1.0/355687428096000, -1.0/1307674368000), mad(z, 1.0/6227020800, -1.0/39916800))
	p = mad(z, mad(z2, p, mad(z, 1.0/362880, -1.0/5040)), 1.0/120)
	return wide{r.hi, mad(z*r.hi, mad(z, p, -1.0/6), float64(r.lo*mad(z, -0.5, 1)))}
}

// cosNear sums Taylor's series, for r up to π/4 in size.
func cosNear(r wide) wide {
	z := float64(r.hi * r.hi)
	z2 := float64(z * z)
	p := mad(z2, 1.0/20922789888000, mad(z, -1.0/87178291200, 1.0/479001600))
	p = mad(z2, mad(z2, p, mad(z, -1.0/3628800, 1.0/40320)), mad(z, -1.0/720, 1.0/24))
	s := quickSum(1, float64(z*-0.5))
	return wide{s.hi, mad(z2, p, mad(-r.hi, r.lo, s.lo))}
}

// reduce returns r, at most about π/4 in size, such that x is r plus some quarter turns.
func reduce(x float64) (r wide, quarters int) {
	if math.Abs(x) >= 0x1p20 {
		return reduceHuge(x)
	}
	// Cody and Waite: each of the first three products is exact.
	f, n := nearest(x * (2 / math.Pi))
	a := sum(mad(f, -quarterTurn1, x), float64(f*-quarterTurn2))
	b := quickSum(a.hi, float64(f*-quarterTurn3))
	return quickSum(b.hi, mad(f, -quarterTurn4, a.lo+b.lo)), n
}

// reduceHuge is Payne and Hanek's method: it multiplies x by just those 192 bits of 2/π
// that decide the quadrant and the fraction.
func reduceHuge(x float64) (r wide, quarters int) {
	raw := math.Float64bits(x)
	mantissa, exponent := raw&(1<<52-1)|1<<52, int(raw>>52&0x7ff)-1075
	word, shift := (exponent+62)/64, uint(exponent+62)%64
	window := func(i int) uint64 { return twoOverPi[word+i]<<shift | twoOverPi[word+i+1]>>(64-shift) }

	carried, low := bits.Mul64(mantissa, window(2))
	high, middle := bits.Mul64(mantissa, window(1))
	middle, carry := bits.Add64(middle, carried, 0)
	high += mantissa*window(0) + carry

	// The top two bits count quarter turns, and the rest is a signed fraction of one. Each piece converts exactly.
	quarters = int((high + 1<<61) >> 62)
	first := float64(float64(int64(high<<2)>>14) * 0x1p-50)
	second := float64(float64(int64(high&(1<<12-1)<<38|middle>>26)) * 0x1p-100)
	third := float64(float64(int64(middle&(1<<26-1)<<24|low>>40)) * 0x1p-150)
	f := sum(first, second)
	f = quickSum(f.hi, f.lo+third)
	p := product(f.hi, halfPiHi)
	r = quickSum(p.hi, mad(f.hi, halfPiLo, mad(f.lo, halfPiHi, p.lo)))
	if x < 0 {
		return wide{-r.hi, -r.lo}, -quarters
	}
	return r, quarters
}
