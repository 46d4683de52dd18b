package grid

import "github.com/retick/retick/internal/core/parallel"

// EachCell gives every cell its next value, all at once and in parallel. The rule is given a cell
// and what it holds, and its view shows the universe as it was before the phase.
func EachCell[P, C, E, G any](rule func(v *View[P, C, E, G], p Pos, c C) C) Phase[P, C, E, G] {
	return phaseOf(func(w *world[P, C, E, G]) {
		if len(w.nextCells) != len(w.cells) {
			w.nextCells = make([]C, len(w.cells))
		}
		tasks := parallel.Tasks(len(w.cells), cellsPerTask)
		w.beginTurns(min(tasks, w.context.Workers()))
		w.cellRule = rule
		w.context.Parallel(tasks, w.cellTask)
		w.cells, w.nextCells = w.nextCells, w.cells
	})
}

const cellsPerTask = 1 << 14

func (w *world[P, C, E, G]) updateCells(task, worker int) {
	v := &w.turns[worker].View
	for first, end := parallel.Span(task, cellsPerTask, len(w.cells)); first < end; {
		p := w.pos(first)
		n := min(w.width-p.X, end-first)
		v.updateRun(w.cellRule, p, w.cells[first:first+n], w.nextCells[first:first+n], first)
		first += n
	}
}

// updateRun stands apart so that few values have to be reloaded after each call of the rule.
//
//go:noinline
func (v *View[P, C, E, G]) updateRun(rule func(*View[P, C, E, G], Pos, C) C, p Pos, cells, next []C, first int) {
	next = next[:len(cells)]
	for i, c := range cells {
		v.stream = streamOf(v.key, int64(first+i))
		next[i] = rule(v, Pos{p.X + i, p.Y}, c)
	}
}
