package grid

import (
	"cmp"
	"fmt"

	"github.com/retick/retick/rng"
	"github.com/retick/retick/sim"
)

// world is the state of a grid model.
type world[P, C, E, G any] struct {
	cells         []C `sim:",cells,fixed"`
	population[E] `sim:",inline"`
	globals       G

	engine[P, C, E, G] `sim:"-"`
}

// engine is what a world needs to run, none of which is state.
type engine[P, C, E, G any] struct {
	model     *model[P, C, E, G]
	context   *sim.Context[P]
	key       rng.Key  // of the phase under way
	fault     error    // of the step under way
	phase     int64    // rises whenever the cells may have changed
	room      int      // how many entities the memory limit is known to allow
	linkRoom  int      // and how many links
	names     []string // by ID, from an edge list; Init makes them again before any state is loaded
	notes     []string // what Init warned of
	routes    []routeCache[P, C, E, G]
	unborn    Entity[E]
	universe  Universe[P, C, E, G]
	reader    View[P, C, E, G]
	turns     []*Turn[P, C, E, G]
	observers []observer[P, C, E, G]

	queue     []int32
	deciders  []int32
	decide    func(*Turn[P, C, E, G])
	decisions []decision
	sorter    sorter
	nextCells []C
	diffuser  any
	cellRule  func(*View[P, C, E, G], Pos, C) C
	// A method value allocates, so these are made once.
	decideTask, cellTask func(task, worker int)
}

// GridWidth lets a diff name a cell by its x and y.
func (w *world[P, C, E, G]) GridWidth() int { return w.width }

// fail makes the step under way end in an error, unless it has one already.
func (w *world[P, C, E, G]) fail(format string, args ...any) {
	if w.fault == nil {
		w.fault = fmt.Errorf("step %d: %w", w.context.Step, fmt.Errorf(format, args...))
	}
}

// edit returns the universe, ready for the phase under way.
func (w *world[P, C, E, G]) edit() *Universe[P, C, E, G] {
	w.phase++
	w.universe.begin(w, w.key.At(editDraws))
	return &w.universe
}

// read returns a view for use between steps.
func (w *world[P, C, E, G]) read() *View[P, C, E, G] {
	w.phase++
	w.reader.begin(w, w.context.Key("grid.read"))
	return &w.reader
}

func (m *model[P, C, E, G]) init(c *sim.Context[P], w *world[P, C, E, G]) error {
	size := m.Size(c.Params)
	w.model, w.context, w.plane = m, c, size.plane()
	w.decideTask, w.cellTask = w.decideSome, w.updateCells
	w.cells = make([]C, size.Width*size.Height)
	w.rows = make([]Entity[E], 0, size.Entities)
	w.kinds, w.room = make([]group, len(m.kinds)), size.Entities
	w.options = options{extended: m.Continuous || m.Lineage || m.Links != unlinked, continuous: m.Continuous, linking: m.Links}
	w.routes = make([]routeCache[P, C, E, G], len(m.Routes))
	if m.Continuous {
		w.places = make([]placed, 0, size.Entities)
	}
	if m.Links != unlinked {
		w.nodes = make([]node, 0, size.Entities)
	}
	if m.Lineage {
		w.newborns = map[int64]birth{}
	}
	if m.Init != nil {
		w.key = c.Key("grid.init")
		u := w.edit()
		if err := m.Init(u); err != nil {
			return cmp.Or(w.fault, err)
		}
		c.Params = u.Params
	}
	w.settle()
	return w.fault
}

func (m *model[P, C, E, G]) step(c *sim.Context[P], w *world[P, C, E, G]) error {
	if err := w.checkInputs(); err != nil {
		return err
	}
	w.notifyBefore()
	w.applyInputs()
	phases := c.Key("grid.phase")
	for i := 0; i < len(m.Step.parts) && w.fault == nil; i++ {
		w.key = phases.At(int64(i))
		m.Step.parts[i](w)
	}
	w.settle()
	if w.fault == nil {
		w.notifyAfter()
	}
	return w.fault
}

func (m *model[P, C, E, G]) restored(c *sim.Context[P], w *world[P, C, E, G]) error {
	w.fault = nil
	if m.Size(c.Params).plane() != w.plane || len(w.cells) != w.width*w.height {
		return fmt.Errorf("the state, with %d cells, is not of a %d by %d grid", len(w.cells), w.width, w.height)
	}
	if len(w.rows) > w.room && !w.roomForEntities(len(w.rows)) {
		return w.fault
	}
	if m.Lineage && (w.nextID-1)/idsPerStep > c.Step {
		return fmt.Errorf("the next ID, %d, is of a step after %d", w.nextID, c.Step)
	}
	if err := w.restored(); err != nil {
		return err
	}
	if err := w.restoreLinks(); err != nil || m.Validate == nil {
		return err
	}
	return m.Validate(w.read())
}
