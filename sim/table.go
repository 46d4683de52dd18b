package sim

import (
	"cmp"
	"iter"
	"slices"
)

// Table holds agents as rows, in the order of their IDs, which are never used again.
// The zero value is empty. A pointer to a row holds until the next Add or removal.
type Table[T any] struct {
	rows   []row[T] `sim:",inline,agents"`
	nextID int64
}

type row[T any] struct {
	id    int64 `sim:",id"`
	value T     `sim:",inline"`
}

// Len returns the number of rows.
func (t *Table[T]) Len() int { return len(t.rows) }

// Add appends a row and returns its ID.
func (t *Table[T]) Add(value T) int64 {
	t.rows = append(t.rows, row[T]{t.nextID, value})
	t.nextID++
	return t.nextID - 1
}

// At returns the ith row and its ID.
func (t *Table[T]) At(i int) (int64, *T) { return t.rows[i].id, &t.rows[i].value }

// Get returns the row with that ID, or nil.
func (t *Table[T]) Get(id int64) *T {
	if id >= 0 && id < int64(len(t.rows)) && t.rows[id].id == id {
		return &t.rows[id].value
	}
	i, found := slices.BinarySearchFunc(t.rows, id, func(r row[T], id int64) int { return cmp.Compare(r.id, id) })
	if !found {
		return nil
	}
	return &t.rows[i].value
}

// All yields the rows that there are at its start, with their IDs. Rows may be added meanwhile, but not removed.
func (t *Table[T]) All() iter.Seq2[int64, *T] {
	return func(yield func(int64, *T) bool) {
		for i := range len(t.rows) {
			if !yield(t.At(i)) {
				return
			}
		}
	}
}

// RemoveIf removes, in one pass, each row for which drop reports true.
func (t *Table[T]) RemoveIf(drop func(id int64, value *T) bool) {
	kept := 0
	for i := range t.rows {
		if !drop(t.At(i)) {
			t.rows[kept] = t.rows[i]
			kept++
		}
	}
	clear(t.rows[kept:])
	t.rows = t.rows[:kept]
}
