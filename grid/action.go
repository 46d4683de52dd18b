package grid

// Action is a plain struct that says what an entity wants, with the rule that applies it.
//
// Others may have acted since the entity decided, so Apply checks again what it depends on: that
// the crumb is still there, or the prey still alive. It is not called if the entity itself is gone.
type Action[P, C, E, G any] interface {
	Apply(u *Universe[P, C, E, G], self *Entity[E])
}

// Do asks for an action of the model's own. A model may have any number of action types.
func Do[P, C, E, G any, A Action[P, C, E, G]](t *Turn[P, C, E, G], action A) {
	for i := range t.rules {
		if queue, ok := t.rules[i].queue.(*[]A); ok {
			t.orders = append(t.orders, order{rule: int32(i), item: int32(len(*queue))})
			*queue = append(*queue, action)
			return
		}
	}
	t.rules = append(t.rules, newRule[P, C, E, G, A]())
	Do(t, action)
}

// An order is one action that was asked for: a move, or an item in the queue of one of the turn's rules.
type order struct {
	rule, item int32
	by         Pos
}

const moveRule = -1

// A rule keeps the actions of one type by value, which an interface could not do without allocating.
type rule[P, C, E, G any] struct {
	queue any // *[]A
	apply func(u *Universe[P, C, E, G], self *Entity[E], item int32)
	empty func()
}

func newRule[P, C, E, G any, A Action[P, C, E, G]]() rule[P, C, E, G] {
	queue := new([]A)
	return rule[P, C, E, G]{
		queue: queue,
		apply: func(u *Universe[P, C, E, G], self *Entity[E], item int32) { (*queue)[item].Apply(u, self) },
		empty: func() { *queue = (*queue)[:0] },
	}
}

// forget drops the actions of an earlier phase.
func (t *Turn[P, C, E, G]) forget() {
	t.orders = t.orders[:0]
	for i := range t.rules {
		t.rules[i].empty()
	}
}

// apply carries out some of a turn's orders, for as long as their entity lives.
func (u *Universe[P, C, E, G]) apply(t *Turn[P, C, E, G], orders []order, e *Entity[E]) {
	u.self, u.subject = e, e.id
	for i := 0; i < len(orders) && !e.gone; i++ {
		if o := &orders[i]; o.rule == moveRule {
			u.w.move(e, Pos{int(e.x) + o.by.X, int(e.y) + o.by.Y})
		} else {
			t.rules[o.rule].apply(u, e, o.item)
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
