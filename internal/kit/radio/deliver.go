package radio

import (
	"errors"
	"fmt"
	"math"

	"github.com/retick/retick/internal/kit/kernel"
)

// deliver counts the bundles that are due. Unless an agent failed while they were in flight, all
// that set off arrive, and there is nothing to search.
func (r *Radio) deliver() error {
	due := r.state.Slots.Back(r.Latency)
	if due == nil {
		return nil
	}
	var stranded int64
	if due.Carried > 0 && due.Working != r.state.Slots.Back(0).Working {
		r.focus(r.Latency)
		if err := r.arriving.Update(due.Position, due.Range, r.sentAt); err != nil {
			return err
		}
		for i := range r.workers {
			r.workers[i].carried = 0
		}
		r.team.Parallel(r.arriving.Tasks(), r.strandTask)
		for i := range r.workers {
			stranded += r.workers[i].carried
		}
	}
	r.state.Delivered += due.Carried - stranded
	r.state.DroppedFault += stranded
	return nil
}

// strand counts the bundles whose receivers have failed.
func (r *Radio) strand(task, worker int) {
	w, faulty := &r.workers[worker], r.state.Slots.Back(0).Faulty
	for scan := r.arriving.Scan(task); scan.Next(&w.pairs); {
		for i := range w.pairs.Mask.All() {
			w.pairs.Mask.ClearIf(i, !faulty[w.pairs.A[i]])
		}
		links := r.offered(&w.pairs, fromB)
		r.loss.drop(&links, &w.pairs, fromB)
		w.carried += int64(links.Count())
	}
}

// BytesInFlight returns the size of the bundles that have set off and are not yet due.
func (r *Radio) BytesInFlight() float64 {
	var total float64
	for age := range min(r.Latency, r.state.Slots.Len()) {
		slot := r.state.Slots.Back(age)
		total += float64(slot.Bits * float64(slot.Carried))
	}
	return float64(total / 8)
}

// Restored checks a state that was loaded, and drops the caches that it outdates.
// The caller checks each slot's numbers with valid.
func (r *Radio) Restored(step int64, valid func(Agents) error) error {
	r.now = step
	r.forgetViews()
	slots := &r.state.Slots
	if slots.Cap() != r.Latency+r.TTL || slots.Len() > slots.Cap() || int64(slots.Len()) > r.now {
		return errors.New("the radio's slots do not fit its latency, its ttl and the step")
	}
	for age := range slots.Len() {
		s := slots.Back(age)
		err := valid(s.Agents)
		if err == nil && !(s.Range > 0 && s.Range <= MaxRange && s.Loss >= 0 && s.Loss <= 1 && s.Bits >= 0 && s.Bits < math.Inf(1)) {
			err = errors.New("its parameters are out of range")
		}
		if err == nil && (s.Carried < 0 || s.Working != int64(Working(s.Faulty))) {
			err = errors.New("its counts are wrong")
		}
		if err != nil {
			return fmt.Errorf("the radio's slot of step %d: %w", r.now-int64(age), err)
		}
	}
	return nil
}

// MaxRange keeps squared distances, and their sums, finite.
const MaxRange = 1e15

// Working counts the agents that are not faulty.
func Working(faulty []bool) int {
	n := len(faulty)
	for _, f := range faulty {
		n -= kernel.OneIf(f)
	}
	return n
}
