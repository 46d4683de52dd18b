package grid

import (
	"slices"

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

func (m *model[P, C, E, G]) done(_ *sim.Context[P], w *world[P, C, E, G]) bool {
	return m.Done != nil && m.Done(w.read())
}

func (m *model[P, C, E, G]) warnings(_ *sim.Context[P], w *world[P, C, E, G]) []string {
	if m.Warnings == nil {
		return slices.Clone(w.notes)
	}
	return slices.Concat(w.notes, m.Warnings(w.read()))
}
