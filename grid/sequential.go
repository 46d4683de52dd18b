package grid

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
		if by := t.open.by; !by.isZero() {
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
