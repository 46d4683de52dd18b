package radio

import (
	"math"

	"github.com/retick/retick/internal/kit/kernel"
	"github.com/retick/retick/internal/kit/neighbors"
)

// The inbox is every agent's view. It is brought up to date only when someone looks, one delivery
// at a time, so that a look in every step costs the same whatever the ttl. With a ttl of 1, the
// views are just the arrivals.
type inbox struct {
	valid bool
	upTo  int64 // the state whose views these are
	any   bool  // whether any slot has been delivered

	views neighbors.Account
	spans []span // by receiver
	// Views lie in the buffer of the task that made them. The next delivery writes the other set.
	buffers, spare [][]Held
	holdTask       func(task, worker int)

	digest
}

type span struct{ task, from, to int32 }

// Held is a bundle in a view.
type Held struct {
	Sender int32
	sentAt int32 // modulo 2³², which is far beyond any age
}

func (r *Radio) dropViews() {
	r.valid, r.any, r.buffers, r.spare, r.beliefs = false, false, nil, nil, nil
	r.views.Settle(0)
}

// Look brings the views up to the present state. After an error there are none, and the run can go on.
func (r *Radio) Look() error {
	if r.valid && r.upTo == r.now {
		return nil
	}
	err := r.insist(r.catchUp)
	if err != nil {
		r.Shed()
	}
	return err
}

func (r *Radio) catchUp() error {
	fresh := int64(r.TTL)
	if r.valid && r.upTo < r.now && r.now-r.upTo < fresh {
		fresh = r.now - r.upTo
	} else {
		r.any = false
	}
	r.valid = false
	for age := min(r.Latency+int(fresh), r.state.Slots.Len()) - 1; age >= r.Latency; age-- {
		if err := r.takeIn(age); err != nil {
			return err
		}
		r.any = true
	}
	r.valid, r.upTo = true, r.now
	return nil
}

func (r *Radio) takeIn(age int) error {
	if err := r.arrive(age, r.TTL == 1); err != nil || r.TTL == 1 {
		return err
	}
	if r.buffers == nil {
		r.spans, r.holdTask = sized(r.spans, r.Agents), r.hold
		r.buffers, r.spare = make([][]Held, r.groups()), make([][]Held, r.groups())
	}
	r.buffers, r.spare = r.spare, r.buffers
	r.team.Parallel(r.groups(), r.holdTask)
	return r.views.Refusal()
}

// hold merges the arrivals into the views of one task's agents, and drops what has expired.
func (r *Radio) hold(task, worker int) {
	out, group, l := r.buffers[task][:0], r.Group(task), &r.workers[worker].listener
	sentAt, oldest := int32(r.due.sentAt), int32(r.now)-int32(r.Latency+r.TTL-1)
	for i, agent := range group {
		const ahead = 8
		if i%ahead == 0 && r.Agents > agentsPerTask {
			next := group[min(i+ahead, len(group)):min(i+2*ahead, len(group))]
			kernel.Prefetch(r.spans, next)
			r.prefetchArrivals(next)
		}
		var old []Held
		if s := r.spans[agent]; r.any {
			old = r.spare[s.task][s.from:s.to]
		}
		senders, first := r.arrived(l, agent, r.Meter), len(out)
		for k, place := range senders {
			senders[k] = r.bundles[place].ID
		}
		if !neighbors.Grow(&r.views, &out, first+len(old)+len(senders)) {
			break
		}
		out = out[:first+merge(out[first:cap(out)], old, senders, sentAt, oldest)]
		r.spans[agent] = span{int32(task), int32(first), int32(len(out))}
	}
	r.buffers[task] = out
}

