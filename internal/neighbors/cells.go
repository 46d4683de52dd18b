package neighbors

import (
	"github.com/retick/retick/internal/kernel"
	"github.com/retick/retick/internal/parallel"
)

// cells is the points sorted into a grid of cells at least as wide as the reach.
//
// Where that would make many more cells than points, the torus is folded: cells a whole grid apart
// share a place. So memory follows the points, and a cluster in a huge box still gets small cells.
// Each row starts and ends with a copy of the cell at its other end, so that any three cells side by
// side are one run of points.
type cells struct {
	count, folds [3]uint32
	reach        float64

	of                []int32 // the cell of each point
	start             []int32
	x, y, z, id, cell []int32
}

func (c *cells) rowLen() int { return int(c.count[0]) + 2 }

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

func (c *cells) layOut(extent [3]float64, points int) {
	fit := int(0x1p32 / c.reach)
	want := [3]int{1, 1, 1}
	for axis, e := range extent {
		if fit >= 3 && e > c.reach+c.reach {
			want[axis] = min(fit, int(e/c.reach)+3, 1<<20)
		}
	}
	for want[0]*want[1]*want[2] > 2*points+27 {
		widest := 2 // Ties spare x, since long rows need fewer copies.
		for _, axis := range [...]int{1, 0} {
			if want[axis] > want[widest] {
				widest = axis
			}
		}
		want[widest] -= 1 + want[widest]/8
	}
	for axis, count := range want {
		folds := 1
		if count > 1 { // With fewer than three cells, a cell's two neighbours would be one.
			folds = min((fit+count-1)/count, fit/3)
			count = fit / folds
		}
		c.count[axis], c.folds[axis] = uint32(count), uint32(folds)
	}
}

func (c *cells) along(axis int, v int32) int {
	return int(uint64(uint32(v)*c.folds[axis]) * uint64(c.count[axis]) >> 32)
}

// sort is a counting sort of the placed points.
func (ix *Index) sort() {
	c := &ix.cells
	rowLen, width := c.rowLen(), int(c.count[0])
	c.of = resize(c.of, len(ix.placed))
	c.start = resize(c.start, rowLen*int(c.count[1]*c.count[2])+1)
	of, start := c.of, c.start
	clear(start)
	for i := range ix.placed {
		p := &ix.placed[i]
		cell := (c.along(2, p[2])*int(c.count[1])+c.along(1, p[1]))*rowLen + c.along(0, p[0]) + 1
		of[i] = int32(cell)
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
	for _, column := range [...]*[]int32{&c.x, &c.y, &c.z, &c.id, &c.cell} {
		*column = resize(*column, int(total)+kernel.Slack)
	}
	ids := c.id
	for i, cell := range of {
		start[cell]--
		ids[start[cell]] = int32(i)
	}
	for row := 0; width > 1 && row+rowLen < len(start); row += rowLen {
		first := ids[start[row+1]:start[row+2]]
		start[row+width+1] -= int32(len(first))
		copy(ids[start[row+width+1]:], first)
		last := ids[start[row+width]:start[row+width+1]]
		start[row] -= int32(len(last))
		copy(ids[start[row]:], last)
	}
	ix.team.Parallel(parallel.Tasks(int(total), pointsPerTask), ix.gatherTask)
}

func (c *cells) sorted() int { return len(c.id) - kernel.Slack }

func (ix *Index) gather(task, _ int) {
	c := &ix.cells
	lo, hi := parallel.Span(task, pointsPerTask, c.sorted())
	xs, ys, zs, cells := c.x[lo:hi], c.y[lo:hi], c.z[lo:hi], c.cell[lo:hi]
	for i, id := range c.id[lo:hi] {
		p := &ix.placed[id]
		xs[i], ys[i], zs[i], cells[i] = p[0], p[1], p[2], int32(c.along(0, p[0])+1)
	}
}
