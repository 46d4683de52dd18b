package dmath

import (
	"flag"
	"math"
	"math/big"
	"math/rand/v2"
	"testing"
)

var samples = flag.Int("samples", 300, "arguments to try in each range of each function")

// A source draws arguments. None may use an operation that differs between CPUs.
type source func(*rand.Rand) (x, y float64)

func uniform(r *rand.Rand, lo, hi float64) float64 {
	return mad(hi-lo, float64(r.Uint64()>>11)*0x1p-53, lo)
}

// anySize returns a number of either sign whose exponent is uniform from lo to hi. -1023 gives subnormals.
func anySize(r *rand.Rand, lo, hi int) float64 {
	return math.Float64frombits(r.Uint64()&^(0x7ff<<52) | uint64(1023+lo+r.IntN(hi-lo+1))<<52)
}

func between(lo, hi float64) source {
	return func(r *rand.Rand) (x, y float64) { return uniform(r, lo, hi), uniform(r, lo, hi) }
}

func sized(lo, hi int) source {
	return func(r *rand.Rand) (x, y float64) { return anySize(r, lo, hi), anySize(r, lo, hi) }
}

func positive(s source) source {
	return func(r *rand.Rand) (x, y float64) { x, y = s(r); return math.Abs(x), y }
}

func nearOne(r *rand.Rand) (x, y float64)  { return 1 + anySize(r, -52, -3), 0 }
func belowOne(r *rand.Rand) (x, y float64) { return 1 - math.Abs(anySize(r, -52, -3)), 0 }

func nearQuarterTurn(r *rand.Rand) (x, y float64) {
	return float64(math.Floor(anySize(r, 0, 30)) * (math.Pi / 2)), 0
}

// power pairs each x with a y for which x^y lies anywhere from underflow to overflow.
func power(s source) source {
	return func(r *rand.Rand) (x, y float64) { x, _ = s(r); return x, uniform(r, -750, 712) / Log(x) }
}

func unary[T any](f func(float64) T) func(x, _ float64) T {
	return func(x, _ float64) T { return f(x) }
}

var (
	everything = sized(-1023, 1023)
	// The last is the float64 that lies closest to a multiple of π/2.
	angles = []source{
		between(-7, 7), sized(-30, 24), everything, nearQuarterTurn,
		func(*rand.Rand) (x, y float64) { return 6381956970095103 * 0x1p797, 0 },
	}
	sines = []source{between(-1, 1), sized(-1023, -1), sized(-30, -1), belowOne}
)

var functions = []struct {
	name      string
	ours, std func(x, y float64) float64
	exact     func(x, y float64) *big.Float
	bound     float64
	ranges    []source
}{
	{"Exp", unary(Exp), unary(math.Exp), func(x, _ float64) *big.Float { return bigExp(num(x)) },
		1, []source{between(-2, 2), between(-750, 712), between(-746, -700), sized(-60, 8)}},
	{"Log", unary(Log), unary(math.Log), unary(bigLog),
		1, []source{between(0.5, 2), nearOne, positive(everything), positive(sized(-1023, -1023))}},
	{"Pow", Pow, math.Pow, func(x, y float64) *big.Float { return bigExp(mul(num(y), bigLog(x))) },
		1, []source{between(0, 10), power(nearOne), power(between(0.9, 1.1)), power(positive(everything))}},
	{"Sin", unary(Sin), unary(math.Sin), func(x, _ float64) *big.Float { return bigSin(x, 0) }, 1, angles},
	{"Cos", unary(Cos), unary(math.Cos), func(x, _ float64) *big.Float { return bigSin(x, 1) }, 1, angles},
	{"Tan", unary(Tan), unary(math.Tan), func(x, _ float64) *big.Float { return div(bigSin(x, 0), bigSin(x, 1)) }, 2, angles},
	{"Atan", unary(Atan), unary(math.Atan), func(x, _ float64) *big.Float { return bigAtan2(num(x), num(1)) },
		2, []source{between(-2, 2), sized(-8, 8), everything}},
	{"Atan2", Atan2, math.Atan2, func(y, x float64) *big.Float { return bigAtan2(num(y), num(x)) },
		2, []source{between(-2, 2), sized(-8, 8), everything}},
	{"Asin", unary(Asin), unary(math.Asin), func(x, _ float64) *big.Float { return bigAtan2(num(x), bigOtherLeg(x)) }, 3, sines},
	{"Acos", unary(Acos), unary(math.Acos), func(x, _ float64) *big.Float { return bigAtan2(bigOtherLeg(x), num(x)) }, 3, sines},
	{"Tanh", unary(Tanh), unary(math.Tanh), unary(bigTanh),
		1, []source{between(-1, 1), between(-22, 22), sized(-32, 0), everything}},
	{"Hypot", Hypot, math.Hypot, func(x, y float64) *big.Float { return root(add(mul(num(x), num(x)), mul(num(y), num(y)))) },
		2, []source{between(-2, 2), everything, sized(-1023, -1020), sized(1020, 1023), sized(-402, -398)}},
}

func TestAccuracy(t *testing.T) {
	for _, f := range functions {
		r, worst := rand.New(rand.NewPCG(1, 2)), 0.0
		for _, draw := range f.ranges {
			for range *samples {
				x, y := draw(r)
				got := f.ours(x, y)
				off := ulps(got, f.exact(x, y))
				if !(off < f.bound) {
					t.Fatalf("%s(%x, %x) = %x is off by %.2f units in the last place", f.name, x, y, got, off)
				}
				worst = max(worst, off)
			}
		}
		t.Logf("%s: at worst %.2f units in the last place", f.name, worst)
	}
}
