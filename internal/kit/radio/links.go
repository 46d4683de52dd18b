package radio

import (
	"sync"

	"github.com/retick/retick/internal/kit/kernel"
)

// sendOnLinks counts the bundles of the newest slot, where each pair has a link of its own.
func (r *Radio) sendOnLinks(agents *Agents, joules float64) error {
	r.focus(&r.focused, 0)
	slot := r.slot
	if err := r.insist(func() error { return r.sending.Update(agents.Position, slot.Range, r.now) }); err != nil {
		return err
	}
	r.shadows.update(r)
	r.noSquares = kernel.NewSum(r.sending.Limit())
	squares := r.noSquares
	for i := range r.workers {
		w := &r.workers[i]
		w.attempted, w.blocked, w.carried, w.squares = 0, 0, 0, squares
	}
	r.team.Parallel(r.sending.Tasks(), r.sendTask)
	r.keepCuts()
	var attempted, blocked int64
	for i := range r.workers {
		w := &r.workers[i]
		attempted, blocked = attempted+w.attempted, blocked+w.blocked
		slot.Carried += w.carried
		squares.Merge(w.squares)
	}

	c := &r.state.Counters
	talkers, listeners := r.census()
	c.Attempted += attempted
	c.dropRange(uint64(talkers*(listeners-1) - attempted))
	if slot.Capped {
		c.DroppedBandwidth += attempted
	} else {
		c.DroppedBlocked += blocked
		c.DroppedLoss += attempted - blocked - slot.Carried
		c.OnAir += float64(slot.Bits * float64(attempted))
		c.Joules += float64(slot.Bits * joules * squares.Value())
	}
	return nil
}

func (f *focused) census() (talkers, listeners int64) {
	if f.turns.All() && len(f.stations) == 0 {
		return f.slot.Working, f.slot.Working
	}
	for id := range int32(len(f.slot.Faulty)) {
		talkers += int64(kernel.OneIf(f.talks(id)))
		listeners += int64(kernel.OneIf(f.listens(id)))
	}
	return talkers, listeners
}

// A direction says which of a pair sends.
type direction bool

const fromA, fromB direction = true, false

func (d direction) ends(pairs *kernel.Batch) (senders, receivers *[kernel.BatchSize]int32) {
	if d == fromA {
		return &pairs.A, &pairs.B
	}
	return &pairs.B, &pairs.A
}

// offered marks the pairs in range on which a bundle was offered in that direction.
func (f *focused) offered(pairs *kernel.Batch, d direction) kernel.Mask {
	links := pairs.Mask
	senders, receivers := d.ends(pairs)
	if len(f.stations) > 0 {
		for i := range pairs.Mask.All() {
			links.ClearIf(i, !f.offers(senders[i], receivers[i], pairs.D2[i]))
		}
		return links
	}
	if faulty := f.slot.Faulty; f.slot.Working < int64(len(faulty)) {
		for i := range pairs.Mask.All() {
			links.ClearIf(i, kernel.OneIf(faulty[pairs.A[i]])|kernel.OneIf(faulty[pairs.B[i]]) != 0)
		}
	}
	f.turns.Keep(&links, senders, pairs.N)
	return links
}

// batches is scratch that all worlds share, since a batch is larger than all the rest of a small one.
var batches = sync.Pool{New: func() any { return new(kernel.Batch) }}

func (r *Radio) send(task, worker int) {
	w, pairs := &r.workers[worker], batches.Get().(*kernel.Batch)
	alike := r.turns.All() && len(r.stations) == 0 // Both directions then cost the same.
	for scan, batch := r.sending.Scan(task), 0; scan.Next(pairs); batch++ {
		var offered, blocked kernel.Mask
		var squares kernel.Sum
		if r.Obstacles != nil {
			blocked = r.blockedPairs(w, task, batch, pairs)
		}
		for _, d := range [...]direction{fromA, fromB} {
			if d == fromA || !alike {
				offered, squares = r.offered(pairs, d), r.noSquares
				squares.Add(&offered, &pairs.D2, pairs.N)
			}
			carried, attempted := offered, offered.Count()
			if r.Obstacles != nil {
				carried.Remove(&blocked)
				w.blocked += int64(attempted - carried.Count())
			}
			senders, receivers := d.ends(pairs)
			r.loss.Drop(&carried, senders, receivers, pairs.N)
			w.attempted += int64(attempted)
			w.carried += int64(carried.Count())
			w.squares.Merge(squares)
		}
	}
	batches.Put(pairs)
}
