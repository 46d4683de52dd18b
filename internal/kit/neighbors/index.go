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

// ErrCrowded is the error of a search that finds more pairs than its caller wants.
var ErrCrowded = errors.New("too many pairs")

// Index is the search for one set of points, whose number is fixed. It is a cache: it is right
// wherever they were before.
type Index struct {
	team     Team
	box      space.Box
	side     float64
	directed bool
	account  Account

	points []dmath.Vec3
	radius float64
	limit  float64 // the largest squared distance whose root is within the radius
	skin   skin

	torus
	cells
	lists   []list
	rows    []row // of a directed index, by ID
	listed  atomic.Int64
	builds  int64
	workers []worker

	measureTask, boundTask, binTask, placeTask, sweepTask func(task, worker int)
}

// A list is the candidate pairs of one task, as places in cell order.
type list struct {
	a, b   []int32
	points []int32 // of a directed index
}

// A row is where one point's pairs are in the lists.
type row struct{ task, from, to, place int32 }

type worker struct {
	drift2 float32
	span   span
	sweep  kernel.Sweep
	sorter *kernel.Sorter
	_      [64]byte // Keeps workers off each other's cache lines.
}

// NewIndex returns an index that asks room before its lists grow. A directed one gives each pair
// both ways, grouped by the first point, with the second ascending.
func NewIndex(team Team, box space.Box, directed bool, room Room) *Index {
	return &Index{team: team, box: box, side: Side(box), directed: directed, account: Account{Room: room}}
}

// Release drops the lists, and gives their memory back. The next Update makes them anew.
func (ix *Index) Release() {
	ix.of, ix.lists, ix.radius = ix.of[:0], nil, math.NaN()
	ix.account.Settle(0)
}

// Update readies the index for finite points, which lie in the box if it is periodic.
// The step only tells how fast they move. The only error is the room's.
func (ix *Index) Update(points []dmath.Vec3, radius float64, step int64) error {
	if len(points) <= mostUnsorted {
		ix.takeAll(points, radius)
		return nil
	}
	if ix.workers == nil {
		ix.workers = make([]worker, ix.team.Workers())
		ix.measureTask, ix.boundTask, ix.binTask, ix.placeTask, ix.sweepTask = ix.measure, ix.bound, ix.bin, ix.place, ix.sweep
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
		ix.radius, ix.limit, ix.skin = radius, SquaredLimit(radius), skin{}
		ix.fit(ix.box, radius)
	}
	ix.skin.step = step
	err := ix.build()
	if err != nil && known {
		ix.skin.width, ix.lists = 0, nil // The skin, or the lists' spare room, may be all that did not fit.
		ix.account.Settle(0)
		err = ix.build()
	}
	if err != nil {
		ix.Release()
	}
	return err
}

// Side returns the length at which space wraps, which is infinite unless the box is periodic.
func Side(box space.Box) float64 {
	if box.Periodic {
		return box.Half + box.Half
	}
	return math.Inf(1)
}

// SquaredLimit returns the largest float whose square root is at most radius.
func SquaredLimit(radius float64) float64 {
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

// Row returns, for a directed index, a point's own place and those of the points that may be within
// the radius, by ascending ID. A kernel may read [kernel.Slack] places past them.
func (ix *Index) Row(id int) (place int32, partners []int32) {
	if n := len(ix.sorted); ix.rows == nil {
		return int32(id), ix.lists[0].b[id*(n-1) : (id+1)*(n-1)]
	}
	r := ix.rows[id]
	return r.place, ix.lists[r.task].b[r.from:r.to]
}

// Prefetch hints that these points' rows will soon be read.
func (ix *Index) Prefetch(ids []int32) { kernel.Prefetch(ix.rows, ids) }

// Scanner yields the pairs of one task.
type Scanner struct {
	ix   *Index
	a, b []int32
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
	kernel.Filter(batch, s.ix.sorted, s.a[:n], s.b[:n], s.ix.lead, s.ix.side, s.ix.limit)
	s.a, s.b = s.a[n:], s.b[n:]
	return true
}
