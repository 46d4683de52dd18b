package grid

import (
	"github.com/retick/retick/internal/state"
	"github.com/retick/retick/sim"
)

func (m *model[P, C, E, G]) metrics(_ *sim.Context[P], w *world[P, C, E, G], metrics *sim.Metrics) {
	for k, kind := range m.Kinds {
		metrics.Count(kind.Name, int64(w.kinds[k].alive))
	}
	if m.Metrics != nil {
		m.Metrics(w.read(), metrics)
	}
}

func (m *model[P, C, E, G]) warnings(_ *sim.Context[P], w *world[P, C, E, G]) []string {
	if m.Warnings == nil {
		return nil
	}
	return m.Warnings(w.read())
}

func (m *model[P, C, E, G]) tabulate(_ *sim.Context[P], w *world[P, C, E, G], table string, rows *sim.Rows) {
	var fields any // Holds a slice whose elements' fields become columns.
	switch table {
	case "agents":
		n := len(w.rows)
		fill(rows.Ints("agent_id", n), func(i int) int64 { return w.rows[i].id })
		fill(rows.Ints("position_x", n), func(i int) int64 { return int64(w.rows[i].x) })
		fill(rows.Ints("position_y", n), func(i int) int64 { return int64(w.rows[i].y) })
		fill(rows.Texts("kind", n), func(i int) string { return m.Kinds[w.rows[i].kind].Name })
		fields = &columns[Entity[E]]{w.rows}
	case "cells":
		fill(rows.Ints("position_x", len(w.cells)), func(i int) int64 { return int64(w.pos(i).X) })
		fill(rows.Ints("position_y", len(w.cells)), func(i int) int64 { return int64(w.pos(i).Y) })
		fields = &columns[C]{w.cells}
	}
	if m.Tabulate != nil {
		m.Tabulate(w.read(), table, rows)
	}
	if plan, err := state.PlanOf(fields); err == nil { // Other tables have no fields.
		plan.AgentColumns(fields, rows)
	}
}

// columns lets the state plan list a slice. An element that is not a struct makes the column "value".
type columns[T any] struct {
	value []T `sim:",agents"`
}

func fill[T any](cells []T, value func(i int) T) {
	for i := range cells {
		cells[i] = value(i)
	}
}
