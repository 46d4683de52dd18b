package grid

import (
	"cmp"
	"iter"
	"math"
	"slices"

	"github.com/retick/retick/rng"
)

// A hit is an entity or a cell that a search found.
type hit struct {
	distance2 int // or any number that sorts as it does
	lot       rng.Key
	at        int32 // its row or its number
}

var noHit = hit{distance2: math.MaxInt}

func (h hit) compare(other hit) int {
	if h.distance2 != other.distance2 {
		return cmp.Compare(h.distance2, other.distance2)
	}
	return cmp.Compare(h.lot, other.lot)
}

// Entities yields the entities of a kind in an area, nearest to its centre first, in a straight
// line. Those equally near come in a random order, so that no direction or ID has an edge.
func (v *View[P, C, E, G]) Entities(kind Kind, a Area) iter.Seq[Entity[E]] {
	return func(yield func(Entity[E]) bool) {
		v.eachNear(kind, a, func(e *Entity[E]) bool { return yield(*e) })
	}
}

func (v *View[P, C, E, G]) eachNear(kind Kind, a Area, yield func(*Entity[E]) bool) {
	start := len(v.found)
	v.search(v.w.group(kind), a, a.radius, func(e *Entity[E], distance2 int) {
		v.found = append(v.found, hit{distance2, v.lot(a.center, e.id), e.row})
	})
	v.yieldFound(start, yield)
}

// yieldFound yields the hits from start on, nearest first, and takes them off the stack.
func (v *View[P, C, E, G]) yieldFound(start int, yield func(*Entity[E]) bool) {
	hits := v.found[start:]
	slices.SortFunc(hits, hit.compare)
	for _, h := range hits {
		if e := v.w.row(h.at); !e.gone && !yield(e) {
			break
		}
	}
	v.found = v.found[:start]
}

// Nearest returns the first entity that Entities would yield, if there is one.
func (v *View[P, C, E, G]) Nearest(kind Kind, a Area) (Entity[E], bool) {
	return copyOf(v.nearest(kind, a))
}

func (v *View[P, C, E, G]) nearest(kind Kind, a Area) *Entity[E] {
	w := v.w
	g := w.group(kind)
	if a.radius != 0 || !w.inside(a.center) {
		return v.nearestAround(g, a)
	}
	if !g.fresh.Load() {
		w.reindex(g)
	}
	if first := g.heads[w.number(a.center)]; first != 0 {
		return v.pickOn(g, first)
	}
	return nil
}

func (v *View[P, C, E, G]) nearestAround(g *group, a Area) *Entity[E] {
	w, best := v.w, noHit
	for reach := firstReach; ; reach *= 4 {
		if w.isSparse(g, min(reach, a.radius)) {
			reach = maxRadius
		}
		v.search(g, a, reach, func(e *Entity[E], distance2 int) {
			if distance2 > best.distance2 {
				return
			}
			if h := (hit{distance2, v.lot(a.center, e.id), e.row}); h.compare(best) < 0 {
				best = h
			}
		})
		if best.settles(a, reach) {
			break
		}
	}
	if best == noHit {
		return nil
	}
	return w.row(best.at)
}

// firstReach is how far a search for the nearest looks before it looks further.
const firstReach = 4

// settles reports whether a search within reach need not go on.
func (h hit) settles(a Area, reach int) bool {
	return reach >= min(a.radius, maxRadius) || h.distance2 <= reach*reach
}

// pickOn returns the entity with the lowest lot among those of one cell, or nil.
func (v *View[P, C, E, G]) pickOn(g *group, first int32) (best *Entity[E]) {
	for l := first; l != 0; l = g.links[l].next {
		if e := v.w.row(l - 1); e != v.self && (best == nil || v.lot(e.Pos(), e.id) < v.lot(e.Pos(), best.id)) {
			best = e
		}
	}
	return best
}

// isSparse reports whether it is quicker to try all of a group than the cells within reach.
func (g *plane) isSparse(of *group, reach int) bool {
	side := 2*min(max(reach, 0), maxRadius) + 1
	return len(of.rows) < min(side, g.width)*min(side, g.height)
}

// search visits, in no particular order, a group's entities in an area. It may leave out those
// beyond reach on either axis.
func (v *View[P, C, E, G]) search(g *group, a Area, reach int, visit func(e *Entity[E], distance2 int)) {
	w := v.w
	if w.isSparse(g, min(reach, a.radius)) {
		center, roundTheEdge := a.center, math.MaxInt
		if w.wrap {
			center, roundTheEdge = w.confine(center), w.height-a.radius
		}
		for _, row := range g.rows {
			e := w.row(row)
			if dy := abs(int(e.y) - center.Y); dy > a.radius && dy < roundTheEdge {
				continue
			}
			if d := w.offset(center, e.Pos()); a.holds(d) && !e.gone && e != v.self {
				visit(e, d.length2())
			}
		}
		return
	}
	ix := w.indexed(g)
	w.scan(a, reach, func(r run) bool {
		for i, l := range ix.heads[r.first:][:r.n] {
			for ; l != 0; l = ix.links[l].next {
				if e := w.row(l - 1); e != v.self {
					visit(e, Pos{r.offset.X + i, r.offset.Y}.length2())
				}
			}
		}
		return true
	})
}
