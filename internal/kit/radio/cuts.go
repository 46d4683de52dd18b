package radio

import (
	"slices"

	"github.com/retick/retick/internal/kit/neighbors"
)

// A cut is a pair in range that an obstacle blocks.
type cut [2]int32

// cuts keeps what sending found to be blocked until the bundles arrive, so that receivers need not
// search the obstacles again. They do for a slot that it lacks, as after a restore.
type cuts struct {
	account neighbors.Account
	slots   []slotCuts // by step, modulo the number of slots

	// If the cuts of the slot that is due are known, hidden[first[r]:first[r+1]] are the senders that r cannot hear.
	// All go by place in the arriving index, so that receivers read them in order.
	known               bool
	first, hidden, ends []int32
}

type slotCuts struct {
	sentAt int64 // 0 if there are none
	pairs  []cut
}

// keepCuts gathers what the workers found in sending.
func (r *Radio) keepCuts() {
	c, n := &r.cuts, 0
	if r.Obstacles == nil {
		return
	}
	for i := range r.workers {
		n += len(r.workers[i].cuts)
	}
	if slots := r.state.Slots.Cap(); neighbors.Grow(&c.account, &c.slots, slots) {
		c.slots = c.slots[:slots]
		slot := &c.slots[r.now%int64(slots)]
		slot.sentAt, slot.pairs = r.now, slot.pairs[:0]
		for i := 0; i < len(r.workers) && neighbors.Grow(&c.account, &slot.pairs, n); i++ {
			slot.pairs = append(slot.pairs, r.workers[i].cuts...)
		}
	}
	for i := range r.workers {
		r.workers[i].cuts = r.workers[i].cuts[:0]
	}
	if c.account.Refusal() != nil { // They only save time.
		r.dropCuts()
	}
}

func (c *cuts) forget() {
	for i := range c.slots {
		c.slots[i].sentAt = 0
	}
}

func (r *Radio) dropCuts() {
	c := &r.cuts
	c.slots, c.known, c.first, c.hidden, c.ends = nil, false, nil, nil, nil
	for i := range r.workers {
		r.workers[i].cuts = nil
	}
	c.account.Settle(0)
}

// link readies the cuts of the slot that was sent in that step, and which the index now holds.
func (c *cuts) link(sentAt int64, index *neighbors.Index) {
	if c.known = false; len(c.slots) == 0 || c.slots[sentAt%int64(len(c.slots))].sentAt != sentAt {
		return
	}
	pairs := c.slots[sentAt%int64(len(c.slots))].pairs
	points, _ := index.Sorted()
	n := 2 * len(pairs)
	if !neighbors.Grow(&c.account, &c.first, len(points)+1) || !neighbors.Grow(&c.account, &c.hidden, n) || !neighbors.Grow(&c.account, &c.ends, n) {
		_ = c.account.Refusal()
		return
	}
	first, hidden, ends := c.first[:len(points)+1], c.hidden[:n], c.ends[:n]
	c.known, c.first, c.hidden = true, first, hidden
	for i, pair := range pairs { // A pass of its own, so that these scattered reads overlap.
		ends[2*i], _ = index.Row(int(pair[0]))
		ends[2*i+1], _ = index.Row(int(pair[1]))
	}
	clear(first)
	for _, receiver := range ends {
		first[receiver]++
	}
	var total int32
	for i, count := range first {
		total += count
		first[i] = total
	}
	for i, receiver := range ends {
		first[receiver]--
		hidden[first[receiver]] = ends[i^1]
	}
}

// unblocked drops the blocked senders from the places that the receiver at that place has heard.
func (r *Radio) unblocked(l *Listener, receiver int32, heard []int32) []int32 {
	c := &r.cuts
	if !c.known {
		return slices.DeleteFunc(heard, func(sender int32) bool { return r.blocks(r.due.slot, r.bundles[sender].ID, r.bundles[receiver].ID) })
	}
	hidden := c.hidden[c.first[receiver]:c.first[receiver+1]]
	if len(hidden) == 0 {
		return heard
	}
	l.marks = sized(l.marks, len(c.first)/64+1)
	marks, n := l.marks, 0
	for _, sender := range hidden {
		marks[sender>>6] |= 1 << (sender & 63)
	}
	for _, sender := range heard {
		heard[n] = sender
		n += int(^marks[sender>>6] >> (sender & 63) & 1)
	}
	for _, sender := range hidden {
		marks[sender>>6] = 0
	}
	return heard[:n]
}
