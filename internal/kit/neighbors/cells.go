package neighbors

import (
	"github.com/retick/retick/internal/core/parallel"
	"github.com/retick/retick/internal/kit/kernel"
)

// cells is the points sorted into a layout.
//
// Each row starts and ends with a copy of the cell at its other end, so that any three cells side by
// side are one run of points.
type cells struct {
	layout
	plane int // the mean number of places between a cell and the one above it
	lead  int // how many places ahead of a point its farthest partners are, with some to spare

	of    []int32 // the cell of each point, by ID
	start []int32 // the first place of each cell

	// These go by place.
	id      []int32
	sorted  []kernel.Point // as the points are now
	x, y, z []int32        // as they were when the lists were made
	cell    []int32        // within its row
	real    []int32        // the place itself, or that of which it is a copy
}

func (c *cells) rowLen() int { return int(c.count[0]) + 2 }

// Soon is a hint for prefetching, while points are visited in order of place. It returns a place whose
// point is about to become a partner, and how far before it lie the same in the two planes of cells below.
func (c *cells) Soon(place int32) (soon, plane int) { return int(place) + c.lead, c.plane }

// dims returns how many axes the points spread along, and at least one.
func (c *cells) dims() int {
	dims := 0
	for _, count := range c.count {
		if count > 1 {
			dims++
		}
	}
	return max(dims, 1)
}

// sort is a counting sort of the points.
func (ix *Index) sort() {
	c := &ix.cells
	rowLen, width, n := c.rowLen(), int(c.count[0]), len(ix.points)
	c.of, c.start = resize(c.of, n, n), resize(c.start, rowLen*int(c.count[1]*c.count[2])+1, 2*n)
	ix.team.Parallel(parallel.Tasks(n, pointsPerTask), ix.binTask)
	start := c.start
	clear(start)
	for _, cell := range c.of {
		start[cell]++
	}
	for row := 0; width > 1 && row+rowLen < len(start); row += rowLen {
		start[row], start[row+width+1] = start[row+width], start[row+1]
	}
	var total int32
	for cell, n := range start {
		total += n
		start[cell] = total // The cell's end, until its points are counted back down.
	}
	places := int(total)
	if c.plane = places / int(c.count[2]); c.count[2] == 1 {
		c.plane = 0
	}
	c.lead = c.plane + 2*places/int(c.count[1]*c.count[2]) + 256
	for _, column := range [...]*[]int32{&c.x, &c.y, &c.z, &c.cell, &c.real} {
		*column = resize(*column, places+kernel.Slack, places)
	}
	c.id, c.sorted = resize(c.id, places, places), resize(c.sorted, places, places)
	ids := c.id
	for i, cell := range c.of {
		start[cell]--
		ids[start[cell]] = int32(i)
	}
	for place := range c.real {
		c.real[place] = int32(place)
	}
	mirror := func(cell, original int) {
		from, to := start[original], start[original+1]
		start[cell] -= to - from
		copy(ids[start[cell]:], ids[from:to])
		copy(c.real[start[cell]:], c.real[from:to])
	}
	for row := 0; width > 1 && row+rowLen < len(start); row += rowLen {
		mirror(row+width+1, row+1)
		mirror(row, row+width)
	}
	ix.team.Parallel(parallel.Tasks(places, pointsPerTask), ix.placeTask)
}

func (ix *Index) bin(task, _ int) {
	lo, hi := parallel.Span(task, pointsPerTask, len(ix.points))
	c, scale := &ix.cells, ix.scale
	for i := lo; i < hi; i++ {
		p := &ix.points[i]
		row := c.along(2, kernel.Quantize(p.Z, scale))*int(c.count[1]) + c.along(1, kernel.Quantize(p.Y, scale))
		c.of[i] = int32(row*c.rowLen() + c.along(0, kernel.Quantize(p.X, scale)) + 1)
	}
}

func (ix *Index) place(task, _ int) {
	c, scale := &ix.cells, ix.scale
	lo, hi := parallel.Span(task, pointsPerTask, len(c.id))
	points, xs, ys, zs, cells := c.sorted[lo:hi], c.x[lo:hi], c.y[lo:hi], c.z[lo:hi], c.cell[lo:hi]
	kernel.Gather(points, ix.points, c.id[lo:hi])
	for i := range points {
		p := &points[i]
		x := kernel.Quantize(p.X, scale)
		xs[i], ys[i], zs[i], cells[i] = x, kernel.Quantize(p.Y, scale), kernel.Quantize(p.Z, scale), int32(c.along(0, x)+1)
	}
}

// resize returns a slice of n elements with any contents. When it must grow, it leaves room above
// n and the usual length, so that a length that wavers allocates nothing.
func resize[T any](s []T, n, usual int) []T {
	if n > cap(s) {
		room := max(n, usual)
		return kernel.Make[T](n, room+room/16+min(room/2, 4096)+16)
	}
	return s[:n]
}
