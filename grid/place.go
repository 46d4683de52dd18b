package grid

import (
	"fmt"
	"math"

	"github.com/retick/retick/dmath"
)

// Place is a real position and a heading, which each entity has in a [Definition.Continuous] model.
type Place struct {
	// At is in cells: the cell (2, 0) reaches from 2 up to 3 in X, and from 0 up to 1 in Y.
	At dmath.Vec2
	// Heading is the way that the entity faces, as a vector of length 1.
	Heading dmath.Vec2
}

// placed is the place of one row. Its ID lets a diff pair it.
type placed struct {
	id    int64 `sim:"agent_id,id"`
	Place `sim:",inline"`
}

// PlaceOf returns an entity's place, or the zero value if it is gone.
func (v *View[P, C, E, G]) PlaceOf(e Entity[E]) Place {
	if found := v.w.living(&e); found != nil {
		return *v.w.placeOf(found)
	}
	return Place{}
}

// PlaceOf returns an entity's place, or the zero value if it is gone.
func (u *Universe[P, C, E, G]) PlaceOf(e *Entity[E]) Place {
	if e = u.w.living(e); e != nil {
		return *u.w.placeOf(e)
	}
	return Place{}
}

// SetPlace puts an entity at a position, or at the wall if that is beyond it. The heading may have any
// length, and if it is zero the entity keeps its own. A number that is not finite fails the step.
func (u *Universe[P, C, E, G]) SetPlace(e *Entity[E], to Place) {
	if e = u.w.living(e); e != nil {
		u.w.face(e, to.Heading)
		u.w.glide(e, to.At)
	}
}

// RandomPlace returns any position and heading, all being equally likely.
func (v *View[P, C, E, G]) RandomPlace() Place {
	r := v.Rand()
	at := dmath.Vec2{X: r.Range(0, float64(v.w.width)), Y: r.Range(0, float64(v.w.height))}
	return Place{at, r.Unit2()}
}

// Between returns the shortest way from one position to another, across a wrapped edge if that is shorter.
func (v *View[P, C, E, G]) Between(from, to dmath.Vec2) dmath.Vec2 {
	if v.w.wrap {
		from, to = v.w.confineReal(from), v.w.confineReal(to)
	}
	return v.w.between(from, to)
}

// Place returns the entity's position and heading.
func (t *Turn[P, C, E, G]) Place() Place { return *t.w.placeOf(t.self) }

// Ahead returns the cell at a distance from the entity, that many degrees clockwise of its heading.
func (t *Turn[P, C, E, G]) Ahead(distance, degrees float64) Pos {
	p := t.w.placeOf(t.self)
	way := p.Heading
	if degrees != 0 {
		way = rotate(way, t.angles.direction(degrees))
	}
	return cellUnder(p.At.Add(way.Scale(distance)))
}

// Forward moves the entity along its heading. A wall stops it on that axis.
func (t *Turn[P, C, E, G]) Forward(distance float64) { Do(t, forward[P, C, E, G]{distance}) }

// Turn turns the entity clockwise, or anticlockwise by a negative angle.
func (t *Turn[P, C, E, G]) Turn(degrees float64) {
	Do(t, veer[P, C, E, G]{t.angles.direction(degrees)})
}

// Face turns the entity towards a position, by the shortest way. If it stands there, it keeps its heading.
func (t *Turn[P, C, E, G]) Face(at dmath.Vec2) { Do(t, face[P, C, E, G]{at}) }

type forward[P, C, E, G any] struct{ distance float64 }

func (a forward[P, C, E, G]) Apply(u *Universe[P, C, E, G], self *Entity[E]) {
	p := u.w.placeOf(self)
	u.w.glide(self, p.At.Add(p.Heading.Scale(a.distance)))
}

type veer[P, C, E, G any] struct{ by dmath.Vec2 }

func (a veer[P, C, E, G]) Apply(u *Universe[P, C, E, G], self *Entity[E]) {
	if !finite(a.by) {
		u.w.fail("entity %d turned by an angle that is not finite", self.id)
		return
	}
	p := u.w.placeOf(self)
	way := rotate(p.Heading, a.by)
	p.Heading = way.Scale(1.5 - dmath.Mul(0.5, way.Dot(way))) // One step of Newton's method keeps the length at 1.
}

type face[P, C, E, G any] struct{ at dmath.Vec2 }

func (a face[P, C, E, G]) Apply(u *Universe[P, C, E, G], self *Entity[E]) {
	u.w.face(self, u.Between(u.w.placeOf(self).At, a.at))
}

func (p *population[E]) placeOf(e *Entity[E]) *Place {
	if !p.continuous {
		panic("grid: entities have places only in a model that sets Continuous")
	}
	return &p.places[e.row].Place
}

func (w *world[P, C, E, G]) face(e *Entity[E], way dmath.Vec2) {
	if !finite(way) {
		w.fail("entity %d was given a heading that is not finite", e.id)
	} else if longer := max(math.Abs(way.X), math.Abs(way.Y)); longer > 0 {
		w.placeOf(e).Heading = way.Div(longer).Unit() // So that its square neither overflows nor vanishes.
	}
}

// glide moves a living row to a position, and to the cell under it.
func (w *world[P, C, E, G]) glide(e *Entity[E], to dmath.Vec2) {
	if !w.insideReal(to) {
		if !finite(to) {
			w.fail("entity %d moved to (%v, %v), which is not finite", e.id, to.X, to.Y)
			return
		}
		to = w.confineReal(to)
	}
	w.placeOf(e).At = to
	w.put(e, Pos{int(to.X), int(to.Y)})
}

// shift keeps an entity's place within its cell, as it moves to another.
func (p *population[E]) shift(e *Entity[E], to Pos) {
	axis := func(at float64, from int32, to int) float64 {
		return min(float64(to)+(at-float64(from)), below(to+1))
	}
	at := &p.placeOf(e).At
	at.X, at.Y = axis(at.X, e.x, to.X), axis(at.Y, e.y, to.Y)
}

// firstPlace is that of a newborn: its parent's if it is born on the same cell, or else the cell's middle.
func (u *Universe[P, C, E, G]) firstPlace(e *Entity[E]) Place {
	if u.self != nil && u.self.Pos() == e.Pos() {
		return *u.w.placeOf(u.self)
	}
	draws := streamOf(u.w.key.At(headingDraws), e.id)
	return Place{middleOf(e.Pos()), draws.Unit2()}
}

// checkPlaces validates places that were loaded.
func (p *population[E]) checkPlaces() error {
	if want := len(p.rows); p.continuous && len(p.places) != want || !p.continuous && len(p.places) > 0 {
		return fmt.Errorf("there are %d places for %d entities, and Continuous is %t", len(p.places), want, p.continuous)
	}
	for i, place := range p.places {
		e := &p.rows[i]
		if place.id != e.id || !p.insideReal(place.At) || cellUnder(place.At) != e.Pos() || !(math.Abs(place.Heading.Len()-1) < 1e-9) {
			return fmt.Errorf("the place of entity %d is not on its cell, or its heading's length is not 1", e.id)
		}
	}
	return nil
}
