package dmath

import "math"

// Hypot returns √(x² + y²) without needless overflow or underflow, to within two units in the last place.
func Hypot(x, y float64) float64 {
	x, y = math.Abs(x), math.Abs(y)
	scale := 1.0
	switch size := x + y; {
	case size > 0x1p-400 && size < 0x1p400:
	case math.IsInf(x, 0) || math.IsInf(y, 0):
		return math.Inf(1)
	case math.IsNaN(size):
		return nan()
	case size > 1:
		x, y, scale = x*0x1p-600, y*0x1p-600, 0x1p600
	default:
		x, y, scale = x*0x1p600, y*0x1p600, 0x1p-600
	}
	return float64(scale * math.Sqrt(float64(x*x)+float64(y*y)))
}
