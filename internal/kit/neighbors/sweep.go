package neighbors

import (
	"sort"

	"github.com/retick/retick/internal/core/parallel"
	"github.com/retick/retick/internal/kit/kernel"
)

// build makes the lists anew. It gives up once their memory is refused.
func (ix *Index) build() error {
	ix.builds++
	ix.reach = float64((ix.least + ix.skin.width) * floatRoom)
	ix.layOut(ix.extent(), len(ix.points))
	ix.sort()
	tasks := parallel.Tasks(len(ix.points), pointsPerTask)
	if tasks != len(ix.lists) {
		ix.lists = make([]list, tasks)
	}
	if ix.directed {
		ix.rows = resize(ix.rows, len(ix.points), 0)
	}
	ix.listed.Store(0)
	ix.team.Parallel(tasks, ix.sweepTask)
	return ix.account.Refusal()
}

// sweep lists the pairs of one share of the sorted points.
func (ix *Index) sweep(task, worker int) {
	c, l, s := &ix.cells, &ix.lists[task], &ix.workers[worker].sweep
	*s = kernel.Sweep{
		X: c.x, Y: c.y, Z: c.z, Name: c.real, Cell: c.cell, Start: c.start,
		Both: ix.directed, Reach2: float32(c.reach * c.reach),
	}
	l.a, l.b = l.a[:0], l.b[:0]
	lo, hi := task*len(c.id)/len(ix.lists), (task+1)*len(c.id)/len(ix.lists)
	if ix.directed {
		l.points = resize(l.points, hi-lo, 0)[:0]
	}
	rowLen, rows := c.rowLen(), int(c.count[1]*c.count[2])
	row := sort.Search(rows, func(row int) bool { return int(c.start[(row+1)*rowLen]) > lo })
	for ; row < rows && int(c.start[row*rowLen]) < hi; row++ {
		// The copies at the row's ends are searched, but do not search.
		from, to := max(lo, int(c.start[row*rowLen+1])), min(hi, int(c.start[(row+1)*rowLen-1]))
		if from >= to {
			continue
		}
		ix.aim(s, row)
		for {
			var n int
			from, n = s.Run(from, to, l.a[len(l.a):cap(l.a)], l.b[len(l.b):cap(l.b)])
			l.a, l.b = l.a[:len(l.a)+n], l.b[:len(l.b)+n]
			if from == to {
				break
			}
			if !l.grow(&ix.account, cap(l.a)+cap(l.a)/4+hi-lo) {
				return
			}
		}
	}
	ix.listed.Add(int64(len(l.a)))
	// Grow now, and not at some later step when the count has wavered.
	if spare := cap(l.a) - len(l.a); spare < len(l.a)/16+kernel.Slack && !l.grow(&ix.account, len(l.a)+len(l.a)/4+kernel.Slack) {
		return
	}
	if ix.directed {
		ix.order(task, &ix.workers[worker], lo, hi)
	}
}

// aim points the sweep at a row and those beside it: all eight if directed, else the four that follow it.
func (ix *Index) aim(s *kernel.Sweep, row int) {
	ny, nz := int(ix.count[1]), int(ix.count[2])
	y, z := row%ny, row/ny
	beside := [...][2]int{{0, 0}, {1, 0}, {-1, 1}, {0, 1}, {1, 1}, {-1, 0}, {-1, -1}, {0, -1}, {1, -1}}
	s.NumRows = 0
	for k, d := range beside {
		if k < 5 || ix.directed {
			if (d[0] == 0 || ny > 1) && (d[1] == 0 || nz > 1) {
				s.Rows[s.NumRows] = int32((around(z+d[1], nz)*ny + around(y+d[0], ny)) * ix.rowLen())
				s.NumRows++
			}
		}
	}
}

func around(i, n int) int {
	switch i {
	case -1:
		return n - 1
	case n:
		return 0
	}
	return i
}

func (l *list) grow(account *Account, capacity int) bool {
	return reallocate(account, &l.a, capacity) && reallocate(account, &l.b, capacity)
}

// order notes the rows of a task's places, and sorts each, once, so that every later scan yields
// a point's partners ascending.
func (ix *Index) order(task int, w *worker, lo, hi int) {
	if w.sorter == nil {
		w.sorter = new(kernel.Sorter)
	}
	l, to := &ix.lists[task], 0
	clear(l.b[len(l.b):][:kernel.Slack]) // Kernels follow these places too.
	for place := int32(lo); place < int32(hi); place++ {
		if ix.real[place] != place {
			continue
		}
		from := to
		for to < len(l.a) && l.a[to] == place {
			to++
		}
		w.sorter.Sort(l.b[from:to], ix.id)
		l.points = append(l.points, ix.id[place])
		ix.rows[ix.id[place]] = row{int32(task), int32(from), int32(to), place}
	}
}
