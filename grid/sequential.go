package grid

// Shuffled gives the entities of a kind their turns one at a time, in a fresh random order.
// Each sees what the earlier ones did, as in NetLogo, Mesa and Agents.jl.
func Shuffled[P, C, E, G any](kind Kind, decide func(t *Turn[P, C, E, G])) Phase[P, C, E, G] {
	return phaseOf(func(w *world[P, C, E, G]) {
		w.queue = append(w.queue[:0], w.adults(kind)...)
		if order := w.key.At(orderDraws); w.model.Lineage {
			w.rankQueue(order)
		} else {
			shuffle(w.queue, order)
		}
		w.takeTurns(decide)
	})
}

// InOrder is as [Shuffled], but in the order of the entities' IDs.
func InOrder[P, C, E, G any](kind Kind, decide func(t *Turn[P, C, E, G])) Phase[P, C, E, G] {
	return phaseOf(func(w *world[P, C, E, G]) {
		w.queue = append(w.queue[:0], w.adults(kind)...)
		w.takeTurns(decide)
	})
}

// takeTurns goes through the queue. It fetches each entity a turn early, so that no turn starts with a wait for memory.
func (w *world[P, C, E, G]) takeTurns(decide func(*Turn[P, C, E, G])) {
	if len(w.queue) == 0 {
		return
	}
	w.queue = append(w.queue, w.queue[0]) // For the last turn to fetch.
	t := w.beginTurns(1)[0]
	w.edit()
	next := &w.rows[w.queue[0]]
	nextID := next.id
	for _, row := range w.queue[1:] {
		e, id := next, nextID
		next = &w.rows[row]
		nextID = next.id
		if e.gone {
			continue
		}
		t.stream, w.universe.stream = streamOf(t.key, id), streamOf(w.universe.key, id)
		t.self, w.universe.self = e, e
		decide(t)
		if len(t.orders) > 0 {
			t.applyAll()
			continue
		}
		// The rest is applyAll for a single order, without the loop and the calls.
		if by := t.open.by; !by.isZero() {
			t.open.by = Pos{}
			if to := e.Pos().Add(by); w.inside(to) && !w.tracked[uint8(e.kind)] && !w.continuous {
				e.x, e.y = int32(to.X), int32(to.Y)
			} else {
				w.move(e, to)
			}
		}
		if action := t.open.action; action != nil {
			t.open.action = nil
			action.Apply(&w.universe, e)
		}
	}
}

func (t *Turn[P, C, E, G]) applyAll() {
	t.closeOrder()
	t.w.universe.apply(t.orders)
	t.orders = t.orders[:0]
}
