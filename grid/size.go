package grid

import (
	"fmt"
	"unsafe"

	"github.com/retick/retick/sim"
)

// The limits of one universe.
const (
	MaxCells    = 1 << 28
	MaxEntities = 1 << 28

	maxID = 1 << 62
)

// Size is the shape of a universe.
type Size struct {
	Width, Height int
	// Wrap joins each edge to the opposite one. Otherwise the edges are walls.
	Wrap bool
	// Entities is about how many Init spawns, so that a world too large is refused before it is made.
	Entities int
}

func (s Size) plane() plane { return plane{s.Width, s.Height, s.Wrap} }

func (m *model[P, C, E, G]) check(c *sim.Context[P]) error {
	switch s := m.Size(c.Params); {
	case s.Width < 1 || s.Height < 1:
		return sim.BadKey(m.sizeKeys(false)[0], "a grid of %d by %d has no cells", s.Width, s.Height)
	case s.Width > MaxCells/s.Height:
		return sim.BadKey(m.sizeKeys(false)[0], "a grid of %d by %d is too large; the most is %d cells, such as 16384 by 16384",
			s.Width, s.Height, MaxCells)
	case s.Entities < 0 || s.Entities > MaxEntities:
		return sim.BadKey(m.sizeKeys(true)[0], "there are too many entities; the most is %d", MaxEntities)
	case m.Check != nil:
		return m.Check(c.Params)
	}
	return nil
}

// sizeKeys guesses from their names which keys set the number of entities, or else of cells.
func (m *model[P, C, E, G]) sizeKeys(entities bool) []string {
	names, fallback := []string{"width", "height", "size"}, "the grid's size"
	if entities {
		names, fallback = []string{"agents"}, "the number of entities"
		for _, kind := range m.Kinds {
			names = append(names, kind.Name)
		}
	}
	var keys []string
	for _, name := range names {
		if _, err := m.description.Param(name); err == nil {
			keys = append(keys, name)
		}
	}
	if keys == nil {
		return []string{fallback}
	}
	return keys
}

// bytes estimates the memory of the cells and of the entities.
func (m *model[P, C, E, G]) bytes(cells, entities int) (ofCells, ofEntities int64) {
	const indexBytes, turnBytes = 8, 160
	perCell := 2*int(unsafe.Sizeof(*new(C))) + int(unsafe.Sizeof(sim.Color{}))
	if len(m.Kinds) > 0 || entities > 0 {
		perCell += indexBytes * (len(m.kinds) + 1)
	}
	return int64(cells * perCell), int64(entities * (2*int(unsafe.Sizeof(Entity[E]{})) + turnBytes))
}

func (m *model[P, C, E, G]) memory(c *sim.Context[P]) (int64, []string) {
	s := m.Size(c.Params)
	ofCells, ofEntities := m.bytes(s.Width*s.Height, s.Entities)
	return ofCells + ofEntities, m.sizeKeys(ofEntities > ofCells)
}

// makeRoom reports whether the limits allow that many entities. If not, the step fails.
func (w *world[P, C, E, G]) makeRoom(entities int) bool {
	const ahead = 256 // So that the limit is not asked at every birth.
	if w.fault == nil && entities > MaxEntities {
		w.fault = fmt.Errorf("step %d: there are too many entities; the most is %d", w.context.Step, MaxEntities)
	}
	if w.fault == nil {
		ofCells, ofEntities := w.model.bytes(len(w.cells), entities)
		if err := w.context.CheckMemory(ofCells+ofEntities, "the number of entities"); err != nil {
			w.fault = fmt.Errorf("step %d, with %d entities: %w", w.context.Step, entities, err)
		} else {
			w.room = min(entities+ahead, MaxEntities)
		}
	}
	return w.fault == nil
}
