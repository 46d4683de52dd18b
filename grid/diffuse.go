package grid

import (
	"unsafe"

	"github.com/retick/retick/internal/core/parallel"
	"github.com/retick/retick/internal/kit/field"
)

// Diffuse spreads a number that every cell holds, such as a scent. Each cell gives a share of it to its
// eight neighbours in equal parts, and then a share of what it has evaporates. A wall reflects, so that
// without evaporation the total stays the same, to rounding. A level too small to matter becomes 0:
// below 1e-30 in a float32, and 1e-290 in a float64.
//
// The function level returns the address of that number within a cell, and rates gives the two shares for
// this step, each from 0 to 1. The phase is quickest where a cell holds nothing else.
func Diffuse[P, C, E, G any, T float32 | float64](
	level func(c *C) *T, rates func(v *View[P, C, E, G]) (share, evaporation float64),
) Phase[P, C, E, G] {
	probe := new(C)
	offset := uintptr(unsafe.Pointer(level(probe))) - uintptr(unsafe.Pointer(probe))
	if offset >= unsafe.Sizeof(*probe) {
		panic("grid: Diffuse needs the address of a number within the cell")
	}
	return phaseOf(func(w *world[P, C, E, G]) {
		share, evaporation := rates(&w.edit().View)
		if !(share >= 0 && share <= 1 && evaporation >= 0 && evaporation <= 1) {
			w.fail("a share of %v diffuses and one of %v evaporates; each must be from 0 to 1", share, evaporation)
			return
		}
		d, ok := w.diffuser.(*diffuser[C, T])
		if !ok {
			d = &diffuser[C, T]{plane: w.plane, rows: make([][]T, w.context.Workers())}
			d.task, w.diffuser = d.spread, d
		}
		d.from, d.to, d.offset, d.stencil = w.cells, w.spareCells(), offset, field.NewStencil[T](share, evaporation)
		w.context.Parallel(parallel.Tasks(w.height, d.rowsPerTask()), d.task)
		w.cells, w.nextCells = w.nextCells, w.cells
	})
}

// A diffuser is one pass of [Diffuse]. A world keeps it, so that a step allocates nothing.
type diffuser[C any, T float32 | float64] struct {
	plane
	from, to []C
	offset   uintptr // of the level within a cell
	stencil  field.Stencil[T]
	rows     [][]T // by worker: four rows of levels, where cells hold more than that
	task     func(task, worker int)
}

func (d *diffuser[C, T]) rowsPerTask() int { return max(4*cellsPerTask/d.width, 8) }

func (d *diffuser[C, T]) spread(task, worker int) {
	first, end := parallel.Span(task, d.rowsPerTask(), d.height)
	dense := unsafe.Sizeof(*new(C)) == unsafe.Sizeof(T(0))
	if !dense && d.rows[worker] == nil {
		d.rows[worker] = make([]T, 4*d.width)
	}
	levels := func(cells []C, y, slot int) []T {
		row := d.row(cells, y)
		if dense {
			return unsafe.Slice(d.level(&row[0]), d.width)
		}
		return d.rows[worker][slot*d.width:][:d.width]
	}
	read := func(y int) []T {
		into := levels(d.from, y, (y+3)%3)
		if !dense {
			for x, row := 0, d.row(d.from, y); x < len(row); x++ {
				into[x] = *d.level(&row[x])
			}
		}
		return into
	}
	above, middle := read(first-1), read(first)
	for y := first; y < end; y++ {
		below, out := read(y+1), levels(d.to, y, 3)
		d.stencil.Row(out, above, middle, below, d.wrap)
		if !dense {
			row := d.row(d.to, y)
			copy(row, d.row(d.from, y))
			for x, level := range out {
				*d.level(&row[x]) = level
			}
		}
		above, middle = middle, below
	}
}

// row returns a row of cells. Beyond a wall that is the row at the wall, which is what makes it reflect.
func (d *diffuser[C, T]) row(cells []C, y int) []C {
	return cells[d.number(d.confine(Pos{0, y})):][:d.width]
}

func (d *diffuser[C, T]) level(c *C) *T { return (*T)(unsafe.Add(unsafe.Pointer(c), d.offset)) }
