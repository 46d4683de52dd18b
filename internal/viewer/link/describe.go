package link

import (
	"maps"
	"slices"

	"github.com/retick/retick/sim"
)

// maxCellRows bounds the rows of one table whose cells get controls.
const maxCellRows = 32

func (s *Session) describe(maySteer bool) About {
	model, given := s.timeline.Model().Describe(), s.timeline.Config()
	config := s.timeline.Values()
	// Of a live key, Values gives the present value. That will do only for one that was derived.
	maps.DeleteFunc(config, func(key, _ string) bool {
		p, err := model.Param(key)
		return err == nil && p.Optional && p.Live && (p.Default != "" || !slices.ContainsFunc(model.Params, isKey(key)))
	})
	if start, err := model.Resolve(given.Values); err == nil {
		maps.Copy(config, start)
	}
	return About{
		Model: model, Config: config, Given: append([]string{}, slices.Sorted(maps.Keys(given.Values))...),
		Cells: cellKeys(model, given.Files), CanSteer: maySteer,
	}
}

func isKey(key string) func(sim.Param) bool { return func(p sim.Param) bool { return p.Key == key } }

// cellKeys lists the keys that tables make. A table's first column of text names its rows.
func cellKeys(model sim.Description, files map[string]sim.File) []sim.Param {
	keys := []sim.Param{}
	for _, p := range model.Params {
		if len(p.Cells) == 0 || len(p.TextColumns) == 0 {
			continue
		}
		table := sim.Rows{Columns: files[p.Key].Columns}
		names, _ := table.Column(p.TextColumns[0])
		for row, name := range names.Texts[:min(len(names.Texts), maxCellRows)] {
			for _, cell := range p.Cells {
				if c, ok := table.Column(cell.Key); ok && row < c.Len() && textOf(c, row) != "NaN" && textOf(c, row) != "" {
					cell.Unset = textOf(c, row)
				}
				cell.Key, cell.Group, cell.Default = name+"."+cell.Key, p.Key+": "+name, ""
				keys = append(keys, cell)
			}
		}
	}
	return keys
}
