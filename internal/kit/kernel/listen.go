package kernel

import (
	"math"

	"github.com/retick/retick/dmath"
)

// Bundle is what one agent sent, in one cache line.
type Bundle struct {
	// Position has an X of NaN if the agent sent nothing, so that nobody is in range of it.
	Position dmath.Vec3
	// Draw is the sender's half of the draw for loss.
	Draw     uint32
	ID       int32
	Velocity dmath.Vec3
	_        float64
}

// Ear is a receiver at the time of sending. The vector kernel reads its fields by their offsets.
type Ear struct {
	At dmath.Vec3
	// Space wraps at Side, which may be infinite. Limit is the squared range.
	Side, Limit float64
	// Draw is the receiver's half of the draw for loss, and Below the [Loss.Below].
	Draw, Below uint32
	// These are only hints: the bundles at Soon will soon be needed, as will those one and two Planes before it.
	Soon, Plane int
}

// Hear copies to dst those of the places whose bundles are in range and survive loss, and returns them.
// Both slices need Slack, and every place there must be one of a bundle.
func (e *Ear) Hear(dst []int32, bundles []Bundle, places []int32) []int32 {
	dst = dst[:len(places)+Slack]
	if vector && len(places) > 0 {
		return dst[:hearAVX2(&dst[0], &bundles[0].Position.X, places, &e.At.X)]
	}
	direct, n := directLimit(e.Side), 0
	for len(places) > 0 {
		some := places[:min(len(places), 64)]
		var heard uint64
		for i := len(some) - 1; i >= 0; i-- {
			b := &bundles[some[i]]
			x, y, z := b.Position.X-e.At.X, b.Position.Y-e.At.Y, b.Position.Z-e.At.Z
			d2 := float64(x*x) + float64(y*y) + float64(z*z)
			if d2 >= direct {
				d2 = shorter2(x, e.Side) + shorter2(y, e.Side) + shorter2(z, e.Side)
			}
			heard = heard<<1 | uint64(OneIf(d2 <= e.Limit)&OneIf(mix32(b.Draw^e.Draw) >= e.Below))
		}
		for _, place := range some {
			dst[n] = place
			n, heard = n+int(heard&1), heard>>1
		}
		places = places[len(some):]
	}
	return dst[:n]
}

// Sums is sums over some bundles, as seen from one place. The vector kernel reads and writes its
// fields by their offsets, with a fourth number after each vector.
type Sums struct {
	From dmath.Vec3
	_    float64
	// Half is the distance from the origin to each face if opposite faces are joined, and otherwise +Inf.
	Half float64
	// Spacing is the distance within which a bundle adds to Crowding.
	Spacing float64

	Offset   dmath.Vec3
	_        float64
	Velocity dmath.Vec3
	_        float64
	Crowding dmath.Vec3
	_        float64
}

// Over sets the sums to those of the bundles at these places, added in that order.
// Only Velocity starts from what it is.
func (s *Sums) Over(bundles []Bundle, places []int32) {
	if vector && len(places) > 0 {
		sumsAVX2(&s.From.X, &bundles[0].Position.X, places)
		return
	}
	offsets, velocities := dmath.Vec3{}, s.Velocity
	s.Crowding = dmath.Vec3{}
	near := float64(s.Spacing * s.Spacing)
	direct := float64(s.Half * s.Half) // A shorter offset needs no thought of the faces.
	for _, place := range places {
		b := &bundles[place]
		h := b.Position.Sub(s.From)
		d2 := h.Dot(h)
		if d2 >= direct {
			h = dmath.Vec3{X: nearest(h.X, s.Half), Y: nearest(h.Y, s.Half), Z: nearest(h.Z, s.Half)}
			d2 = h.Dot(h)
		}
		offsets, velocities = offsets.Add(h), velocities.Add(b.Velocity)
		if d2 < near {
			s.Crowding = Crowd(s.Crowding, h, d2, s.Spacing)
		}
	}
	s.Offset, s.Velocity = offsets, velocities
}

// Crowd adds to a sum the share of an offset, of squared length d2, that is within the spacing.
func Crowd(sum, offset dmath.Vec3, d2, spacing float64) dmath.Vec3 {
	if d2 == 0 {
		return sum
	}
	d := math.Sqrt(d2)
	return sum.Add(offset.Scale((1 - d/spacing) / d))
}

// nearest returns the shorter way along one axis of a box whose faces are that far from the origin.
func nearest(d, half float64) float64 {
	if math.Abs(d) > half {
		return d - math.Copysign(half+half, d)
	}
	return d
}
