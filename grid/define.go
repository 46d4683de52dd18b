package grid

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"

	"github.com/retick/retick/sim"
)

// Definition is a grid model. Only Name and Size are required.
//
// P is a params struct, with the tags of [sim.Definition]. C, E and G are plain data: numbers,
// bools, strings, arrays and structs. Only G may hold slices, since views copy the others.
type Definition[P, C, E, G any] struct {
	Name    string
	Summary string
	// Revision is 1 unless set. Raise it when the same config and inputs would give other hashes.
	Revision int
	// Kinds describes each [Kind] of entity, in order. Without it there is one, 0, which no metric counts.
	Kinds  []KindInfo
	Inputs []Input[P, C, E, G]

	// Continuous gives each entity a [Place]: a real position and a heading.
	Continuous bool
	// Links lets entities be linked, as [Undirected] or [Directed].
	Links Linking
	// Routes lists the ways of crossing the cells. [View.Distance] and its kin take an index into it.
	Routes []Route[P, C, E, G]
	// Lineage keeps a what-if local. A newborn's ID, and so its draws and its place in a shuffled order,
	// then follow from its parent and not from a count of all births. IDs become large and far apart.
	Lineage bool

	// Size gives the shape of the universe, which cannot change during a run.
	Size func(p P) Size
	// Check tests the keys against each other, before Init and after any change. Use [sim.BadKey].
	Check func(p P) error
	// Init is the generator: it fills the cells, which start as zero values, and spawns the first
	// entities. It alone may write to Params, to derive unset keys.
	Init func(u *Universe[P, C, E, G]) error
	// Step is what happens in each step, after its inputs.
	Step Phase[P, C, E, G]
	// Done reports that the run has come to its end. The command, the viewer and studies stop there.
	Done func(v *View[P, C, E, G]) bool
	// Validate tests the model's own data in a state that was loaded, if a wrong value could make
	// it panic. The grid has checked the size, IDs, kinds and positions.
	Validate func(v *View[P, C, E, G]) error

	// Metrics adds to the metrics, which start with the population of each kind.
	Metrics  func(v *View[P, C, E, G], m *sim.Metrics)
	Warnings func(v *View[P, C, E, G]) []string
	// Columns adds to the table "agents", which has each entity's ID, position, kind and fields.
	// The table "cells" has each cell's position and fields, and "links" each link's ends and weight.
	Columns []Column[P, C, E, G]

	// DrawCell gives a cell's colour. Without it the frame has no raster.
	DrawCell func(v *View[P, C, E, G], p Pos, c C) sim.Color
	// DrawEntity adjusts an entity's point, which starts as its kind describes it.
	DrawEntity func(v *View[P, C, E, G], e Entity[E], point *sim.Point)
	// DrawLink adjusts a link's line, which starts grey. A transparent one is left out.
	DrawLink func(v *View[P, C, E, G], from, to Entity[E], weight float64, line *sim.Line)
	// Draw adds to the finished frame: a background, lines, more of a legend.
	Draw func(v *View[P, C, E, G], f *sim.Frame)
	// DrawAgent adds what the selected entity knows or intends.
	DrawAgent func(v *View[P, C, E, G], e Entity[E], f *sim.Frame)
}

type model[P, C, E, G any] struct {
	Definition[P, C, E, G]

	kinds       []KindInfo // Kinds, or the one that stands in for them
	description sim.Description
}

// Define returns the model. It panics, naming the fault, if def is not as [Definition] describes.
func Define[P, C, E, G any](def Definition[P, C, E, G]) sim.Model {
	m := &model[P, C, E, G]{Definition: def, kinds: def.Kinds}
	if len(m.kinds) == 0 {
		m.kinds = []KindInfo{{Name: "entities"}}
	}
	if err := m.vet(); err != nil {
		panic(fmt.Sprintf("grid.Define(%q): %v", def.Name, err))
	}
	inputs := make([]sim.InputKind, len(def.Inputs))
	for i, in := range def.Inputs {
		inputs[i] = sim.InputKind{Name: in.Name, Help: in.Help, Args: in.Args}
	}
	defined := sim.Define(sim.Definition[P, world[P, C, E, G]]{
		Name: def.Name, Summary: def.Summary, Revision: def.Revision, Inputs: inputs,
		Check: m.check, Memory: m.memory, Init: m.init, Step: m.step, Restored: m.restored, Done: m.done,
		Metrics: m.metrics, Warnings: m.warnings, Tabulate: m.tabulate, Tables: m.tables, Draw: m.draw, DrawAgent: m.drawAgent,
	})
	m.description = defined.Describe()
	return defined
}

func (m *model[P, C, E, G]) vet() error {
	switch {
	case m.Size == nil:
		return errors.New("a Size is required")
	case m.Links > Directed:
		return errors.New("the Links must be grid.Undirected or grid.Directed")
	case slices.ContainsFunc(m.Routes, func(r Route[P, C, E, G]) bool { return r.Cost == nil }):
		return errors.New("each route needs a Cost")
	case len(m.Kinds) > math.MaxInt8:
		return fmt.Errorf("there are %d kinds; the most is %d", len(m.Kinds), math.MaxInt8)
	}
	for i, kind := range m.Kinds {
		if kind.Name == "" || slices.ContainsFunc(m.Kinds[:i], func(k KindInfo) bool { return k.Name == kind.Name }) {
			return fmt.Errorf("kind %d needs a Name of its own", i)
		}
	}
	for i, in := range m.Inputs {
		if in.Name == "" || in.Name == sim.SetKind || in.Apply == nil || m.input(in.Name) != &m.Inputs[i] {
			return fmt.Errorf("input %d needs a Name of its own and an Apply", i)
		}
	}
	return errors.Join(copyable(reflect.TypeFor[C](), "cell"), copyable(reflect.TypeFor[E](), "entity"))
}

// copyable refuses a slice: its copies would share memory, so that a view could write to the
// universe, and a clone would change with its parent until a restore parted them.
func copyable(t reflect.Type, path string) error {
	if t.Kind() == reflect.Slice {
		return fmt.Errorf("%s is a slice, which copies would share; use an array", path)
	}
	if t.Kind() == reflect.Array {
		return copyable(t.Elem(), path)
	}
	if t.Kind() == reflect.Struct {
		for field := range t.Fields() {
			if err := copyable(field.Type, path+"."+field.Name); err != nil {
				return err
			}
		}
	}
	return nil
}
