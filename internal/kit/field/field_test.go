package field

import (
	"math"
	"slices"
	"testing"

	"github.com/retick/retick/rng"
)

func twinsAgree[T float32 | float64](t *testing.T) {
	r := rng.NewKey(1).Stream()
	for n := 1; n < 70; n++ {
		s := NewStencil[T](r.Float64(), r.Float64())
		var rows [3][]T
		for i := range 3 * n {
			scale := []T{1, 1e20, s.tiny}[n%3]
			rows[i%3] = append(rows[i%3], T(r.Normal())*scale)
		}
		got := slices.Repeat([]T{7}, n+1)
		s.Row(got[:n], rows[0], rows[1], rows[2], true)
		want := slices.Clone(got)
		s.inner(want[:n], rows[0], rows[1], rows[2])
		same := func(a, b T) bool { return math.Float64bits(float64(a)) == math.Float64bits(float64(b)) }
		if !slices.EqualFunc(got, want, same) || got[n] != 7 {
			t.Fatalf("a row of %d is %v, and by the portable loop %v", n, got, want)
		}
		if slices.ContainsFunc(got, func(x T) bool { return x != 0 && max(x, -x) < s.tiny }) {
			t.Fatalf("a tiny level is left in %v", got)
		}
	}
}

func TestTheTwinsAgreeBitForBit(t *testing.T) {
	twinsAgree[float32](t)
	twinsAgree[float64](t)
}
