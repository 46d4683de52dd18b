package kernel

import "math"

// Batch is N pairs of points: their IDs, and their squared distance. The mask marks those in range.
type Batch struct {
	A, B [BatchSize]int32
	D2   [BatchSize]float64
	Mask Mask
	N    int
}

// Filter fills the batch with at most BatchSize pairs (points[a[i]], points[b[i]]), and marks those
// whose squared distance is at most limit. Space wraps at side, which may be infinite.
// Lead is only a hint: the points that far beyond each a[i] will be needed soon.
func Filter(dst *Batch, points []Point, a, b []int32, lead int, side, limit float64) {
	_, _ = dst.A[:len(a)], b[:len(a)]
	dst.Mask, dst.N = Mask{}, len(a)
	done := 0
	if vector && len(a) >= 8 {
		done = len(a) &^ 7
		filterAVX2(&dst.A[0], &dst.B[0], &dst.D2[0], &dst.Mask[0], &points[0].X, a[:done], &b[0], lead, side, limit)
	}
	direct := directLimit(side)
	for i := done; i < len(a); {
		k, word := i>>6, uint64(0)
		for end := min(64*(k+1), len(a)); i < end; i++ {
			p, q := &points[a[i]], &points[b[i]]
			x, y, z := q.X-p.X, q.Y-p.Y, q.Z-p.Z
			d2 := float64(x*x) + float64(y*y) + float64(z*z)
			if d2 >= direct {
				d2 = shorter2(x, side) + shorter2(y, side) + shorter2(z, side)
			}
			dst.A[i], dst.B[i], dst.D2[i] = p.ID, q.ID, d2
			word |= uint64(OneIf(d2 <= limit)) << (i & 63)
		}
		dst.Mask[k] |= word
	}
}

// directLimit returns the squared length under which an offset is itself the shortest way. Most are.
func directLimit(side float64) float64 { return float64(side*side) * 0.25 }

// dist2 returns the squared length of the shortest way along an offset.
func dist2(x, y, z, side float64) float64 {
	return shorter2(x, side) + shorter2(y, side) + shorter2(z, side)
}

func shorter2(d, side float64) float64 {
	if d = math.Abs(d); side-d < d {
		d = side - d
	}
	return float64(d * d)
}
