package grid

import (
	"fmt"
	"slices"
	"unsafe"

	"github.com/retick/retick/sim"
)

// The limits of one universe.
const (
	MaxCells    = 1 << 28
	MaxEntities = 1 << 28
	MaxLinks    = 1 << 28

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
		return sim.BadKey(m.sizeKeys(ofCells)[0], "a grid of %d by %d has no cells", s.Width, s.Height)
	case s.Width > MaxCells/s.Height:
		return sim.BadKey(m.sizeKeys(ofCells)[0], "a grid of %d by %d is too large; the most is %d cells, such as 16384 by 16384",
			s.Width, s.Height, MaxCells)
	case s.Entities < 0 || s.Entities > MaxEntities:
		return sim.BadKey(m.sizeKeys(ofEntities)[0], "there are too many entities; the most is %d", MaxEntities)
	case m.Check != nil:
		return m.Check(c.Params)
	}
	return nil
}

// The things that take memory.
const (
	ofCells = iota
	ofEntities
	ofLinks
)

// sizeKeys guesses from their names which keys set the number of cells, entities or links.
func (m *model[P, C, E, G]) sizeKeys(of int) []string {
	names := [][]string{{"width", "height", "size"}, {"agents", "nodes"}, {"degree", "nodes"}}[of]
	for _, kind := range m.Kinds {
		if of == ofEntities && !slices.Contains(names, kind.Name) {
			names = append(names, kind.Name)
		}
	}
	keys := slices.DeleteFunc(names, func(name string) bool {
		_, err := m.description.Param(name)
		return err != nil
	})
	if len(keys) == 0 {
		return []string{[]string{"the grid's size", "the number of entities", "the number of links"}[of]}
	}
	return keys
}

// bytes estimates a world's memory, and says what takes most of it.
func (m *model[P, C, E, G]) bytes(cells, entities, links int) (total int64, mostly int) {
	const indexBytes, turnBytes, birthBytes, linkBytes = 8, 160, 32, 80
	perCell := 2*int(unsafe.Sizeof(*new(C))) + int(unsafe.Sizeof(sim.Color{})) + terrainBytes*len(m.Routes)
	if len(m.Kinds) > 0 || entities > 0 {
		perCell += indexBytes * (len(m.kinds) + 1)
	}
	perEntity := 2*int(unsafe.Sizeof(Entity[E]{})) + turnBytes
	if m.Continuous {
		perEntity += 2 * int(unsafe.Sizeof(placed{}))
	}
	if m.Links != unlinked {
		perEntity += 2 * int(unsafe.Sizeof(node{}))
	}
	if m.Lineage {
		perEntity += birthBytes
	}
	parts := []int{ofCells: cells * perCell, ofEntities: entities * perEntity, ofLinks: links * linkBytes}
	return int64(parts[ofCells] + parts[ofEntities] + parts[ofLinks]), slices.Index(parts, slices.Max(parts))
}

func (m *model[P, C, E, G]) memory(c *sim.Context[P]) (int64, []string) {
	s := m.Size(c.Params)
	total, mostly := m.bytes(s.Width*s.Height, s.Entities, 0)
	return total, m.sizeKeys(mostly)
}

// roomAhead is how many more entities or links are let in with each that was checked, so that the limit
// is not asked at every birth.
const roomAhead = 256

// roomForEntities reports whether the limits allow that many entities. If not, the step fails.
func (w *world[P, C, E, G]) roomForEntities(entities int) bool {
	if entities > MaxEntities {
		w.fail("there are too many entities; the most is %d", MaxEntities)
	}
	if w.checkMemory(entities, w.linkCount, fmt.Sprint(entities, " entities"), []string{"the number of entities"}) {
		w.room = min(entities+roomAhead, MaxEntities)
	}
	return w.fault == nil
}

// roomForLinks reports whether the limits allow that many more links. If not, the step fails.
func (w *world[P, C, E, G]) roomForLinks(more int) bool {
	links := w.linkCount + more
	if links <= w.linkRoom {
		return true
	}
	if links > MaxLinks {
		w.fail("there would be %d links; the most is %d", links, MaxLinks)
	}
	if w.checkMemory(w.total(), links, fmt.Sprint(links, " links"), w.model.sizeKeys(ofLinks)) {
		w.linkRoom = min(links+roomAhead, MaxLinks)
	}
	return w.fault == nil
}

// checkMemory counts the room that was granted before too, since that may fill up without another check.
func (w *world[P, C, E, G]) checkMemory(entities, links int, what string, keys []string) bool {
	if w.fault != nil {
		return false
	}
	total, _ := w.model.bytes(len(w.cells), max(entities, w.room-roomAhead), max(links, w.linkRoom-roomAhead))
	if err := w.context.CheckMemory(total, keys[0], keys[1:]...); err != nil {
		w.fault = fmt.Errorf("step %d, with %s: %w", w.context.Step, what, err)
	}
	return w.fault == nil
}
