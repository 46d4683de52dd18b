package kernel

import (
	"math"
	"testing"

	"github.com/retick/retick/dmath"
	"github.com/retick/retick/rng"
)

func TestSeeAllTwins(t *testing.T) {
	twins(t, func(r *rng.Stream, n int) any {
		// Whole numbers put points on the faces, half a side apart, and right at the limit.
		coordinate := func() float64 { return [...]float64{float64(r.IntN(10) - 5), r.Range(-5, 5)}[r.IntN(2)] }
		points, set := make([]dmath.Vec2, n+1), make([]uint64, n/64+1)
		for i := range points {
			points[i] = dmath.Vec2{X: coordinate(), Y: coordinate()}
			set[i/64] |= uint64(r.IntN(2)) << (i % 64)
		}
		l := Lookout{From: points[0], Half: [...]float64{5, math.Inf(1)}[r.IntN(2)], Limit: float64(r.IntN(60))}
		points[n].X = math.NaN()
		out := make([]Near, len(points))
		return out[:l.SeeAll(out, points, set)]
	})
}
