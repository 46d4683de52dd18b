// Package neighbors finds the pairs of points within a radius, step after step.
//
// It lists the pairs within the radius plus a skin, and keeps that list until some point has moved
// half the skin. Each step then only tests the listed pairs, exactly. Which pairs come out never
// depends on the skin, the cells or the workers. Their order does, unless the index is directed.
//
// The package touches no clock, file or network.
package neighbors

import (
	"errors"
	"math"
	"sync/atomic"

	"github.com/retick/retick/dmath"
	"github.com/retick/retick/internal/kit/kernel"
	"github.com/retick/retick/space"
)

// Team runs tasks on several workers.
type Team interface {
	Workers() int
	Parallel(tasks int, task func(task, worker int))
}

// Sizes for memory estimates.
const (
	BytesPerPoint = 80
	BytesPerPair  = 10 // two places, and room to grow
)

// ErrCrowded is the error of an Update that would list more pairs than it may.
var ErrCrowded = errors.New("too many pairs")

// Index is the search for one set of points, whose number is fixed. It is a cache: it is right
// wherever they were before.
type Index struct {
	team     Team
	box      space.Box
	directed bool
	maxPairs int64

	points []dmath.Vec3
	radius float64
	limit  float64 // the largest squared distance whose root is within the radius
	skin   skin

	torus
	cells
	lists   []list
	listed  atomic.Int64
	workers []worker

	measureTask, boundTask, binTask, placeTask, sweepTask func(task, worker int)
}

// A list is the candidate pairs of one task, as places in cell order.
type list struct {
	a, b   []int32
	points []int32 // of a directed index
}

type worker struct {
	drift2    float32
	low, high [3]int32
	sweep     kernel.Sweep
	sorter    *kernel.Sorter
	_         [64]byte // Keeps workers off each other's cache lines.
}

// New returns an index that lists at most maxPairs. A directed one gives each pair both ways,
// grouped by the first point, with the second ascending.
func New(team Team, box space.Box, directed bool, maxPairs int64) *Index {
	ix := &Index{team: team, box: box, directed: directed, maxPairs: maxPairs, workers: make([]worker, team.Workers())}
	ix.measureTask, ix.boundTask, ix.binTask, ix.placeTask, ix.sweepTask = ix.measure, ix.bound, ix.bin, ix.place, ix.sweep
	return ix
}

// Update readies the index for finite points, which lie in the box if it is periodic.
// The step only tells how fast they move.
func (ix *Index) Update(points []dmath.Vec3, radius float64, step int64) error {
	if len(points) <= mostUnsorted {
		ix.takeAll(points, radius)
		return nil
	}
	known := len(points) == len(ix.of) && radius == ix.radius
	ix.points = points
	if known {
		drift := ix.drift()
		if drift+drift <= ix.skin.width {
			return nil
		}
		ix.skin.choose(drift, step, ix.least, float64(ix.listed.Load()+1)/float64(len(points)), ix.dims())
	} else {
		ix.radius, ix.limit, ix.skin = radius, squaredLimit(radius), skin{}
		ix.fit(ix.box, radius)
	}
	ix.skin.step = step
	ix.build()
	if ix.listed.Load() > ix.maxPairs && ix.skin.width > 0 {
		ix.skin.width = 0
		ix.build()
	}
	if ix.listed.Load() > ix.maxPairs {
		ix.of, ix.lists = ix.of[:0], nil
		return ErrCrowded
	}
	return nil
}

// squaredLimit returns the largest float whose square root is at most radius.
func squaredLimit(radius float64) float64 {
	limit := float64(radius * radius)
	for math.Sqrt(limit) > radius {
		limit = math.Nextafter(limit, 0)
	}
	for math.Sqrt(math.Nextafter(limit, math.Inf(1))) <= radius {
		limit = math.Nextafter(limit, math.Inf(1))
	}
	return limit
}

// Limit returns the largest squared distance that is within the radius of the last Update.
func (ix *Index) Limit() float64 { return ix.limit }

// Tasks returns the number of parts that the pairs are in. They may be scanned in parallel.
func (ix *Index) Tasks() int { return len(ix.lists) }

// Points returns the first points of a directed task's pairs, in order, with those that have none.
// Points that are close in space are mostly close in this order.
func (ix *Index) Points(task int) []int32 { return ix.lists[task].points }

// Sorted returns the points by place, and their IDs.
// Some stand in more than one place.
func (ix *Index) Sorted() ([]kernel.Point, []int32) { return ix.sorted, ix.id }

// Scanner yields the pairs of one task.
type Scanner struct {
	ix   *Index
	a, b []int32
	// Places holds the place of each B in the last batch.
	Places []int32
}

// Scan starts on a task's pairs.
func (ix *Index) Scan(task int) Scanner {
	return Scanner{ix: ix, a: ix.lists[task].a, b: ix.lists[task].b}
}

// Next fills the batch with some pairs, and marks those within the radius. At the end it reports false.
func (s *Scanner) Next(batch *kernel.Batch) bool {
	n := min(len(s.a), kernel.BatchSize)
	if n == 0 {
		return false
	}
	side := math.Inf(1)
	if s.ix.box.Periodic {
		side = s.ix.box.Half + s.ix.box.Half
	}
	kernel.Filter(batch, s.ix.sorted, s.a[:n], s.b[:n], s.ix.lead, side, s.ix.limit)
	s.Places, s.a, s.b = s.b[:n], s.a[n:], s.b[n:]
	return true
}

// Listed returns a bound on the number of pairs in a task.
func (ix *Index) Listed(task int) int { return len(ix.lists[task].a) }
