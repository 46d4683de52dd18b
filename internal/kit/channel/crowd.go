package channel

import (
	"iter"
	"math/bits"

	"github.com/retick/retick/dmath"
	"github.com/retick/retick/internal/kit/kernel"
	"github.com/retick/retick/internal/kit/neighbors"
)

// A crowd is the agents of one role in and around a cell, which every receiver in the cell measures.
// Senders are in the order of their starts, and the others in that of their IDs.
type crowd struct {
	kernel.Cloud
	members []member
}

type member struct {
	power, limit float64
	start        uint32
	id           int32
}

// bytesPerMember covers a member in a worker's crowds, its sort and its arrivals.
const bytesPerMember = 256

// gather fills a crowd, and reports whether there was room.
func (c *Channel) gather(w *worker, dst *crowd, cell int32, role Role) bool {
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
	dst.Resize(len(sorted))
	dst.members = sized(dst.members, len(sorted))
	for i, item := range sorted {
		nd := &c.nodes[item.place]
		dst.X[i], dst.Y[i], dst.Z[i] = nd.position.X, nd.position.Y, nd.position.Z
		dst.members[i] = member{nd.power, nd.limit, nd.start, nd.id}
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

// measure marks the members within the interference range of a receiver.
func (c *Channel) measure(cr *crowd, at dmath.Vec3) { cr.Measure(at, neighbors.Side(c.Box), c.felt) }

// felt yields the index of each member that measure marked.
func (cr *crowd) felt() iter.Seq[int] {
	return func(yield func(int) bool) {
		for k, word := range cr.Within {
			for ; word != 0; word &= word - 1 {
				if !yield(64*k + bits.TrailingZeros64(word)) {
					return
				}
			}
		}
	}
}

// received returns the power of a measured member at a receiver.
func (c *Channel) received(cr *crowd, i int, at *node) (power float64, blocked bool) {
	m := &cr.members[i]
	if power = c.path.spread(m.power, cr.D2[i]); c.path.uneven() {
		return c.path.impair(power, m.id, at.id, cr.At(i), at.position)
	}
	return power, false
}
