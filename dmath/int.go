package dmath

import "math"

// Int returns x rounded toward zero. A number out of range gives the nearest int, and NaN gives 0,
// where the result of a plain conversion depends on the CPU.
func Int(x float64) int {
	switch {
	case math.Abs(x) < -math.MinInt:
		return int(x)
	case x > 0:
		return math.MaxInt
	case x < 0:
		return math.MinInt
	}
	return 0
}
