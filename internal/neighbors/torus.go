package neighbors

import (
	"math"

	"github.com/retick/retick/internal/parallel"
	"github.com/retick/retick/space"
)

// pointsPerTask is large enough that small worlds are one task, and so bypass the workers.
const pointsPerTask = 2048

// A torus maps space onto 32-bit integers that wrap. A periodic box fills it exactly. Other worlds
// wind around it, which can only bring points closer, so no pair is missed.
type torus struct {
	scale  float64    // integer units in one of the world's
	least  float64    // the radius in those units, with room for every rounding
	placed [][3]int32 // where each point was when the lists were made
}

func (t *torus) fit(box space.Box, radius float64) {
	radius = max(radius, 1e-150) // Shorter distances square to nothing.
	if box.Periodic {
		t.scale = 0x1p31 / box.Half
	} else {
		_, e := math.Frexp(radius)
		t.scale = math.Ldexp(1, 12-e)
	}
	t.least = float64(min(float64(radius*t.scale), 0x1p32)*1.0001) + 2
}

// quantize rounds x * scale to an integer, modulo 2³². Where that is too large to be exact, only
// equal coordinates are in range of each other, and any result will do.
func quantize(x, scale float64) int32 {
	v := float64(x * scale)
	turns := v + 0x1.8p84 - 0x1.8p84
	return int32(math.Float64bits(v - turns + 0x1.8p52))
}

// drift returns how far the point that has moved most is from where it was placed.
func (ix *Index) drift() float64 {
	for i := range ix.workers {
		ix.workers[i].drift2 = 0
	}
	ix.team.Parallel(parallel.Tasks(len(ix.points), pointsPerTask), ix.measureTask)
	var most float64
	for i := range ix.workers {
		most = max(most, ix.workers[i].drift2)
	}
	return math.Sqrt(most)
}

func (ix *Index) measure(task, worker int) {
	lo, hi := parallel.Span(task, pointsPerTask, len(ix.points))
	points, placed, scale := ix.points[lo:hi], ix.placed[lo:hi], ix.scale
	var most uint64
	for i := range points {
		p, was := &points[i], &placed[i]
		dx, dy, dz := int64(quantize(p.X, scale)-was[0]), int64(quantize(p.Y, scale)-was[1]), int64(quantize(p.Z, scale)-was[2])
		most = max(most, uint64(dx*dx)+uint64(dy*dy)+uint64(dz*dz))
	}
	w := &ix.workers[worker]
	w.drift2 = max(w.drift2, float64(most))
}

// placeAll quantizes every point, and returns their extent on each axis.
func (ix *Index) placeAll() (extent [3]float64) {
	ix.placed = resize(ix.placed, len(ix.points))
	for i := range ix.workers {
		w := &ix.workers[i]
		w.low, w.high = [3]int32{math.MaxInt32, math.MaxInt32, math.MaxInt32}, [3]int32{math.MinInt32, math.MinInt32, math.MinInt32}
	}
	ix.team.Parallel(parallel.Tasks(len(ix.points), pointsPerTask), ix.placeTask)
	for axis := range extent {
		low, high := ix.workers[0].low[axis], ix.workers[0].high[axis]
		for i := range ix.workers {
			low, high = min(low, ix.workers[i].low[axis]), max(high, ix.workers[i].high[axis])
		}
		extent[axis] = float64(high) - float64(low)
	}
	return extent
}

func (ix *Index) place(task, worker int) {
	lo, hi := parallel.Span(task, pointsPerTask, len(ix.points))
	points, placed, w := ix.points[lo:hi], ix.placed[lo:hi], &ix.workers[worker]
	x0, y0, z0, x1, y1, z1 := w.low[0], w.low[1], w.low[2], w.high[0], w.high[1], w.high[2]
	for i, p := range points {
		x, y, z := quantize(p.X, ix.scale), quantize(p.Y, ix.scale), quantize(p.Z, ix.scale)
		placed[i][0], placed[i][1], placed[i][2] = x, y, z
		x0, y0, z0, x1, y1, z1 = min(x0, x), min(y0, y), min(z0, z), max(x1, x), max(y1, y), max(z1, z)
	}
	w.low, w.high = [3]int32{x0, y0, z0}, [3]int32{x1, y1, z1}
}

// resize returns a slice of n elements with any contents. It leaves room, so that a length that
// wavers allocates nothing.
func resize[T any](s []T, n int) []T {
	if n > cap(s) {
		return make([]T, n, n+n/8+16)
	}
	return s[:n]
}
