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
		if err := r.insist(func() error { return r.arrive(r.Latency, false) }); err != nil {
			return err
		}
		for id, faulty := range r.state.Slots.Back(0).Faulty {
			if faulty && !due.Faulty[id] {
				stranded += int64(len(r.arrived(&r.workers[0].listener, int32(id), false)))
			}
		}
	}
	r.state.Delivered += due.Carried - stranded
	r.state.DroppedFault += stranded
	return nil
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
	r.forget()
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
		if err == nil {
			err = r.checkGear(s)
		}
		if err == nil && (s.Carried < 0 || !(s.Busy >= 0 && s.Busy <= 1) || s.Working != int64(Working(s.Faulty))) {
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
