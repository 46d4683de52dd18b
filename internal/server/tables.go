package server

import (
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/retick/retick/internal/core/suggest"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/timeline"
)

// columnMap is a table as an object with an array for each column.
type columnMap []sim.Column

func (columnMap) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{
		Type: huma.TypeObject, Description: "An array of numbers or strings for each column, by name. A number that is not finite is null.",
		AdditionalProperties: &huma.Schema{Type: huma.TypeArray, Items: &huma.Schema{}},
	}
}

// tableRoute answers with one of a world's tables.
func tableRoute(name string) func(*call) error {
	return func(c *call) error {
		want := columnNames(c.r.URL.Query())
		rows := sim.Rows{Want: want}
		var step int64
		err := c.sim.with(c.r.Context(), func(tl *timeline.Timeline) error {
			if tabulator, ok := tl.World().(sim.Tabulator); ok {
				tabulator.Tabulate(name, &rows)
			}
			step = tl.Current()
			cells := 0
			for _, column := range rows.Columns {
				cells += column.Len()
			}
			return c.hold(8 * int64(cells))
		})
		if err != nil {
			return err
		}
		if len(rows.Columns) == 0 && name != "agents" {
			return invalid("the model %s has no table of %s", c.sim.record.Load().Model, name)
		}
		columns, err := pickColumns(rows.Columns, want)
		if err != nil {
			return err
		}
		c.w.Header().Set("Retick-Step", strconv.FormatInt(step, 10))
		return columns.stream(c.w)
	}
}

func pickColumns(offered []sim.Column, want []string) (columnMap, error) {
	if want == nil {
		return offered, nil
	}
	names := make([]string, len(offered))
	for i, c := range offered {
		names[i] = c.Name
	}
	var picked columnMap
	for i, name := range want {
		at := slices.Index(names, name)
		if at < 0 {
			return nil, invalid("unknown column %.80q: the table has %s%s", name, strings.Join(names, ", "), suggest.Hint(name, names))
		}
		if !slices.Contains(want[:i], name) {
			picked = append(picked, offered[at])
		}
	}
	return picked, nil
}

func (m columnMap) stream(w *response) error {
	const piece = 64 << 10
	w.Header().Set("Content-Type", jsonType)
	w.WriteHeader(http.StatusOK)
	b := []byte{'{'}
	for i := range m {
		b = append(appendString(appendComma(b, i), m[i].Name), ":["...)
		for row := range m[i].Len() {
			if b = appendCell(appendComma(b, row), &m[i], row); len(b) > piece {
				if _, err := w.Write(b); err != nil {
					return err
				}
				b = b[:0]
			}
		}
		b = append(b, ']')
	}
	_, err := w.Write(append(b, "}\n"...))
	return err
}
