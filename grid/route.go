package grid

import (
	"fmt"
	"iter"
	"math"
	"slices"
	"sync"
	"sync/atomic"
)

// Route says how to cross the cells, and where to. The grid works out every cell's distance to the nearest
// goal. That is a cache and no part of the state: it is worked out again only when a cost or a goal has changed.
//
// Ways go from a cell to one of its eight neighbours, and never cut the corner of a blocked cell.
// Costs and goals are read once in each phase that uses the route, when it first does.
type Route[P, C, E, G any] struct {
	// Cost is that of a step onto a cell: at least 1, or [Blocked]. A diagonal step costs √2 times as much.
	Cost func(v *View[P, C, E, G], p Pos, c C) float64
	// Goal picks the cells to reach. A route that only serves [View.Path] needs none.
	Goal func(v *View[P, C, E, G], p Pos, c C) bool
}

// Blocked is the cost of a cell that cannot be entered, and the distance of one from which no way leads to a goal.
const Blocked = math.MaxFloat64

// Distance returns the cost of the cheapest way from a cell to a goal of one of the [Definition.Routes].
func (v *View[P, C, E, G]) Distance(route int, from Pos) float64 {
	if !v.Contains(from) {
		return Blocked
	}
	return v.w.route(route).distances[v.w.number(v.w.confine(from))]
}

// Downhill yields the neighbours of a cell that are nearer to a goal of a route, starting with the one on
// the cheapest way. Those equally good come in a random order. From a goal it yields none.
func (v *View[P, C, E, G]) Downhill(route int, from Pos) iter.Seq[Pos] {
	return func(yield func(Pos) bool) {
		var steps [8]hit
		for _, h := range v.downhill(route, from, steps[:0]) {
			if !yield(v.w.pos(int(h.at))) {
				return
			}
		}
	}
}

func (v *View[P, C, E, G]) downhill(route int, from Pos, steps []hit) []hit {
	if !v.Contains(from) {
		return nil
	}
	t, here := v.w.route(route), v.w.number(v.w.confine(from))
	for way, next := range t.moves(here) {
		if next >= 0 && t.distances[next] < t.distances[here] {
			steps = append(steps, hit{ordinal(t.distances[next] + t.stepCost(way, next)), v.lot(from, int64(next)), int32(next)})
		}
	}
	slices.SortFunc(steps, hit.compare)
	return steps
}

// StepDown moves the entity one cell along the cheapest way to a goal of a route, if there is one.
func (t *Turn[P, C, E, G]) StepDown(route int) {
	for next := range t.Downhill(route, t.Pos()) {
		t.MoveTo(next)
		break
	}
}

// Path returns the cells of one cheapest way at a route's costs, without the first, if there is a way.
func (v *View[P, C, E, G]) Path(route int, from, to Pos) ([]Pos, bool) {
	if !v.Contains(from) || !v.Contains(to) {
		return nil, false
	}
	t := v.w.route(route)
	t.Lock()
	defer t.Unlock()
	return t.path(v.w.confine(from), v.w.confine(to))
}

// routeCache is a route's terrain, as it was read in one phase.
type routeCache[P, C, E, G any] struct {
	sync.Mutex
	terrain
	phase atomic.Int64
	view  View[P, C, E, G] // Its own, so that no cost depends on who asked first.
}

// route returns a route's cache, up to date. Parallel readers may all call it.
func (w *world[P, C, E, G]) route(i int) *routeCache[P, C, E, G] {
	if uint(i) >= uint(len(w.routes)) {
		panic(fmt.Sprintf("grid: route %d is not one of the definition's Routes", i))
	}
	r := &w.routes[i]
	if r.phase.Load() != w.phase {
		w.survey(r, w.model.Routes[i])
	}
	return r
}

func (w *world[P, C, E, G]) survey(r *routeCache[P, C, E, G], route Route[P, C, E, G]) {
	r.Lock()
	defer r.Unlock()
	if r.phase.Load() == w.phase {
		return
	}
	if r.costs == nil {
		r.terrain = newTerrain(w.plane)
	}
	v := &r.view
	v.begin(w, w.context.Key("grid.route"))
	for p, c := range v.AllCells() {
		cost := min(route.Cost(v, p, c), Blocked)
		if !(cost >= 1) {
			panic(fmt.Sprintf("grid: a route's Cost is %v at (%d, %d); it must be at least 1, or grid.Blocked", cost, p.X, p.Y))
		}
		r.set(w.number(p), cost, route.Goal != nil && route.Goal(v, p, c))
	}
	r.measure()
	r.phase.Store(w.phase)
}
