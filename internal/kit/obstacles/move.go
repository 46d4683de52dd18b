package obstacles

import (
	"math"

	"github.com/retick/retick/dmath"
)

// mostLegs bounds the bounces and faces that one path follows. A sphere that has more stops where it has got to.
const mostLegs = 32

// farthest keeps squared lengths finite. It is beyond every shape and every box.
const farthest = 1e18

// Body is a sphere on the move.
type Body struct {
	Position, Velocity  dmath.Vec3
	Radius, Restitution float64
}

// Move takes a body in a straight line toward a finite point. It bounces off shapes and obeys the
// world's faces on the way, and returns the number of shapes that it hit. A body that meets neither
// arrives exactly. One that starts too near a shape can only move away from it.
func (s *Set) Move(b *Body, to dmath.Vec3) (hits int) {
	offset := to.Scale(0.5).Sub(b.Position.Scale(0.5)) // The whole may overflow.
	offset = offset.Scale(min(2, farthest/longest(offset)))
	for range mostLegs {
		share, axis := s.world.face(b.Position, offset)
		leg := offset.Scale(share)
		if hit, ok := s.first(b.Position, leg, b.Radius+s.skin); ok {
			t := max(0, hit.t+s.skin/leg.Dot(hit.normal))
			b.Position, offset = s.world.clamp(b.Position.Add(leg.Scale(t))), offset.Scale(1-dmath.Mul(t, share))
			offset = b.bounce(offset, hit.normal)
			hits++
		} else if axis < 0 {
			b.Position = s.world.clamp(to)
			break
		} else {
			b.Position, offset = s.world.clamp(b.Position.Add(leg)), offset.Scale(1-share)
			hits += s.passFace(b, &offset, axis)
		}
		to = b.Position.Add(offset)
	}
	return hits
}

// bounce turns the velocity, and returns what becomes of the rest of the way.
func (b *Body) bounce(offset, normal dmath.Vec3) dmath.Vec3 {
	if closing := b.Velocity.Dot(normal); closing < 0 {
		b.Velocity = b.Velocity.Sub(normal.Scale((1 + b.Restitution) * closing))
	}
	factor := 1 + b.Restitution
	if longest(normal) < 1 { // Rounding must not leave a slide pointing into a curved surface.
		factor += 0x1p-30
	}
	return offset.Sub(normal.Scale(factor * offset.Dot(normal)))
}

// passFace applies the boundary to a body that has reached a face. It returns 1 if a shape stood in the way.
func (s *Set) passFace(b *Body, offset *dmath.Vec3, axis int) (hits int) {
	if s.world.Boundary == Reflect {
		*component(offset, axis) *= -1
		*component(&b.Velocity, axis) *= -1
		return 0
	}
	beyond := s.world.across(b.Position, *offset, axis)
	if room := s.Clearance(beyond); room <= b.Radius && room < s.Clearance(b.Position) {
		var normal dmath.Vec3
		*component(&normal, axis) = math.Copysign(1, *component(&beyond, axis))
		*offset = b.bounce(*offset, normal)
		return 1
	}
	if b.Position = beyond; s.world.Boundary == Teleport {
		*component(offset, axis) = 0
	}
	return 0
}

// Free returns a distance that a sphere at p can go in any direction, and meet neither a shape nor a face.
func (s *Set) Free(p dmath.Vec3, radius float64) float64 {
	free := s.Clearance(p) - radius - dmath.Mul(4, s.skin)
	if s.world.Boundary != Open {
		free = min(free, dmath.Mul(s.world.Half-longest(p), 0.999))
	}
	return max(free, 0)
}

type hit struct {
	t      float64
	normal dmath.Vec3
	id     int32
}

// first finds where a segment first runs into a shape that is grown by pad. Ties go to the earlier shape.
func (s *Set) first(from, offset dmath.Vec3, pad float64) (best hit, found bool) {
	var path path
	s.grid.cut(&path, from, offset, pad)
	for piece := 0; piece < path.pieces && !(found && path.pieceAt(best.t) < piece-1); piece++ {
		for _, id := range s.grid.along(&path, piece) {
			shape, t := &s.shapes[id], 0.0
			if shape.apart(&path.center, &path.half) {
				continue
			}
			// Shapes are convex, so from within the pad only the first direction matters.
			if shape.gap(from) > pad {
				in := shape.span(from, offset, pad)
				if !(in.enter <= in.exit && in.enter <= 1 && in.exit >= 0) {
					continue
				}
				t = max(in.enter, 0)
			}
			if found && (t > best.t || t == best.t && id >= best.id) {
				continue
			}
			if normal := shape.normal(from.Add(offset.Scale(t))); normal.Dot(offset) < 0 {
				best, found = hit{t, normal, id}, true
			}
		}
	}
	return best, found
}

// holds reports whether a point is within the world and off its faces.
func (w World) holds(p dmath.Vec3) bool {
	return math.Abs(p.X) < w.Half && math.Abs(p.Y) < w.Half && math.Abs(p.Z) < w.Half
}

// face returns the share of a segment that lies before the first face that it passes, and that face's axis.
// If there is none, they are 1 and -1.
func (w World) face(from, offset dmath.Vec3) (share float64, axis int) {
	share, axis = 1, -1
	if w.Boundary == Open || w.holds(from.Add(offset)) {
		return share, axis
	}
	for k := range 3 {
		p, d := *component(&from, k), *component(&offset, k)
		if end := p + d; math.Abs(end) > w.Half || end == w.Half && d > 0 && w.Boundary == Periodic {
			if t := min(max((math.Copysign(w.Half, d)-p)/d, 0), 1); axis < 0 || t < share {
				share, axis = t, k
			}
		}
	}
	return share, axis
}

// across returns the point opposite to one at which a segment leaves the world.
func (w World) across(p, offset dmath.Vec3, axis int) dmath.Vec3 {
	*component(&p, axis) = -math.Copysign(w.Half, *component(&offset, axis))
	return w.clamp(p)
}

// clamp undoes the rounding that may leave a point outside the world.
func (w World) clamp(p dmath.Vec3) dmath.Vec3 {
	if w.Boundary == Open || w.holds(p) {
		return p
	}
	high := w.Half
	if w.Boundary == Periodic {
		high = math.Nextafter(high, 0)
	}
	return dmath.Vec3{X: min(max(p.X, -w.Half), high), Y: min(max(p.Y, -w.Half), high), Z: min(max(p.Z, -w.Half), high)}
}
