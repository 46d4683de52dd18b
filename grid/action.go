package grid

import "unsafe"

// Action is a plain struct that says what an entity wants, with the rule that applies it.
//
// Others may have acted since the entity decided, so Apply checks again what it depends on: that
// the crumb is still there, or the prey still alive. It is not called if the entity itself is gone.
type Action[P, C, E, G any] interface {
	Apply(u *Universe[P, C, E, G], self *Entity[E])
}

// Do asks for an action of the model's own. A model may have any number of action types.
func Do[P, C, E, G any, A Action[P, C, E, G]](t *Turn[P, C, E, G], action A) {
	if t.open.action != nil {
		t.closeOrder()
	}
	if unsafe.Sizeof(action) == 0 { // An interface holds it without allocating.
		t.open.action = action
	} else {
		t.open.action = keep(t, action)
	}
}

// An order is a move and then an action, either of which may be zero.
type order[P, C, E, G any] struct {
	action Action[P, C, E, G]
	by     Pos
}

func (t *Turn[P, C, E, G]) closeOrder() {
	t.orders, t.open = append(t.orders, t.open), order[P, C, E, G]{}
}

// A store keeps a turn's actions of one type until the phase ends, so that its orders can point to them.
type store interface{ empty() }

type storeOf[P, C, E, G any, A Action[P, C, E, G]] struct{ actions []kept[P, C, E, G, A] }

func (s *storeOf[P, C, E, G, A]) empty() { s.actions = s.actions[:0] }

type kept[P, C, E, G any, A Action[P, C, E, G]] struct{ action A }

func (k *kept[P, C, E, G, A]) Apply(u *Universe[P, C, E, G], self *Entity[E]) {
	k.action.Apply(u, self)
}

func keep[P, C, E, G any, A Action[P, C, E, G]](t *Turn[P, C, E, G], action A) Action[P, C, E, G] {
	for _, s := range t.stores {
		if s, ok := s.(*storeOf[P, C, E, G, A]); ok {
			s.actions = append(s.actions, kept[P, C, E, G, A]{action})
			return &s.actions[len(s.actions)-1]
		}
	}
	t.stores = append(t.stores, new(storeOf[P, C, E, G, A]))
	return keep(t, action)
}

// forget drops the actions of an earlier phase.
func (t *Turn[P, C, E, G]) forget() {
	t.orders, t.open = t.orders[:0], order[P, C, E, G]{}
	for _, s := range t.stores {
		s.empty()
	}
}

// apply carries out the orders of the universe's present entity, for as long as it lives.
func (u *Universe[P, C, E, G]) apply(orders []order[P, C, E, G]) {
	for i := 0; i < len(orders) && !u.self.gone; i++ {
		if by := orders[i].by; !by.isZero() {
			u.w.move(u.self, u.self.Pos().Add(by))
		}
		if action := orders[i].action; action != nil {
			action.Apply(u, u.self)
		}
	}
}

type moveTo[P, C, E, G any] struct{ to Pos }

func (a moveTo[P, C, E, G]) Apply(u *Universe[P, C, E, G], self *Entity[E]) { u.MoveTo(self, a.to) }

type set[P, C, E, G any] struct{ state E }

func (a set[P, C, E, G]) Apply(_ *Universe[P, C, E, G], self *Entity[E]) { self.State = a.state }

type setCell[P, C, E, G any] struct {
	at   Pos
	cell C
}

func (a setCell[P, C, E, G]) Apply(u *Universe[P, C, E, G], _ *Entity[E]) { *u.Cell(a.at) = a.cell }

type spawn[P, C, E, G any] struct {
	kind  Kind
	state E
}

func (a spawn[P, C, E, G]) Apply(u *Universe[P, C, E, G], self *Entity[E]) {
	u.Spawn(a.kind, self.Pos(), a.state)
}

type remove[P, C, E, G any] struct{ id int64 }

func (a remove[P, C, E, G]) Apply(u *Universe[P, C, E, G], _ *Entity[E]) {
	if e, ok := u.Entity(a.id); ok {
		u.Remove(e)
	}
}

type die[P, C, E, G any] struct{}

func (die[P, C, E, G]) Apply(u *Universe[P, C, E, G], self *Entity[E]) { u.Remove(self) }
