package kernel

import (
	"math/bits"

	"github.com/retick/retick/dmath"
)

// Near is a point in the plane, as seen from another.
type Near struct {
	Index  int
	Offset dmath.Vec2
	Dist2  float64
}

// Lookout is a place in a square about the origin, from which points are measured.
type Lookout struct {
	From dmath.Vec2
	// Half is the distance from the origin to each face if opposite faces are joined, and otherwise +Inf.
	Half float64
	// Limit is the square of how far it sees.
	Limit float64

	list []int32 // scratch for the vector path, which reads the fields above by their offsets
}

// See measures the shortest way to a point, and reports whether that is within the limit.
func (l *Lookout) See(out *Near, index int, point dmath.Vec2) bool {
	d := point.Sub(l.From)
	d = dmath.Vec2{X: nearest(d.X, l.Half), Y: nearest(d.Y, l.Half)}
	*out = Near{index, d, d.Dot(d)}
	return out.Dist2 <= l.Limit
}

// SeeAll stores, in order, those points in sight whose bits are set, and returns how many.
// It needs room for all that are set, and at least one point.
func (l *Lookout) SeeAll(out []Near, points []dmath.Vec2, set []uint64) (n int) {
	if vector {
		if len(l.list) < len(points)+Slack {
			l.list = make([]int32, len(points)+Slack)
		}
		return nearAVX2(&out[0].Index, &points[0].X, set, &l.list[0], &l.From.X)
	}
	for w, word := range set {
		for ; word != 0; word &= word - 1 {
			i := w<<6 + bits.TrailingZeros64(word)
			n += OneIf(l.See(&out[n], i, points[i]))
		}
	}
	return n
}
