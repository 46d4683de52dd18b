package dmath

import "math"

// Atan returns the arctangent of x in radians, to within two units in the last place.
func Atan(x float64) float64 { return Atan2(x, 1) }

// Atan2 returns the angle of the point (x, y), from -π to π, to within two units in the last place.
// Its special cases are those of [math.Atan2].
func Atan2(y, x float64) float64 {
	if math.IsNaN(x) || math.IsNaN(y) {
		return nan()
	}
	// Fold the point into the first octant. The angle is then quarters*π/2 + sign*atan(small/large).
	small, large := math.Abs(y), math.Abs(x)
	quarters, sign := 0.0, 1.0
	if small > large {
		small, large, quarters, sign = large, small, 1, -1
	}
	if math.Signbit(x) {
		quarters, sign = 2-quarters, -sign
	}
	t := 0.0
	switch {
	case math.IsInf(small, 0):
		t = 1
	case small > 0:
		t = small / large
	}
	a := atanUnit(t)
	s := quickSum(float64(quarters*halfPiHi), float64(sign*a.hi))
	return math.Copysign(s.hi+mad(sign, a.lo, mad(quarters, halfPiLo, s.lo)), y)
}

// atanUnit returns atan(t) for t from 0 to 1: an angle from the table, plus Taylor's series of what is left.
func atanUnit(t float64) wide {
	var base wide
	if t > 3.0/32 {
		f, j := nearest(t * 16)
		c := float64(f / 16)
		t, base = (t-c)/mad(t, c, 1), atanTable[j]
	}
	z := float64(t * t)
	z2 := float64(z * z)
	p := mad(z2, -1.0/15, mad(z, 1.0/13, -1.0/11))
	p = mad(z2, mad(z2, p, mad(z, 1.0/9, -1.0/7)), mad(z, 1.0/5, -1.0/3))
	s := quickSum(base.hi, t)
	return wide{s.hi, mad(t*z, p, base.lo+s.lo)}
}

// Asin returns the arcsine of x in radians, to within three units in the last place. It is NaN outside -1 to 1.
func Asin(x float64) float64 { return Atan2(x, otherLeg(x)) }

// Acos returns the arccosine of x in radians, to within three units in the last place. It is NaN outside -1 to 1.
func Acos(x float64) float64 { return Atan2(otherLeg(x), x) }

// otherLeg returns √(1 - x²) without cancellation.
func otherLeg(x float64) float64 {
	if math.Abs(x) < 0.5 {
		return math.Sqrt(mad(-x, x, 1))
	}
	return math.Sqrt((1 - x) * (1 + x))
}
