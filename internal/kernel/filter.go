package kernel

import (
	"math"

	"github.com/retick/retick/dmath"
)

// BatchSize keeps a batch, and what is made from it, in the first-level cache.
const BatchSize = 512

// Batch is N pairs of points: their IDs, B's place among the points, and their squared distance.
type Batch struct {
	A, B, PlaceB [BatchSize + Slack]int32
	D2           [BatchSize + Slack]float64
	N            int
}

// Filter fills the batch, in order, with those of at most BatchSize pairs (points[a[i]], points[b[i]])
// whose squared distance is at most limit. Space wraps at side, which may be infinite.
func Filter(dst *Batch, points []Point, a, b []int32, side, limit float64) {
	_, _ = dst.A[len(a)+Slack-1], b[:len(a)]
	done, n := 0, 0
	if vector && len(a) >= 4 {
		done = len(a) &^ 3
		n = filterAVX2(&dst.A[0], &dst.B[0], &dst.PlaceB[0], &dst.D2[0], &points[0].X, a[:done], &b[0], side, limit)
	}
	for i := done; i < len(a); i++ {
		p, q := &points[a[i]], &points[b[i]]
		d := dmath.Vec3{X: shorter(q.X-p.X, side), Y: shorter(q.Y-p.Y, side), Z: shorter(q.Z-p.Z, side)}
		d2 := d.Dot(d)
		dst.A[n], dst.B[n], dst.PlaceB[n], dst.D2[n] = p.ID, q.ID, b[i], d2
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
