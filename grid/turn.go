package grid

// Turn is one entity's view, in which it decides what to do. Its actions are applied afterwards,
// in the order in which it asked for them, so nothing that it sees changes while it decides.
type Turn[P, C, E, G any] struct {
	View[P, C, E, G]

	orders []order[P, C, E, G]
	open   order[P, C, E, G] // the last order, which is often the only one
	stores []store
	angles angles
	batch
}

// ID returns the entity's ID.
func (t *Turn[P, C, E, G]) ID() int64 { return t.self.id }

// Kind returns the entity's kind.
func (t *Turn[P, C, E, G]) Kind() Kind { return t.self.kind }

// Pos returns the cell that the entity stands on.
func (t *Turn[P, C, E, G]) Pos() Pos { return t.self.Pos() }

// State returns the entity's own data.
func (t *Turn[P, C, E, G]) State() E { return t.self.State }

// Adjacent reports whether p is the entity's cell or one of the eight round it.
func (t *Turn[P, C, E, G]) Adjacent(p Pos) bool { return t.Offset(t.Pos(), p).length2() <= 2 }

// Move moves the entity by an offset. A wall stops it on that axis.
func (t *Turn[P, C, E, G]) Move(by Pos) {
	if t.open.action != nil || !t.open.by.isZero() {
		t.closeOrder()
	}
	t.open.by = by
}

// MoveTo puts the entity on a cell.
func (t *Turn[P, C, E, G]) MoveTo(p Pos) { Do(t, moveTo[P, C, E, G]{p}) }

// StepToward moves the entity to the neighbouring cell that lies most nearly towards p, by the shortest way.
func (t *Turn[P, C, E, G]) StepToward(p Pos) { t.Move(t.Offset(t.Pos(), p).heading()) }

// StepAway moves the entity one cell directly away from p. If it stands on p, it wanders.
func (t *Turn[P, C, E, G]) StepAway(p Pos) {
	if away := t.Offset(p, t.Pos()).heading(); !away.isZero() {
		t.Move(away)
	} else {
		t.Wander()
	}
}

// Wander moves the entity to one of the eight neighbouring cells, at random among those within the walls.
func (t *Turn[P, C, E, G]) Wander() {
	w := t.w
	by := directions[t.stream.Uint64()>>61]
	for !w.inside(t.Pos().Add(by)) && !w.wrap && len(w.cells) > 1 {
		by = directions[t.stream.Uint64()>>61]
	}
	t.Move(by)
}

// Set replaces the entity's own data, and with it whatever others' actions have changed there
// since it decided. To add to a field instead, write an [Action].
func (t *Turn[P, C, E, G]) Set(state E) { Do(t, set[P, C, E, G]{state}) }

// SetCell replaces what a cell holds. If several entities set one cell, the last to act wins.
func (t *Turn[P, C, E, G]) SetCell(p Pos, c C) { Do(t, setCell[P, C, E, G]{p, c}) }

// Spawn adds an entity where this one then stands.
func (t *Turn[P, C, E, G]) Spawn(kind Kind, state E) { Do(t, spawn[P, C, E, G]{kind, state}) }

// Remove removes the entity with that ID, unless it is gone by then.
func (t *Turn[P, C, E, G]) Remove(id int64) { Do(t, remove[P, C, E, G]{id}) }

// Die removes the entity.
func (t *Turn[P, C, E, G]) Die() { Do(t, die[P, C, E, G]{}) }
