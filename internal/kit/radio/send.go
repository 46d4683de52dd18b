package radio

import (
	"github.com/retick/retick/dmath"
	"github.com/retick/retick/internal/kit/kernel"
	"github.com/retick/retick/internal/kit/neighbors"
)

// Begin opens the slot of a step. Record must then cover every agent, before Send.
func (r *Radio) Begin(step int64, link Link) {
	slot := r.state.Slots.Push()
	if slot.Position == nil {
		slot.Agents = Agents{
			Position: kernel.Make[dmath.Vec3](r.Agents, r.Agents), Velocity: kernel.Make[dmath.Vec3](r.Agents, r.Agents),
			Faulty: make([]bool, r.Agents), Message: make([]float64, r.Agents*r.MessageSize),
		}
	}
	r.now, slot.Link = step, link
	r.focus(0)
}

// mostCached is how many agents' slots, over the whole ring, a cache can be hoped to hold.
const mostCached = 1 << 16

// Record notes what the agents from lo up to hi would send. Calls for different agents may run at once.
func (r *Radio) Record(agents *Agents, lo, hi int) {
	if r.Agents*r.state.Slots.Cap() > mostCached {
		kernel.Stream(r.slot.Position[lo:hi], agents.Position[lo:hi])
		kernel.Stream(r.slot.Velocity[lo:hi], agents.Velocity[lo:hi])
	} else {
		copy(r.slot.Position[lo:hi], agents.Position[lo:hi])
		copy(r.slot.Velocity[lo:hi], agents.Velocity[lo:hi])
	}
	copy(r.slot.Faulty[lo:hi], agents.Faulty[lo:hi])
	copy(r.slot.Message[lo*r.MessageSize:], agents.Message[lo*r.MessageSize:hi*r.MessageSize])
}

// Send sends, and then delivers what is due. A bit costs joules times the squared distance.
// The only error is [neighbors.ErrCrowded].
func (r *Radio) Send(agents *Agents, working int, joules float64) error {
	if r.crowded {
		return neighbors.ErrCrowded
	}
	slot, link := r.slot, r.slot.Link
	slot.Working, slot.Carried = int64(working), 0
	if err := r.sending.Update(agents.Position, link.Range, r.now); err != nil {
		return err
	}
	r.noSquares = kernel.NewSum(r.sending.Limit())
	squares := r.noSquares
	for i := range r.workers {
		w := &r.workers[i]
		w.attempted, w.carried, w.squares = 0, 0, squares
	}
	r.team.Parallel(r.sending.Tasks(), r.sendTask)
	var attempted int64
	for i := range r.workers {
		w := &r.workers[i]
		attempted += w.attempted
		slot.Carried += w.carried
		squares.Merge(w.squares)
	}

	c := &r.state.Counters
	c.Attempted += attempted
	c.dropRange(uint64(r.talkers()*(slot.Working-1) - attempted))
	if link.Capped {
		c.DroppedBandwidth += attempted
	} else {
		c.DroppedLoss += attempted - slot.Carried
		c.OnAir += float64(link.Bits * float64(attempted))
		c.Joules += float64(link.Bits * joules * squares.Value())
	}
	return r.deliver()
}

// turn returns the remainder, by the period, of the IDs that send in the slot in focus.
func (r *Radio) turn() int {
	return (r.Period - int(r.sentAt%int64(r.Period))) % r.Period
}

// talkers counts the working agents whose turn it is.
func (r *Radio) talkers() int64 {
	if r.Period == 1 {
		return r.slot.Working
	}
	var n int64
	for i := r.turn(); i < r.Agents; i += r.Period {
		if !r.slot.Faulty[i] {
			n++
		}
	}
	return n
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
func (r *Radio) offered(pairs *kernel.Batch, d direction) kernel.Mask {
	links := pairs.Mask
	if faulty := r.slot.Faulty; r.slot.Working < int64(r.Agents) {
		for i := range pairs.Mask.All() {
			links.ClearIf(i, kernel.OneIf(faulty[pairs.A[i]])|kernel.OneIf(faulty[pairs.B[i]]) != 0)
		}
	}
	if r.Period > 1 {
		senders, _ := d.ends(pairs)
		period, turn := uint32(r.Period), uint32(r.turn())
		for i := range pairs.Mask.All() {
			links.ClearIf(i, uint32(senders[i])%period != turn)
		}
	}
	return links
}

func (r *Radio) send(task, worker int) {
	w := &r.workers[worker]
	for scan := r.sending.Scan(task); scan.Next(&w.pairs); {
		var offered kernel.Mask
		var squares kernel.Sum
		for _, d := range [...]direction{fromA, fromB} {
			if d == fromA || r.Period > 1 { // Otherwise both directions cost the same.
				offered, squares = r.offered(&w.pairs, d), r.noSquares
				squares.Add(&offered, &w.pairs.D2, w.pairs.N)
			}
			carried := offered
			r.loss.drop(&carried, &w.pairs, d)
			w.attempted += int64(offered.Count())
			w.carried += int64(carried.Count())
			w.squares.Merge(squares)
		}
	}
}
