package server

import (
	"cmp"
	"errors"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/retick/retick/internal/core/suggest"
	"github.com/retick/retick/sim"
)

// columnMap is a table as an object with an array for each column.
type columnMap []sim.Column

func (columnMap) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{
		Type: huma.TypeObject, Description: "An array of numbers or strings for each column, by name. A number that is not finite is null.",
		AdditionalProperties: &huma.Schema{Type: huma.TypeArray, Items: &huma.Schema{}},
	}
}

type tableList struct {
	Tables []string `json:"tables" nullable:"false"`
}

func (s *Server) listTables(c *call, _ *none) (*tableList, error) {
	names, err := c.sim.Tables(c)
	return &tableList{append([]string{}, names...)}, err
}

const stepHeader = "Retick-Step"

// tableRoute answers with one of a world's tables. With no name, the path has it.
func tableRoute(name string) func(*call) error {
	return func(c *call) error {
		want := columnNames(c.r.URL.Query())
		table, err := c.sim.Table(c, cmp.Or(name, c.r.PathValue("table")), want)
		// A model without agents has always had a state with no columns.
		if err != nil && (name != "agents" || !errors.Is(err, sim.ErrNoTable)) {
			return err
		}
		columns, err := pickColumns(table.Columns, want)
		if err != nil {
			return err
		}
		c.w.Header().Set(stepHeader, strconv.FormatInt(table.Step, 10))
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
