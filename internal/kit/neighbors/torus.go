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

// A torus maps space onto 32-bit integers that wrap. Space may wind around it many times, which can
// only bring points closer, so no pair is missed. A periodic box winds a whole number of times: once,
// unless the radius would then be lost in the rounding. Where coordinates are too large to quantize,
// only equal ones are in range of each other.
type torus struct {
	scale float64 // integer units in one of the world's
	least float64 // the radius in those units, with room for every rounding
}

const (
	// radiusBits is about how many bits a radius gets, where there is a choice.
	radiusBits = 12
	// mostWindingBits keeps a unit above the spacing of the floats at a periodic box's faces.
	mostWindingBits = 20
)

func (t *torus) fit(box space.Box, radius float64) {
	radius = max(radius, 1e-150) // Shorter distances square to nothing.
	rounding := 2.0
	if box.Periodic {
		t.scale = 0x1p31 / box.Half
		if _, e := math.Frexp(float64(radius * t.scale)); e < radiusBits {
			t.scale, rounding = math.Ldexp(t.scale, min(radiusBits-e, mostWindingBits)), 6
		}
	} else {
		_, e := math.Frexp(radius)
		t.scale = math.Ldexp(1, radiusBits-e)
	}
	t.least = float64(min(float64(radius*t.scale), 0x1p32)*floatRoom) + rounding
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
func (ix *Index) extent() [3]float64 {
	for i := range ix.workers {
		ix.workers[i].span = noSpan
	}
	ix.team.Parallel(parallel.Tasks(len(ix.points), pointsPerTask), ix.boundTask)
	all := noSpan
	for i := range ix.workers {
		all.merge(ix.workers[i].span)
	}
	return all.extent()
}

func (ix *Index) bound(task, worker int) {
	lo, hi := parallel.Span(task, pointsPerTask, len(ix.points))
	ix.workers[worker].span.cover(ix.points[lo:hi], ix.scale)
}
