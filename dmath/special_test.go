package dmath

import (
	"math"
	"math/rand/v2"
	"testing"
)

func sameBits(a, b float64) bool { return math.Float64bits(a) == math.Float64bits(b) }

func TestSpecialCasesMatchPackageMath(t *testing.T) {
	var values []float64
	for _, v := range []float64{0, 0.5, 1, 2, 3, 2000, 1<<53 - 1, 1e300, math.Inf(1), math.Float64frombits(0x7ff8dead0000beef)} {
		values = append(values, v, -v)
	}
	for _, f := range functions {
		for _, x := range values {
			for _, y := range values {
				got, want := f.ours(x, y), f.std(x, y)
				ok := math.Abs(got/want-1) < 1e-12
				if math.IsNaN(want) {
					ok = math.Float64bits(got) == 0x7ff8000000000001
				} else if want == 0 || math.IsInf(want, 0) {
					ok = sameBits(got, want)
				}
				if !ok {
					t.Errorf("%s(%v, %v) = %v (%#x), want %v", f.name, x, y, got, math.Float64bits(got), want)
				}
			}
		}
	}
}

func TestExactResultsAreExact(t *testing.T) {
	for base := -40.0; base <= 40; base++ {
		for n, want := 0.0, 1.0; n < 60 && math.Abs(want) < 1<<53; n, want = n+1, want*base {
			if got := Pow(base, n); got != want {
				t.Errorf("Pow(%v, %v) = %v, want %v", base, n, got, want)
			}
		}
		if got := Pow(base*base, 0.5); got != math.Abs(base) {
			t.Errorf("Pow(%v, 0.5) = %v", base*base, got)
		}
	}
	for k := -1074; k < 1024; k++ {
		if got := Pow(2, float64(k)); got != math.Ldexp(1, k) {
			t.Errorf("Pow(2, %d) = %x", k, got)
		}
	}
}

func TestSinCosIsSinAndCos(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for _, draw := range append(angles, func(*rand.Rand) (x, y float64) { return math.Inf(1), 0 }) {
		for range 2000 {
			x, _ := draw(r)
			if s, c := SinCos(x); !sameBits(s, Sin(x)) || !sameBits(c, Cos(x)) {
				t.Fatalf("SinCos(%x) = %x, %x, want %x, %x", x, s, c, Sin(x), Cos(x))
			}
		}
	}
}

func TestInt(t *testing.T) {
	for x, want := range map[float64]int{
		2.9: 2, -2.9: -2, 0x1p63 - 1024: math.MaxInt - 1023, 0x1p63: math.MaxInt, -0x1p63: math.MinInt,
		-1e300: math.MinInt, math.Inf(1): math.MaxInt, math.Inf(-1): math.MinInt, math.NaN(): 0,
	} {
		if got := Int(x); got != want {
			t.Errorf("Int(%v) = %d, want %d", x, got, want)
		}
	}
}

// Recordings depend on every bit of these functions. Never change the digest: mend the code.
func TestBitsAreFrozen(t *testing.T) {
	var digest uint64
	for _, f := range functions {
		r := rand.New(rand.NewPCG(5, 6))
		for _, draw := range f.ranges {
			for range 10000 {
				digest = (digest ^ digest>>29 ^ math.Float64bits(f.ours(draw(r)))) * 0x100000001b3
			}
		}
	}
	if want := uint64(0xd3ee79c410023ccf); digest != want {
		t.Errorf("digest %#x, want %#x", digest, want)
	}
}

func BenchmarkFunctions(b *testing.B) {
	for _, f := range functions {
		var xs, ys [1024]float64
		r := rand.New(rand.NewPCG(7, 8))
		for i := range xs {
			xs[i], ys[i] = f.ranges[0](r)
		}
		run := func(call func(x, y float64) float64) func(*testing.B) {
			return func(b *testing.B) {
				for i := 0; b.Loop(); i++ {
					call(xs[i%len(xs)], ys[i%len(ys)])
				}
			}
		}
		b.Run(f.name+"/dmath", run(f.ours))
		b.Run(f.name+"/math", run(f.std))
	}
}