// merge writes the newest bundle of each sender that is not too old, and returns how many.
// It has no branch that depends on the senders, since those would be mispredicted half the time.
func merge(dst, old []Held, senders []int32, sentAt, oldest int32) (n int) {
	i, j := 0, 0
	for i < len(old) && j < len(senders) {
		h, sender := old[i], senders[j]
		i, j = i+kernel.OneIf(h.Sender <= sender), j+kernel.OneIf(h.Sender >= sender)
		if h.Sender >= sender {
			h.sentAt = sentAt
		}
		dst[n] = Held{min(h.Sender, sender), h.sentAt}
		n += kernel.OneIf(h.sentAt-oldest >= 0)
	}
	for _, h := range old[i:] {
		dst[n] = h
		n += kernel.OneIf(h.sentAt-oldest >= 0)
	}
	for _, sender := range senders[j:] {
		dst[n] = Held{sender, sentAt}
		n++
	}
	return n
}

// blank reports whether an agent's view is empty for want of any delivery, or since it has failed.
func (r *Radio) blank(agent int) bool {
	newest := r.state.Slots.Back(0)
	return !r.any || newest.Working < int64(r.Agents) && newest.Faulty[agent]
}

// View returns the bundles that an agent has after Look, by ascending sender, for [Radio.Open].
// They hold until the listener is used again.
func (r *Radio) View(l *Listener, agent int) []Held {
	if r.TTL == 1 {
		bundles, places := r.Fresh(l, agent)
		l.held = sized(l.held, len(places))
		for i, place := range places {
			l.held[i] = Held{bundles[place].ID, int32(r.due.sentAt)}
		}
		return l.held
	}
	if r.blank(agent) {
		return nil
	}
	s := r.spans[agent]
	return r.buffers[s.task][s.from:s.to]
}

// Fresh is a quicker View for a ttl of 1: the bundles at those places, whose age is the latency.
func (r *Radio) Fresh(l *Listener, agent int) (bundles []kernel.Bundle, places []int32) {
	if r.blank(agent) {
		return nil, nil
	}
	return r.bundles, r.arrived(l, int32(agent), r.Meter)
}

// Open returns the age of a held bundle, and the slot that has it.
func (r *Radio) Open(h Held) (age int, slot *Slot) {
	age = r.age(h)
	return age, r.state.Slots.Back(age)
}

func (r *Radio) age(h Held) int { return int(int32(r.now) - h.sentAt) }

// Slot returns the slot of that age.
func (r *Radio) Slot(age int) *Slot { return r.state.Slots.Back(age) }

// Prefetch hints that these agents' views will soon be read.
func (r *Radio) Prefetch(agents []int32) {
	if r.TTL == 1 {
		r.prefetchArrivals(agents)
	} else {
		kernel.Prefetch(r.spans, agents)
	}
}

func (r *Radio) prefetchArrivals(agents []int32) {
	if !r.Shared {
		r.arriving.Prefetch(agents)
	}
}

// Groups returns the number of groups that the agents fall into after Look, or 0 if all views are empty.
func (r *Radio) Groups() int {
	if !r.any {
		return 0
	}
	return r.groups()
}

// Ages returns the sum of the ages in an agent's view after Look, and how many there are.
func (r *Radio) Ages(agent int) (sum, entries int) {
	view := r.View(&r.workers[0].listener, agent)
	for _, h := range view {
		sum += r.age(h)
	}
	return sum, len(view)
}

// MeanAge returns the mean age of all entries in all views: 0 if there are none, and NaN if the
// views do not fit in memory.
func (r *Radio) MeanAge() float64 {
	due := r.state.Slots.Back(r.Latency)
	if due != nil && r.TTL == 1 && due.Carried > 0 && due.Working == r.state.Slots.Back(0).Working {
		return float64(r.Latency) // Spares building views that nothing else may need.
	}
	if r.Look() != nil {
		return math.NaN()
	}
	var ages, entries int
	for agent := 0; agent < r.Agents && (entries == 0 || r.TTL > 1); agent++ {
		sum, n := r.Ages(agent)
		ages, entries = ages+sum, entries+n
	}
	return float64(ages) / float64(max(entries, 1))
}
