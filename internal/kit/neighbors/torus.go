package neighbors

import (
	"math"

	"github.com/retick/retick/internal/core/parallel"
	"github.com/retick/retick/internal/kit/kernel"
	"github.com/retick/retick/space"
)

// pointsPerTask is large enough that small worlds are one task, and so bypass the workers.
const pointsPerTask = 2048

// floatRoom covers the rounding of the kernels that work in 32-bit floats.
const floatRoom = 1.0001

// A torus maps space onto 32-bit integers that wrap. A periodic box fills it exactly. Other worlds
// wind around it, which can only bring points closer, so no pair is missed. Where coordinates are
// too large to quantize, only equal ones are in range of each other.
type torus struct {
	scale float64 // integer units in one of the world's
	least float64 // the radius in those units, with room for every rounding
}

func (t *torus) fit(box space.Box, radius float64) {
	radius = max(radius, 1e-150) // Shorter distances square to nothing.
	if box.Periodic {
		t.scale = 0x1p31 / box.Half
	} else {
		_, e := math.Frexp(radius)
		t.scale = math.Ldexp(1, 12-e)
	}
	t.least = float64(min(float64(radius*t.scale), 0x1p32)*floatRoom) + 2
}

// drift copies the points into cell order, and returns how far the one that has moved most is from
// where it was when the lists were made.
func (ix *Index) drift() float64 {
	for i := range ix.workers {
		ix.workers[i].drift2 = 0
	}
	ix.team.Parallel(parallel.Tasks(len(ix.id), pointsPerTask), ix.measureTask)
	var most float32
	for i := range ix.workers {
		most = max(most, ix.workers[i].drift2)
	}
	return float64(math.Sqrt(float64(most)) * floatRoom)
}

func (ix *Index) measure(task, worker int) {
	lo, hi := parallel.Span(task, pointsPerTask, len(ix.id))
	kernel.Gather(ix.sorted[lo:hi], ix.points, ix.id[lo:hi])
	w := &ix.workers[worker]
	w.drift2 = max(w.drift2, kernel.Drift(ix.sorted[lo:hi], ix.x[lo:], ix.y[lo:], ix.z[lo:], ix.scale))
}

// extent returns how far the points spread on each axis.
func (ix *Index) extent() (extent [3]float64) {
	for i := range ix.workers {
		w := &ix.workers[i]
		w.low, w.high = [3]int32{math.MaxInt32, math.MaxInt32, math.MaxInt32}, [3]int32{math.MinInt32, math.MinInt32, math.MinInt32}
	}
	ix.team.Parallel(parallel.Tasks(len(ix.points), pointsPerTask), ix.boundTask)
	for axis := range extent {
		low, high := ix.workers[0].low[axis], ix.workers[0].high[axis]
		for i := range ix.workers {
			low, high = min(low, ix.workers[i].low[axis]), max(high, ix.workers[i].high[axis])
		}
		extent[axis] = float64(high) - float64(low)
	}
	return extent
}

func (ix *Index) bound(task, worker int) {
	lo, hi := parallel.Span(task, pointsPerTask, len(ix.points))
	w, scale := &ix.workers[worker], ix.scale
	x0, y0, z0, x1, y1, z1 := w.low[0], w.low[1], w.low[2], w.high[0], w.high[1], w.high[2]
	for i := lo; i < hi; i++ {
		p := &ix.points[i]
		x, y, z := kernel.Quantize(p.X, scale), kernel.Quantize(p.Y, scale), kernel.Quantize(p.Z, scale)
		x0, y0, z0, x1, y1, z1 = min(x0, x), min(y0, y), min(z0, z), max(x1, x), max(y1, y), max(z1, z)
	}
	w.low, w.high = [3]int32{x0, y0, z0}, [3]int32{x1, y1, z1}
}
