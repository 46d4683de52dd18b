package grid

import (
	"github.com/retick/retick/internal/parallel"
)

// Phase is one part of a step: [Simultaneous], [Shuffled], [InOrder], [EachCell] or [Edit], or
// several [Phases]. The zero value does nothing.
type Phase[P, C, E, G any] struct {
	parts []func(*world[P, C, E, G])
}

func phaseOf[P, C, E, G any](run func(*world[P, C, E, G])) Phase[P, C, E, G] {
	return Phase[P, C, E, G]{parts: []func(*world[P, C, E, G]){run}}
}

// Phases runs phases one after another. Each sees all that the earlier ones did.
func Phases[P, C, E, G any](phases ...Phase[P, C, E, G]) Phase[P, C, E, G] {
	var all Phase[P, C, E, G]
	for _, phase := range phases {
		all.parts = append(all.parts, phase.parts...)
	}
	return all
}

// Edit is middleware that may change anything. Put it first to run before each step's other
// phases, or last to run after them. It is part of the model, so it is replayed; see also [Observe].
func Edit[P, C, E, G any](edit func(u *Universe[P, C, E, G])) Phase[P, C, E, G] {
	return phaseOf(func(w *world[P, C, E, G]) { edit(w.edit()) })
}

// Shuffled gives the entities of a kind their turns one at a time, in a fresh random order.
// Each sees what the earlier ones did, as in NetLogo, Mesa and Agents.jl.
func Shuffled[P, C, E, G any](kind Kind, decide func(t *Turn[P, C, E, G])) Phase[P, C, E, G] {
	return phaseOf(func(w *world[P, C, E, G]) {
		w.queue = append(w.queue[:0], w.adults(kind)...)
		shuffle(w.queue, w.key.At(orderDraws))
		w.takeTurns(w.queue, decide)
	})
}

// InOrder is as [Shuffled], but in the order of the entities' IDs.
func InOrder[P, C, E, G any](kind Kind, decide func(t *Turn[P, C, E, G])) Phase[P, C, E, G] {
	return phaseOf(func(w *world[P, C, E, G]) { w.takeTurns(w.adults(kind), decide) })
}

// The families of draws within a phase.
const (
	editDraws = iota
	viewDraws
	orderDraws
)

// adults returns the rows of a kind that there were when the step began.
func (w *world[P, C, E, G]) adults(kind Kind) []int32 {
	g := w.group(kind)
	return g.rows[:g.adults]
}

func (w *world[P, C, E, G]) takeTurns(rows []int32, decide func(*Turn[P, C, E, G])) {
	t, u := w.beginTurns(1)[0], w.edit()
	for _, row := range rows {
		e := &w.rows[row]
		if e.gone {
			continue
		}
		t.become(e)
		decide(t)
		u.become(e)
		if len(t.orders) > 0 {
			t.closeOrder()
			u.apply(t.orders)
			t.orders = t.orders[:0]
			continue
		}
		// The rest is apply for a single order, without the loop and the calls.
		if by := t.open.by; by != (Pos{}) {
			t.open.by = Pos{}
			if to := e.Pos().Add(by); w.inside(to) && !w.tracked[uint8(e.kind)] {
				e.x, e.y = int32(to.X), int32(to.Y)
			} else {
				w.move(e, to)
			}
		}
		if action := t.open.action; action != nil {
			t.open.action = nil
			action.Apply(u, e)
		}
	}
}

// beginTurns returns a turn for each of n tasks, ready for this phase.
func (w *world[P, C, E, G]) beginTurns(n int) []*Turn[P, C, E, G] {
	for len(w.turns) < n {
		w.turns = append(w.turns, new(Turn[P, C, E, G]))
	}
	for _, t := range w.turns[:n] {
		t.begin(w, w.key.At(viewDraws))
		t.forget()
	}
	return w.turns[:n]
}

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
