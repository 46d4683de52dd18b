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

	// These are a linked list for each receiver of the slot that is due, if its cuts are known. They go
	// by place in the arriving index, so that neighbours' lists share cache lines.
	known  bool
	first  []int32 // 0 ends a list
	hidden []hidden
}

type hidden struct{ sender, next int32 }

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
	c.slots, c.known, c.first, c.hidden = nil, false, nil, nil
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
	if !neighbors.Grow(&c.account, &c.first, len(points)) || !neighbors.Grow(&c.account, &c.hidden, 2*len(pairs)+1) {
		_ = c.account.Refusal()
		return
	}
	c.known, c.first, c.hidden = true, c.first[:len(points)], c.hidden[:2*len(pairs)+1]
	clear(c.first)
	for i, pair := range pairs { // A pass of its own, so that these scattered reads overlap.
		c.hidden[2*i+1].sender, _ = index.Row(int(pair[0]))
		c.hidden[2*i+2].sender, _ = index.Row(int(pair[1]))
	}
	for i := int32(1); int(i) < len(c.hidden); i += 2 {
		a, b := &c.hidden[i], &c.hidden[i+1]
		a.next, b.next = c.first[b.sender], c.first[a.sender]
		c.first[b.sender], c.first[a.sender] = i, i+1
	}
}

// unblocked drops the blocked senders from the places that the receiver at that place has heard.
func (r *Radio) unblocked(receiver int32, heard []int32) []int32 {
	c := &r.cuts
	if !c.known {
		return slices.DeleteFunc(heard, func(sender int32) bool { return r.blocks(r.due.slot, r.bundles[sender].ID, r.bundles[receiver].ID) })
	}
	for entry := c.first[receiver]; entry != 0; entry = c.hidden[entry].next {
		if i := slices.Index(heard, c.hidden[entry].sender); i >= 0 {
			heard = append(heard[:i], heard[i+1:]...)
		}
	}
	return heard
}
