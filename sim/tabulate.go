package sim

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/retick/retick/internal/core/suggest"
)

// ErrNoTable marks the error of a table that a world does not have.
var ErrNoTable = errors.New("this model has no table")

// Tabulate empties rows, and fills it with the table of that name. It fails with [ErrNoTable] if there
// is no such table, and also if the table is over rows.MaxBytes or the model cannot make it.
func Tabulate(w World, table string, rows *Rows) error {
	rows.Reset()
	if t, ok := w.(Tabulator); ok {
		t.Tabulate(table, rows)
	}
	if err := rows.err(table); err != nil || len(rows.Columns) > 0 {
		return err
	}
	names := Tables(w)
	if len(names) == 0 {
		return fmt.Errorf("%w %.80q, nor any other", ErrNoTable, table)
	}
	return fmt.Errorf("%w %.80q, only %s%s", ErrNoTable, table, strings.Join(names, ", "), suggest.Hint(table, names))
}

// Tables names the tables of w, with "agents" first if it has that one.
func Tables(w World) (names []string) {
	if t, ok := w.(Tabulator); ok {
		rows := Rows{Want: []string{}}
		if t.Tabulate("agents", &rows); len(rows.Columns) > 0 {
			names = append(names, "agents")
		}
	}
	if lister, ok := w.(TableLister); ok {
		for _, name := range lister.Tables() {
			if !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return names
}
