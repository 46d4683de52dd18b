package radio

import (
	"github.com/retick/retick/internal/kit/kernel"
	"github.com/retick/retick/internal/kit/neighbors"
)

// Heard is every view of at most 32 agents, as a bit for each sender, and what those sent. It tests all
// pairs in the slot itself, so that each of a thousand small worlds needs no index and no arrivals.
// It reports false unless views are one slot's bundles on separate links without obstacles.
func (r *Radio) Heard(views []uint32) (sent *Agents, ok bool) {
	if r.TTL != 1 || r.Shared || r.Obstacles != nil {
		return nil, false
	}
	slot, n := r.state.Slots.Back(r.Latency), len(views)
	switch {
	case slot == nil:
		clear(views)
		return &nothingSent, true
	case slot.Carried == int64(n*(n-1)):
		for agent := range views {
			views[agent] = uint32(1<<n-1) &^ (1 << agent)
		}
	default:
		r.focus(&r.due, r.Latency)
		r.hearAllPairs(views)
	}
	if newest := r.state.Slots.Back(0); newest.Working < int64(n) {
		for agent, failed := range newest.Faulty {
			if failed {
				views[agent] = 0
			}
		}
	}
	return &slot.Agents, true
}

var nothingSent Agents

func (r *Radio) hearAllPairs(views []uint32) {
	due := &r.due
	position, limit := due.slot.Position[:len(views)], neighbors.SquaredLimit(due.slot.Range)
	var talkers uint32
	for a := range int32(len(views)) {
		views[a] = 0
		talkers |= uint32(kernel.OneIf(due.talks(a))) << a
		for b := range a {
			offset := r.Box.Offset(position[a], position[b])
			squared := offset.Dot(offset)
			toA, toB := squared <= limit, squared <= limit
			if len(due.stations) > 0 {
				toA, toB = toA && squared <= due.stations[b].Limit, toB && squared <= due.stations[a].Limit
			}
			views[a] |= uint32(kernel.OneIf(toA)) << b
			views[b] |= uint32(kernel.OneIf(toB)) << a
		}
	}
	lossy := !r.Meter && (due.loss.All || due.loss.Below > 0)
	for receiver := range int32(len(views)) {
		if views[receiver] &= talkers; !due.listens(receiver) {
			views[receiver] = 0
		}
		for sender := int32(0); lossy && int(sender) < len(views); sender++ {
			views[receiver] &^= uint32(kernel.OneIf(due.loss.Drops(sender, receiver))) << sender
		}
	}
}

// Warm hints that a step is coming. Depth 0 is for what the radio points to, and 1 for what that points to.
func (r *Radio) Warm(depth int) {
	switch slot := r.state.Slots.Back(r.state.Slots.Len() - 1); {
	case depth == 0:
		kernel.WarmAll(r.workers)
		kernel.Warm(slot)
		kernel.Warm(r.sending)
	case slot != nil && r.sending != nil:
		kernel.WarmAll(slot.Position)
		kernel.WarmAll(slot.Velocity)
		kernel.WarmAll(slot.Faulty)
		points, _ := r.sending.Sorted()
		kernel.WarmAll(points)
	}
}
