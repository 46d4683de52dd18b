package grid

import (
	"reflect"

	"github.com/retick/retick/internal/core/state"
	"github.com/retick/retick/sim"
)

// Column is a column of the table "agents" that is worked out only when someone asks for it.
// It takes the place of a field of the same name.
type Column[P, C, E, G any] struct {
	offer func(w *world[P, C, E, G], rows *sim.Rows)
}

// ColumnOf returns the column that holds value for each entity.
func ColumnOf[P, C, E, G any, T int64 | float64 | string](
	name string, value func(v *View[P, C, E, G], e Entity[E]) T,
) Column[P, C, E, G] {
	return Column[P, C, E, G]{func(w *world[P, C, E, G], rows *sim.Rows) {
		var cells any
		switch any(*new(T)).(type) {
		case int64:
			cells = rows.Ints(name, len(w.rows))
		case float64:
			cells = rows.Floats(name, len(w.rows))
		default:
			cells = rows.Texts(name, len(w.rows))
		}
		v := w.read()
		fill(cells.([]T), func(i int) T {
			v.become(&w.rows[i])
			return value(v, w.rows[i])
		})
	}}
}

func (m *model[P, C, E, G]) tables(*sim.Context[P], *world[P, C, E, G]) (names []string) {
	if reflect.TypeFor[C]().Size() > 0 {
		names = append(names, "cells")
	}
	if m.Links != unlinked {
		names = append(names, "links")
	}
	return names
}

func (m *model[P, C, E, G]) tabulate(_ *sim.Context[P], w *world[P, C, E, G], table string, rows *sim.Rows) {
	switch {
	case table == "agents":
		w.tabulateAgents(rows)
	case table == "cells":
		fill(rows.Ints("position_x", len(w.cells)), func(i int) int64 { return int64(w.pos(i).X) })
		fill(rows.Ints("position_y", len(w.cells)), func(i int) int64 { return int64(w.pos(i).Y) })
		offerFields(w.cells, rows)
	case table == "links" && m.Links != unlinked:
		w.tabulateLinks(rows)
	}
}

func (w *world[P, C, E, G]) tabulateAgents(rows *sim.Rows) {
	n := len(w.rows)
	fill(rows.Ints("agent_id", n), func(i int) int64 { return w.rows[i].id })
	if w.continuous {
		fill(rows.Floats("position_x", n), func(i int) float64 { return w.places[i].At.X })
		fill(rows.Floats("position_y", n), func(i int) float64 { return w.places[i].At.Y })
	} else {
		fill(rows.Ints("position_x", n), func(i int) int64 { return int64(w.rows[i].x) })
		fill(rows.Ints("position_y", n), func(i int) int64 { return int64(w.rows[i].y) })
	}
	fill(rows.Texts("kind", n), func(i int) string { return w.model.kinds[w.rows[i].kind].Name })
	for _, column := range w.model.Columns {
		column.offer(w, rows)
	}
	offerFields(w.rows, rows)
	// The first offer of a name stands, so these give way to the model's own.
	if w.continuous {
		fill(rows.Floats("heading", n), func(i int) float64 { return degreesOf(w.places[i].Heading) })
	}
	if w.linking != unlinked {
		v := w.read()
		fill(rows.Ints("degree", n), func(i int) int64 { return int64(v.Degree(w.rows[i].id)) })
	}
	if w.names != nil {
		fill(rows.Texts("name", n), func(i int) string { return w.name(w.rows[i].id) })
	}
}

func (w *world[P, C, E, G]) tabulateLinks(rows *sim.Rows) {
	n := w.linkCount
	fillLinks(rows.Ints("source", n), w.nodes, func(from int64, _ end) int64 { return from })
	fillLinks(rows.Ints("target", n), w.nodes, func(_ int64, to end) int64 { return to.id })
	fillLinks(rows.Floats("weight", n), w.nodes, func(_ int64, to end) float64 { return to.weight })
	if w.names != nil {
		fillLinks(rows.Texts("source_name", n), w.nodes, func(from int64, _ end) string { return w.name(from) })
		fillLinks(rows.Texts("target_name", n), w.nodes, func(_ int64, to end) string { return w.name(to.id) })
	}
}

func fillLinks[T any](cells []T, nodes []node, value func(from int64, to end) T) {
	for i := 0; len(cells) > 0; i++ {
		for _, to := range nodes[i].out {
			cells[0], cells = value(nodes[i].id, to), cells[1:]
		}
	}
}

// offerFields offers a column for each field of a slice's elements.
func offerFields[T any](elements []T, rows *sim.Rows) {
	fields := &columns[T]{elements}
	if plan, err := state.PlanOf(fields); err == nil { // Define has planned the same types.
		plan.AgentColumns(fields, rows)
	}
}

// columns lets the state plan list a slice. An element that is not a struct makes the column "value".
type columns[T any] struct {
	value []T `sim:",agents,fixed"`
}

func fill[T any](cells []T, value func(i int) T) {
	for i := range cells {
		cells[i] = value(i)
	}
}
