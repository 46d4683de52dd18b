package radio

import (
	"github.com/retick/retick/internal/core/parallel"
	"github.com/retick/retick/internal/kit/kernel"
	"github.com/retick/retick/internal/kit/neighbors"
)

// A digest is every bundle that a view can hold, as its receivers believe it. Each is then predicted
// once and not once for each receiver, and a sum over a view reads one cache line for each entry.
type digest struct {
	// beliefs goes by place if the ttl is 1, and otherwise by age and then sender.
	beliefs     []kernel.Bundle
	lead        float64
	believeTask func(task, worker int)
}

// mostDigested bounds the ttl, since a digest costs in proportion to it.
const mostDigested = 8

// Digest readies Beliefs after Look, with each position carried forward by lead seconds for each step
// of its age. It reports false if that would cost more than it saves, or does not fit in memory.
func (r *Radio) Digest(lead float64) bool {
	if r.lead = lead; r.TTL == 1 && lead == 0 {
		return true
	}
	n, tasks := len(r.bundles), parallel.Tasks(len(r.bundles), agentsPerTask)
	if r.TTL > 1 {
		n, tasks = r.TTL*r.Agents, parallel.Tasks(r.Agents, agentsPerTask)
	}
	if r.beliefs = r.beliefs[:0]; r.TTL > mostDigested || !neighbors.Grow(&r.views, &r.beliefs, n) {
		_ = r.views.Refusal() // The caller can do without.
		return false
	}
	if r.beliefs = r.beliefs[:n]; r.believeTask == nil {
		r.believeTask = r.believe
	}
	r.team.Parallel(tasks, r.believeTask)
	return true
}

func (r *Radio) believe(task, _ int) {
	if r.TTL == 1 {
		lo, hi := parallel.Span(task, agentsPerTask, len(r.beliefs))
		copy(r.beliefs[lo:hi], r.bundles[lo:hi])
		for i := lo; i < hi; i++ {
			r.predict(&r.beliefs[i], r.Latency)
		}
		return
	}
	lo, hi := parallel.Span(task, agentsPerTask, r.Agents)
	for age := r.Latency; age < r.state.Slots.Len(); age++ {
		slot, beliefs := r.state.Slots.Back(age), r.beliefs[(age-r.Latency)*r.Agents:]
		for id := kernel.NewTurns(r.Period, r.now-int64(age)).Next(lo); id < hi; id += r.Period {
			b := &beliefs[id]
			b.Position = slot.Position[id]
			b.Velocity = slot.Velocity[id]
			if r.lead != 0 {
				r.predict(b, age)
			}
		}
	}
}

func (r *Radio) predict(b *kernel.Bundle, age int) {
	b.Position = r.Box.Wrap(b.Position.Add(b.Velocity.Scale(float64(age) * r.lead)))
}

// Beliefs returns an agent's view after Digest: the positions and velocities at those places.
func (r *Radio) Beliefs(l *Listener, agent int) (bundles []kernel.Bundle, places []int32) {
	if r.TTL == 1 {
		if bundles, places = r.Fresh(l, agent); r.lead != 0 {
			bundles = r.beliefs
		}
		return bundles, places
	}
	view, newest, n := r.View(l, agent), int32(r.now)-int32(r.Latency), int32(r.Agents)
	places = sized(l.places, len(view))
	for i, h := range view {
		places[i] = (newest-h.sentAt)*n + h.Sender
	}
	l.places = places
	return r.beliefs, places
}
