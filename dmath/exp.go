package dmath

import "math"

// Exp returns e^x, to within one unit in the last place.
func Exp(x float64) float64 { return exp(wide{x, 0}) }

func exp(x wide) float64 {
	switch {
	case math.Abs(x.hi) < 700:
		m, k := expParts(x)
		return float64((m.hi + m.lo) * pow2(k))
	case math.IsNaN(x.hi):
		return nan()
	case x.hi > 710:
		return math.Inf(1)
	case x.hi < -746:
		return 0
	}
	m, k := expParts(x)
	return float64((m.hi + m.lo) * pow2(k/2) * pow2(k-k/2))
}

// expParts returns e^x as m * 2^k: a power of two from the table, times Taylor's series of what is left.
func expParts(x wide) (m wide, k int) {
	f, n := nearest(x.hi * (32 / math.Ln2))
	r := mad(f, -ln2Hi/32, x.hi) + mad(f, -ln2Lo/32, x.lo)
	r2 := float64(r * r)
	series := mad(r2, mad(r2, mad(r2, 1.0/720, mad(r, 1.0/120, 1.0/24)), mad(r, 1.0/6, 0.5)), r)
	t := exp2Table[n&31]
	return wide{t.hi, mad(t.hi, series, t.lo)}, n >> 5
}

// Tanh returns the hyperbolic tangent of x, to within one unit in the last place.
func Tanh(x float64) float64 {
	a := math.Abs(x)
	switch {
	case a < 0x1p-28:
		return x
	case a < 0.125:
		z := float64(x * x)
		p := mad(z, mad(z, mad(z, 6404582.0/10854718875, -929569.0/638512875), 21844.0/6081075), -1382.0/155925)
		p = mad(z, mad(z, mad(z, mad(z, p, 62.0/2835), -17.0/315), 2.0/15), -1.0/3)
		return mad(x, z*p, x)
	case a < 20:
		// (e - 1) / (e + 1) with e = exp(2a), above and below divided by 2^k.
		m, k := expParts(wide{a + a, 0})
		n, d := quickSum(m.hi, -pow2(-k)), quickSum(m.hi, pow2(-k))
		return math.Copysign(quotient(wide{n.hi, n.lo + m.lo}, wide{d.hi, d.lo + m.lo}), x)
	case math.IsNaN(x):
		return nan()
	}
	return math.Copysign(1, x)
}
