package kernel

import (
	"math"

	"github.com/retick/retick/dmath"
)

// BatchSize keeps a batch, and what is made from it, in the first-level cache.
const BatchSize = 512

// Batch is N pairs of points, with their squared distances.
type Batch struct {
	A, B [BatchSize + Slack]int32
	D2   [BatchSize + Slack]float64
	N    int
}

// Filter fills the batch, in order, with those of at most BatchSize pairs (a[i], b[i]) whose squared
// distance is at most limit. Space wraps at side, which may be infinite. IDs must be within points.
func Filter(dst *Batch, points []dmath.Vec3, a, b []int32, side, limit float64) {
	_, _ = dst.A[len(a)+Slack-1], b[:len(a)]
	done := 0
	dst.N = 0
	if vector && len(a) >= 4 {
		done = len(a) &^ 3
		dst.N = filterAVX2(&dst.A[0], &dst.B[0], &dst.D2[0], &points[0].X, a[:done], &b[0], side, limit)
	}
	filterPortable(dst, points, a[done:], b[done:], side, limit)
}

func filterPortable(dst *Batch, points []dmath.Vec3, a, b []int32, side, limit float64) {
	n := dst.N
	for i, ia := range a {
		d := points[b[i]].Sub(points[ia])
		d = dmath.Vec3{X: shorter(d.X, side), Y: shorter(d.Y, side), Z: shorter(d.Z, side)}
		d2 := d.Dot(d)
		dst.A[n], dst.B[n], dst.D2[n] = ia, b[i], d2
		n += count(d2 <= limit)
	}
	dst.N = n
}

func shorter(d, side float64) float64 {
	if d = math.Abs(d); side-d < d {
		return side - d
	}
	return d
}
