package grid

import (
	"iter"
	"unsafe"

	"github.com/retick/retick/internal/core/parallel"
	"github.com/retick/retick/rng"
)

// EachCell gives every cell its next value, all at once and in parallel. The rule is given a cell
// and what it holds, and its view shows the universe as it was before the phase.
func EachCell[P, C, E, G any](rule func(v *View[P, C, E, G], p Pos, c C) C) Phase[P, C, E, G] {
	return phaseOf(func(w *world[P, C, E, G]) {
		w.spareCells()
		tasks := parallel.Tasks(len(w.cells), cellsPerTask)
		w.beginTurns(min(tasks, w.context.Workers()))
		w.cellRule = rule
		w.context.Parallel(tasks, w.cellTask)
		w.cells, w.nextCells = w.nextCells, w.cells
	})
}

const cellsPerTask = 1 << 14

// spareCells returns the cells that a phase writes while it reads the present ones.
func (w *world[P, C, E, G]) spareCells() []C {
	if len(w.nextCells) != len(w.cells) {
		w.nextCells = make([]C, len(w.cells))
	}
	return w.nextCells
}

// A band is the row that a view is updating, with those above and below it. Outside EachCell it is zero.
type band struct {
	x, y, end               int  // the cell under way, and the column before which to stop
	inner                   uint // how many of the row's cells touch no edge
	above, row, below, next unsafe.Pointer

	// Most rules draw nothing, so a cell's stream starts only when it is asked for.
	key    rng.Key // of the row's first cell
	drawnX int     // the column whose stream the view holds
}

func (w *world[P, C, E, G]) updateCells(task, worker int) {
	v := &w.turns[worker].View
	for first, end := parallel.Span(task, cellsPerTask, len(w.cells)); first < end; {
		p := w.pos(first)
		left, n := first-p.X, min(w.width-p.X, end-first)
		v.band = band{
			y: p.Y, end: p.X + n, row: unsafe.Pointer(&w.cells[left]), next: unsafe.Pointer(&w.nextCells[left]),
			key: keyOf(v.key, int64(left)), drawnX: -1,
		}
		if p.Y > 0 && p.Y < w.height-1 {
			v.band.inner = uint(max(w.width-2, 0))
			v.band.above, v.band.below = unsafe.Pointer(&w.cells[left-w.width]), unsafe.Pointer(&w.cells[left+w.width])
		}
		v.updateRow(w.cellRule, p.X)
		first += n
	}
	v.band = band{}
}

// updateRow updates the band's cells from the column x on. Every value that it holds must be saved before
// each call of the rule and loaded again after it, so it is a function of its own, and holds next to nothing.
//
//go:noinline
func (v *View[P, C, E, G]) updateRow(rule func(*View[P, C, E, G], Pos, C) C, x int) {
	for ; x < v.band.end; x++ {
		v.band.x = x
		c := rule(v, Pos{x, v.band.y}, *element[C](v.band.row, x))
		x = v.band.x
		*element[C](v.band.next, x) = c
	}
}

// element returns the ith element of an array, without a check of its bounds.
func element[C any](array unsafe.Pointer, i int) *C {
	return (*C)(unsafe.Add(array, i*int(unsafe.Sizeof(*new(C)))))
}

// Neighbors yields the eight cells round p, in the order of [Direction], as Cell would return them.
func (v *View[P, C, E, G]) Neighbors(p Pos) iter.Seq[C] {
	// It is written out in full, so that the loop in a cell rule compiles to eight loads.
	return func(yield func(C) bool) {
		var e, se, s, sw, w, nw, n, ne C
		if b, left := &v.band, p.X-1; p.Y == b.y && uint(left) < b.inner {
			above := (*[3]C)(unsafe.Pointer(element[C](b.above, left)))
			row := (*[3]C)(unsafe.Pointer(element[C](b.row, left)))
			below := (*[3]C)(unsafe.Pointer(element[C](b.below, left)))
			e, se, s, sw, w, nw, n, ne = row[2], below[2], below[1], below[0], row[0], above[0], above[1], above[2]
		} else {
			e, se, s, sw, w, nw, n, ne = v.neighborsOf(p)
		}
		_ = yield(e) && yield(se) && yield(s) && yield(sw) && yield(w) && yield(nw) && yield(n) && yield(ne)
	}
}

func (v *View[P, C, E, G]) neighborsOf(p Pos) (e, se, s, sw, w, nw, n, ne C) {
	if g := v.w; p.X > 0 && p.Y > 0 && p.X < g.width-1 && p.Y < g.height-1 {
		left := g.number(p) - 1
		above, row, below := g.cells[left-g.width:][:3], g.cells[left:][:3], g.cells[left+g.width:][:3]
		return row[2], below[2], below[1], below[0], row[0], above[0], above[1], above[2]
	}
	at := func(direction int) C { return v.Cell(p.Add(Direction(direction))) }
	return at(0), at(1), at(2), at(3), at(4), at(5), at(6), at(7)
}
