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
	return names
}

func (m *model[P, C, E, G]) tabulate(_ *sim.Context[P], w *world[P, C, E, G], table string, rows *sim.Rows) {
	var fields any // Holds a slice whose elements' fields become columns.
	switch table {
	case "agents":
		n := len(w.rows)
		fill(rows.Ints("agent_id", n), func(i int) int64 { return w.rows[i].id })
		fill(rows.Ints("position_x", n), func(i int) int64 { return int64(w.rows[i].x) })
		fill(rows.Ints("position_y", n), func(i int) int64 { return int64(w.rows[i].y) })
		fill(rows.Texts("kind", n), func(i int) string { return m.kinds[w.rows[i].kind].Name })
		for _, column := range m.Columns {
			column.offer(w, rows)
		}
		fields = &columns[Entity[E]]{w.rows}
	case "cells":
		fill(rows.Ints("position_x", len(w.cells)), func(i int) int64 { return int64(w.pos(i).X) })
		fill(rows.Ints("position_y", len(w.cells)), func(i int) int64 { return int64(w.pos(i).Y) })
		fields = &columns[C]{w.cells}
	}
	if plan, err := state.PlanOf(fields); err == nil { // Other tables have no fields.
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
