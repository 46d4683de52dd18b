package obstacles

import (
	"math"

	"github.com/retick/retick/dmath"
	"github.com/retick/retick/internal/kit/kernel"
)

// Form is the geometry of a shape.
type Form uint8

// The forms. Boxes follow the axes, and cylinders stand upright.
const (
	Box Form = iota
	Cylinder
	Sphere
)

// Shape is one solid obstacle.
type Shape struct {
	Form   Form
	Center dmath.Vec3
	// Half is half the extent on each axis: the radius where the shape is round, and +Inf on z if it is endlessly tall.
	Half dmath.Vec3
	// LossDB is what a signal loses in crossing the shape, or +Inf if nothing gets through.
	LossDB float64
}

// gap returns how much the shape would have to grow to touch p, which is negative inside it. A growing
// shape keeps its edges sharp, so the gap is never more than the distance.
func (s *Shape) gap(p dmath.Vec3) float64 {
	p = p.Sub(s.Center)
	switch s.Form {
	case Sphere:
		return p.Len() - s.Half.X
	case Cylinder:
		return max(level(p).Len()-s.Half.X, math.Abs(p.Z)-s.Half.Z)
	}
	return max(math.Abs(p.X)-s.Half.X, math.Abs(p.Y)-s.Half.Y, math.Abs(p.Z)-s.Half.Z)
}

// normal returns the direction in which the gap grows at p.
func (s *Shape) normal(p dmath.Vec3) dmath.Vec3 {
	gap := s.gap(p)
	switch p = p.Sub(s.Center); {
	case s.Form == Sphere:
		return p.Unit()
	case gap == math.Abs(p.Z)-s.Half.Z:
		return dmath.Vec3{Z: math.Copysign(1, p.Z)}
	case s.Form == Cylinder:
		return level(p).Unit()
	case gap == math.Abs(p.X)-s.Half.X:
		return dmath.Vec3{X: math.Copysign(1, p.X)}
	}
	return dmath.Vec3{Y: math.Copysign(1, p.Y)}
}

func level(v dmath.Vec3) dmath.Vec3 { return dmath.Vec3{X: v.X, Y: v.Y} }

// apart reports whether the shape's bounds miss the box with that centre and those half extents.
func (s *Shape) apart(center, half *dmath.Vec3) bool {
	return kernel.OneIf(math.Abs(center.X-s.Center.X) > half.X+s.Half.X)|
		kernel.OneIf(math.Abs(center.Y-s.Center.Y) > half.Y+s.Half.Y)|
		kernel.OneIf(math.Abs(center.Z-s.Center.Z) > half.Z+s.Half.Z) != 0
}

// within reports whether the shape's bounds, grown by pad, come within a distance of a point.
func (s *Shape) within(p *dmath.Vec3, distance, pad float64) bool {
	beyond := func(d, half float64) float64 {
		d = math.Abs(d) - half - pad
		return math.Float64frombits(math.Float64bits(d) &^ uint64(int64(math.Float64bits(d))>>63)) // At least 0, without a branch.
	}
	h := dmath.Vec3{X: beyond(p.X-s.Center.X, s.Half.X), Y: beyond(p.Y-s.Center.Y, s.Half.Y), Z: beyond(p.Z-s.Center.Z, s.Half.Z)}
	return h.Dot(h) <= distance*distance
}

// blocks is what [Set.Blocks] finds of one shape, to the last bit.
func (s *Shape) blocks(from, offset dmath.Vec3) bool {
	if !s.span(from, offset, 0).touches() {
		return false
	}
	half := offset.Scale(0.5)
	center, half := from.Add(half), absolute(half)
	return !s.apart(&center, &half)
}

// A span is the values of t for which from + t*offset lies in something. It is empty unless enter <= exit.
type span struct{ enter, exit float64 }

var (
	always = span{math.Inf(-1), math.Inf(1)}
	never  = span{math.Inf(1), math.Inf(-1)}
)

func (a span) and(b span) span { return span{max(a.enter, b.enter), min(a.exit, b.exit)} }

// touches reports whether the span has a point between the segment's ends.
func (a span) touches() bool { return a.enter <= a.exit && a.exit > 0 && a.enter < 1 }

// span intersects a line with the shape, grown by pad. A line along a side counts as inside, so that
// nothing slips between boxes that abut. One along the top does not, so that agents can stand on a floor.
func (s *Shape) span(from, offset dmath.Vec3, pad float64) span {
	p := from.Sub(s.Center)
	switch {
	case s.Form == Sphere:
		return ball(p, offset, s.Half.X+pad)
	case offset.Z == 0 && math.Abs(p.Z) == s.Half.Z+pad:
		return never
	case s.Form == Cylinder:
		return ball(level(p), level(offset), s.Half.X+pad).and(slab(p.Z, offset.Z, s.Half.Z+pad))
	}
	return slab(p.X, offset.X, s.Half.X+pad).and(slab(p.Y, offset.Y, s.Half.Y+pad)).and(slab(p.Z, offset.Z, s.Half.Z+pad))
}

func slab(p, d, half float64) span {
	switch {
	case d != 0:
		half = math.Copysign(half, d)
		return span{(-half - p) / d, (half - p) / d}
	case math.Abs(p) <= half:
		return always
	}
	return never
}

// ball works from the line's closest approach, which loses no precision when the ball is small and far.
func ball(p, d dmath.Vec3, radius float64) span {
	length2, closest := d.Dot(d), 0.0
	if length2 > 0 {
		closest = -p.Dot(d) / length2
	}
	miss := p.Add(d.Scale(closest))
	depth2 := dmath.Mul(radius, radius) - miss.Dot(miss)
	switch {
	case !(depth2 >= 0):
		return never
	case length2 == 0:
		return always
	}
	half := math.Sqrt(depth2 / length2)
	return span{closest - half, closest + half}
}
