package sim

import (
	"cmp"
	"slices"
	"unsafe"

	"github.com/retick/retick/internal/core/memory"
)

// ColumnType is the kind of a column's cells.
type ColumnType string

// The kinds of cell. A bool is an int, 0 or 1.
const (
	FloatColumn ColumnType = "float"
	IntColumn   ColumnType = "int"
	TextColumn  ColumnType = "text"
)

// Column is one column of a table. The slice that Type names holds its cells.
type Column struct {
	Name   string
	Type   ColumnType
	Floats []float64
	Ints   []int64
	Texts  []string
	// Unsigned marks Ints that hold the bits of uint64 values.
	Unsigned bool `json:",omitempty"`
	// Label, if set, names the values in Ints for people. Files hold the numbers.
	Label func(int64) string `json:"-"`
}

// Len returns the number of cells.
func (c Column) Len() int { return len(c.Floats) + len(c.Ints) + len(c.Texts) }

// Rows collects a table from a [Tabulator]. A model offers every column, and fills the cells that
// it gets back, which are none for a column that nobody wants:
//
//	ages := rows.Ints("age", len(s.Birds))
//	for i := range ages {
//		ages[i] = s.Birds[i].Age
//	}
type Rows struct {
	// Want lists the columns to fill. Nil means all of them, and an empty list none.
	Want []string
	// Columns lists what the model offered, in its order. Those not wanted have no cells.
	Columns []Column
	// MaxBytes bounds the table's memory. Past it, columns get no cells, and [Tabulate] fails. Zero means no bound.
	MaxBytes int64

	bytes int64
	fault error
}

// Reset empties r for another table, and keeps its memory.
func (r *Rows) Reset() { r.Columns, r.bytes, r.fault = r.Columns[:0], 0, nil }

// Fits counts memory that the model needs to make the table, and reports whether it may take it.
func (r *Rows) Fits(bytes int64) bool {
	r.bytes += min(max(bytes, 0), 1<<62-r.bytes)
	return r.MaxBytes <= 0 || r.bytes <= r.MaxBytes
}

// Fail says why the model cannot make the table. The world must be as fit to step as it was.
func (r *Rows) Fail(err error) { r.fault = cmp.Or(r.fault, err) }

func (r *Rows) err(table string) error {
	if r.fault == nil && !r.Fits(0) {
		return &memory.LimitError{What: "the table " + table, Need: r.bytes, Limit: r.MaxBytes}
	}
	return r.fault
}

// Column returns the offered column of that name.
func (r *Rows) Column(name string) (Column, bool) {
	for _, c := range r.Columns {
		if c.Name == name {
			return c, true
		}
	}
	return Column{}, false
}

// Floats offers a column of n measurements.
func (r *Rows) Floats(name string, n int) []float64 {
	c, n := r.offer(name, FloatColumn, n)
	return zeroed(&c.Floats, n)
}

// Ints offers a column of n whole numbers.
func (r *Rows) Ints(name string, n int) []int64 {
	c, n := r.offer(name, IntColumn, n)
	return zeroed(&c.Ints, n)
}

// Uints offers a column of n whole numbers that may be 2⁶³ or more.
func (r *Rows) Uints(name string, n int) []uint64 {
	c, n := r.offer(name, IntColumn, n)
	c.Unsigned = true
	return unsafe.Slice((*uint64)(unsafe.Pointer(unsafe.SliceData(zeroed(&c.Ints, n)))), n)
}

// Enums offers a column of n whole numbers that have names.
func (r *Rows) Enums(name string, n int, label func(int64) string) []int64 {
	c, n := r.offer(name, IntColumn, n)
	c.Label = label
	return zeroed(&c.Ints, n)
}

// Texts offers a column of n strings.
func (r *Rows) Texts(name string, n int) []string {
	c, n := r.offer(name, TextColumn, n)
	return zeroed(&c.Texts, n)
}

func (r *Rows) offer(name string, typ ColumnType, n int) (*Column, int) {
	if _, taken := r.Column(name); taken { // The first offer stands.
		return new(Column), 0
	}
	r.Columns = slices.Grow(r.Columns, 1)[:len(r.Columns)+1]
	c := &r.Columns[len(r.Columns)-1]
	*c = Column{Name: name, Type: typ, Floats: c.Floats[:0], Ints: c.Ints[:0], Texts: c.Texts[:0]}
	cellBytes := int64(8)
	if typ == TextColumn {
		cellBytes = 16
	}
	if r.Want != nil && !slices.Contains(r.Want, name) || !r.Fits(int64(n)*cellBytes) {
		n = 0
	}
	return c, n
}

func zeroed[T any](cells *[]T, n int) []T {
	*cells = slices.Grow(*cells, n)[:n]
	clear(*cells)
	return *cells
}
