package grid

import (
	"math/bits"
	"slices"

	"github.com/retick/retick/internal/core/parallel"
	"github.com/retick/retick/rng"
)

// Simultaneous lets all entities of a kind decide in parallel, on the same state. Then each one's
// actions are applied, in an order hashed from the seed, the step and the IDs, so that low IDs have no edge.
func Simultaneous[P, C, E, G any](kind Kind, decide func(t *Turn[P, C, E, G])) Phase[P, C, E, G] {
	return phaseOf(func(w *world[P, C, E, G]) {
		w.deciders, w.decide = w.adults(kind), decide
		n := len(w.deciders)
		w.decisions = slices.Grow(w.decisions[:0], n)[:n]
		turns := w.beginTurns(parallel.Tasks(n, turnsPerTask))
		w.context.Parallel(len(turns), w.decideTask)
		made := w.decisions[:0]
		for _, t := range turns {
			made = append(made, t.decided...)
		}
		u := w.edit()
		for _, d := range w.sorter.sort(made) {
			u.become(&w.rows[d.row])
			u.apply(turns[d.task].orders[d.first:d.end])
		}
	})
}

const turnsPerTask = 256

// A decision is the orders that one entity gave, within those of a task's turn.
type decision struct {
	rank                  rng.Key
	row, task, first, end int32
}

// A batch is the decisions of one task.
type batch struct {
	ranks   rng.Key
	decided []decision
	task    int32
	closed  int32 // how many of the turn's orders belong to those
}

// decideSome gives a task's entities their turns. One that asks for nothing leaves no decision to sort.
func (w *world[P, C, E, G]) decideSome(task, _ int) {
	t := w.turns[task]
	start, end := parallel.Span(task, turnsPerTask, len(w.deciders))
	t.batch = batch{ranks: w.key.At(orderDraws), decided: w.decisions[start:start], task: int32(task)}
	for _, row := range w.deciders[start:end] {
		if e := &t.w.rows[row]; !e.gone {
			t.become(e)
			if t.w.decide(t); t.open.action != nil || !t.open.by.isZero() || len(t.orders) > int(t.closed) {
				t.closeDecision()
			}
		}
	}
}

func (t *Turn[P, C, E, G]) closeDecision() {
	t.closeOrder()
	first := t.closed
	t.closed = int32(len(t.orders))
	t.decided = append(t.decided, decision{t.ranks.At(t.self.id), t.self.row, t.task, first, t.closed})
}

// sorter orders decisions by rank in linear time, which it can because ranks are uniform.
type sorter struct {
	starts []int32
	sorted []decision
}

func (s *sorter) sort(decisions []decision) []decision {
	n := len(decisions)
	width := bits.Len(uint(n))
	s.starts = slices.Grow(s.starts[:0], 1<<width+1)[:1<<width+1]
	s.sorted = slices.Grow(s.sorted[:0], n)[:n]
	starts, sorted, shift := s.starts, s.sorted, 64-width
	clear(starts)
	for i := range decisions {
		starts[decisions[i].rank>>shift+1]++
	}
	for b := 1; b < len(starts); b++ {
		starts[b] += starts[b-1]
	}
	for _, d := range decisions {
		sorted[starts[d.rank>>shift]] = d
		starts[d.rank>>shift]++
	}
	for i := 1; i < n; i++ {
		for j := i; j > 0 && sorted[j].rank < sorted[j-1].rank; j-- {
			sorted[j], sorted[j-1] = sorted[j-1], sorted[j]
		}
	}
	return sorted
}
