package grid

import "iter"

// Universe edits a world, and each change shows at once. It has all the methods of a [View], but
// returns pointers where a view returns copies. Use none of them after the call that was given the universe.
type Universe[P, C, E, G any] struct {
	View[P, C, E, G]

	beyond C // takes the writes to cells beyond a wall
}

// Globals returns the state that belongs to no cell or entity.
func (u *Universe[P, C, E, G]) Globals() *G { return &u.w.globals }

// Cell returns what a cell holds. Beyond a wall that is a zero value, and writing to it changes nothing.
func (u *Universe[P, C, E, G]) Cell(p Pos) *C {
	w := u.w
	if uint(p.X) < uint(w.width) && uint(p.Y) < uint(w.height) {
		return &w.cells[p.Y*w.width+p.X]
	}
	if w.wrap {
		return &w.cells[w.number(w.confine(p))]
	}
	u.beyond = *new(C)
	return &u.beyond
}

// Cells yields the cells of an area, row by row from its top left.
func (u *Universe[P, C, E, G]) Cells(a Area) iter.Seq2[Pos, *C] {
	return func(yield func(Pos, *C) bool) { u.w.eachCell(a, yield) }
}

// AllCells yields every cell, row by row from the top left.
func (u *Universe[P, C, E, G]) AllCells() iter.Seq2[Pos, *C] {
	return func(yield func(Pos, *C) bool) {
		w := u.w
		for y := range w.height {
			row := w.cells[y*w.width:][:w.width]
			for x := range row {
				if !yield(Pos{x, y}, &row[x]) {
					return
				}
			}
		}
	}
}

// Entity returns the entity with that ID, unless it is gone.
func (u *Universe[P, C, E, G]) Entity(id int64) (*Entity[E], bool) {
	e := u.w.find(id)
	return e, e != nil
}

// Nearest returns the first entity that Entities would yield, if there is one.
func (u *Universe[P, C, E, G]) Nearest(kind Kind, a Area) (*Entity[E], bool) {
	e := u.nearest(kind, a)
	return e, e != nil
}

// Entities is as [View.Entities]. It yields those that were in the area at its start, and are not yet gone.
func (u *Universe[P, C, E, G]) Entities(kind Kind, a Area) iter.Seq[*Entity[E]] {
	return func(yield func(*Entity[E]) bool) { u.eachNear(kind, a, yield) }
}

// AllEntities yields, in ID order, the entities of a kind that there were at its start and are not yet gone.
func (u *Universe[P, C, E, G]) AllEntities(kind Kind) iter.Seq[*Entity[E]] {
	return func(yield func(*Entity[E]) bool) { u.w.eachEntity(kind, yield) }
}

// Spawn adds an entity, which others see at once, and which first acts in the next step.
// One placed beyond a wall lands at the wall. Past [MaxEntities] or the memory limit, the step fails.
//
// In a continuous model, one that an action spawns on its entity's cell takes that entity's place and
// heading. Any other starts in the middle of its cell, with a random heading.
func (u *Universe[P, C, E, G]) Spawn(kind Kind, at Pos, state E) *Entity[E] {
	w := u.w
	if n := w.total() + 1; n > w.room && !w.roomForEntities(n) {
		w.unborn = Entity[E]{kind: kind, gone: true}
		return &w.unborn
	}
	if !w.inside(at) {
		at = w.confine(at)
	}
	e := w.add(kind, at)
	e.State = state
	if w.extended {
		u.extend(e)
	}
	return e
}

// extend gives a newborn what the model has opted in to.
func (u *Universe[P, C, E, G]) extend(e *Entity[E]) {
	w := u.w
	if w.model.Lineage && w.context.Step > 0 {
		u.christen(e)
	}
	if w.continuous {
		w.places = append(w.places, placed{e.id, u.firstPlace(e)})
	}
	if w.linking != unlinked {
		w.nodes = append(w.nodes, node{id: e.id})
	}
}

// MoveTo puts an entity on a cell. Beyond a wall, it stops at the wall. It keeps its place within the cell.
// Like Remove, it also takes the address of a copy that a view gave, and acts on the entity itself.
func (u *Universe[P, C, E, G]) MoveTo(e *Entity[E], to Pos) { u.w.move(e, to) }

// Remove takes an entity out of the universe. Its links go, nobody sees it again, and it does nothing more.
func (u *Universe[P, C, E, G]) Remove(e *Entity[E]) { u.w.remove(e) }
