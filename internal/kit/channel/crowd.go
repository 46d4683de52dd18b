package channel

import (
	"math"
	"slices"

	"github.com/retick/retick/internal/kit/kernel"
	"github.com/retick/retick/internal/kit/neighbors"
)

// bytesPerMember covers a member in a worker's clouds and its sort.
const bytesPerMember = 320

// gather fills a cloud with the agents of one role in and around a cell, and reports whether there was
// room. Senders are in the order of their starts, and the others in that of their IDs.
//
// A bundle that crosses the step's edge overlaps some at the other end. So each that is near one end
// has an echo beyond the other, a whole step earlier or later.
func (c *Channel) gather(w *worker, dst *kernel.Cloud, cell int32, role Role) bool {
	var buffer [27]int32
	cells, most := c.grid.Around(&buffer, cell), 0
	for _, cell := range cells {
		most += int(c.start[cell+1] - c.start[cell])
	}
	if !w.makeRoom(&c.account, most) {
		return false
	}
	w.order.items = w.order.items[:0]
	for _, cell := range cells {
		for place := c.start[cell]; place < c.start[cell+1]; place++ {
			if nd := &c.nodes[place]; nd.role == role {
				w.order.add(nd.start*uint32(kernel.OneIf(role == Sends)), nd.id, place)
			}
		}
	}
	sorted := w.order.sort()
	var early, late []timed
	if role == Sends && !c.slotted() {
		from := func(time int64) int {
			i, _ := slices.BinarySearchFunc(sorted, time, func(t timed, time int64) int { return int(int64(t.time()) - time) })
			return i
		}
		early, late = sorted[:from(c.air)], sorted[from(ticksPerStep-c.air):]
	}
	dst.Resize(len(late) + len(sorted) + len(early))
	i := 0
	for lap, items := range [...][]timed{late, sorted, early} {
		for _, item := range items {
			nd, s := &c.nodes[item.place], &dst.Signals[i]
			dst.X[i], dst.Y[i], dst.Z[i] = nd.position.X, nd.position.Y, nd.position.Z
			s.Power, s.Limit, s.Start, s.ID = nd.power, nd.limit, int64(nd.start)+int64(lap-1)*ticksPerStep, nd.id
			i++
		}
	}
	return true
}

// mostFree is the crowd that a worker may hold without asking.
const mostFree = 64

func (w *worker) makeRoom(account *neighbors.Account, members int) bool {
	if members > w.room+mostFree {
		more := members + members/4 - w.room
		if !account.Take(int64(more) * bytesPerMember) {
			return false
		}
		w.room += more
	}
	return true
}

// measure lists the members of a cloud that are within the interference range of a receiver.
func (c *Channel) measure(cloud *kernel.Cloud, at *node) {
	cloud.Measure(at.position, neighbors.Side(c.Box), c.felt)
}

// stopped is the power of a blocked signal: zero, with a sign that tells it from one that has faded away.
var stopped = math.Copysign(0, -1)

// received returns the power of a measured member at a receiver.
func (c *Channel) received(cloud *kernel.Cloud, i int32, at *node) float64 {
	s := &cloud.Signals[i]
	power, blocked := c.path.spread(s.Power, cloud.D2[i]), false
	if c.path.uneven() && s.ID != at.id {
		if power, blocked = c.path.impair(power, s.ID, at.id, cloud.At(i), at.position); blocked {
			return stopped
		}
	}
	return power
}
