package grid

import (
	"iter"
	"math"

	"github.com/retick/retick/dmath"
)

// Region is a part of the plane in which to search by real position, in a [Definition.Continuous] model.
// It includes its rim, and goes on across a wrapped edge.
type Region struct {
	from   Place
	radius float64
	cosine float64 // of the widest angle from the heading, or -1 for all round
}

// Disc returns all that lies within radius of a position.
func Disc(center dmath.Vec2, radius float64) Region { return Region{Place{At: center}, radius, -1} }

// Cone returns the part of a disc that lies ahead of a place. The angle is the whole cone's, so 180 is half a disc.
func Cone(from Place, radius, degrees float64) Region {
	return Region{Place{from.At, from.Heading.Unit()}, radius, direction(min(max(degrees, 0), 360) / 2).X}
}

// holds reports whether the region reaches an offset from its centre, whose squared length is given too.
func (r *Region) holds(d dmath.Vec2, length2 float64) bool {
	const slack = 1e-12 // The rim of a cone, such as the diagonal of one of 90°, must not fall to rounding.
	return length2 <= r.radius*r.radius && (r.cosine == -1 || d.Dot(r.from.Heading) >= (r.cosine-slack)*math.Sqrt(length2))
}

// Within yields the entities of a kind in a region, nearest first, each with the way to it from the
// region's centre. Those equally near come in a random order.
func (v *View[P, C, E, G]) Within(kind Kind, r Region) iter.Seq2[Entity[E], dmath.Vec2] {
	return func(yield func(Entity[E], dmath.Vec2) bool) {
		v.eachWithin(kind, r, func(e *Entity[E], way dmath.Vec2) bool { return yield(*e, way) })
	}
}

// Within is as [View.Within]. It yields those that were in the region at its start, and are not yet gone.
func (u *Universe[P, C, E, G]) Within(kind Kind, r Region) iter.Seq2[*Entity[E], dmath.Vec2] {
	return func(yield func(*Entity[E], dmath.Vec2) bool) { u.eachWithin(kind, r, yield) }
}

// NearestWithin returns the first entity that Within would yield, if there is one.
func (v *View[P, C, E, G]) NearestWithin(kind Kind, r Region) (Entity[E], bool) {
	return copyOf(v.nearestWithin(kind, r))
}

// NearestWithin returns the first entity that Within would yield, if there is one.
func (u *Universe[P, C, E, G]) NearestWithin(kind Kind, r Region) (*Entity[E], bool) {
	e := u.nearestWithin(kind, r)
	return e, e != nil
}

func (v *View[P, C, E, G]) eachWithin(kind Kind, r Region, yield func(*Entity[E], dmath.Vec2) bool) {
	start := len(v.found)
	v.searchRegion(v.w.group(kind), &r, maxRadius, func(h hit) { v.found = append(v.found, h) })
	v.yieldFound(start, func(e *Entity[E]) bool { return yield(e, v.w.between(r.from.At, v.w.placeOf(e).At)) })
}

func (v *View[P, C, E, G]) nearestWithin(kind Kind, r Region) *Entity[E] {
	g, best := v.w.group(kind), noHit
	for reach := 1; ; reach *= 4 {
		if v.w.isSparse(g, reach) {
			reach = maxRadius
		}
		v.searchRegion(g, &r, reach, func(h hit) {
			if h.compare(best) < 0 {
				best = h
			}
		})
		if far := float64(reach); reach >= maxRadius || far >= r.radius || best.distance2 < ordinal(far*far) {
			break
		}
	}
	if best == noHit {
		return nil
	}
	return v.w.row(best.at)
}

// searchRegion visits a group's entities in a region, but perhaps not those beyond reach on either axis.
// In a wrapped plane it first brings the region's centre inside.
func (v *View[P, C, E, G]) searchRegion(g *group, r *Region, reach int, visit func(hit)) {
	w := v.w
	if !finite(r.from.At) || !(r.radius >= 0) {
		return
	}
	inside := w.confineReal(r.from.At)
	if w.wrap {
		r.from.At = inside
	}
	cells := Square(cellUnder(inside), int(min(math.Ceil(r.radius), float64(reach))))
	v.search(g, cells, cells.radius, func(e *Entity[E], _ int) {
		d := w.between(r.from.At, w.placeOf(e).At)
		if length2 := d.Dot(d); r.holds(d, length2) {
			visit(hit{ordinal(length2), v.lot(cells.center, e.id), e.row})
		}
	})
}

// ordinal returns a whole number that sorts as x does, which must not be negative.
func ordinal(x float64) int { return int(math.Float64bits(x)) }
