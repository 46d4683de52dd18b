package radio

import (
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
	// crowded says that a look failed. An observer cannot report that, so the next Send does.
	crowded bool

	held [][]Held // by receiver
	// Views lie in the buffer of the task that made them. The next delivery writes the other set.
	buffers, spare [][]Held
}

// Held is a bundle that may stay in a view for several steps.
type Held struct {
	Sender int32
	sentAt int32 // modulo 2³², which is far beyond any age
}

func (b *inbox) forgetViews() { b.valid, b.crowded = false, false }

// Look brings the views up to the present state. The only error is [neighbors.ErrCrowded].
func (r *Radio) Look() error {
	if r.valid && r.upTo == r.now {
		return nil
	}
	fresh := int64(r.TTL)
	if r.valid && r.upTo < r.now && r.now-r.upTo < fresh {
		fresh = r.now - r.upTo
	} else {
		r.any = false
	}
	r.valid = false
	for age := min(r.Latency+int(fresh), r.state.Slots.Len()) - 1; age >= r.Latency; age-- {
		if err := r.takeIn(age); err != nil {
			r.any, r.crowded = false, true
			return err
		}
		r.any = true
	}
	r.valid, r.upTo = true, r.now
	return nil
}

func (r *Radio) takeIn(age int) error {
	r.focus(age)
	if r.Meter {
		r.loss = loss{}
	}
	if err := r.arrive(); err != nil || r.TTL == 1 {
		return err
	}
	if r.held == nil {
		r.held = make([][]Held, r.Agents)
		r.buffers, r.spare = make([][]Held, r.arriving.Tasks()), make([][]Held, r.arriving.Tasks())
	}
	r.buffers, r.spare = r.spare, r.buffers
	r.team.Parallel(r.arriving.Tasks(), r.holdTask)
	var entries int64
	for _, buffer := range r.buffers {
		entries += int64(len(buffer))
	}
	if entries/2 > r.MaxPairs {
		return neighbors.ErrCrowded
	}
	return nil
}

// hold merges the arrivals into the views of one task's agents, and drops what has expired.
func (r *Radio) hold(task, _ int) {
	points, most := r.arriving.Points(task), 0
	for _, agent := range points {
		if !r.any {
			r.held[agent] = nil
		}
		most += len(r.held[agent]) + len(r.arrived(agent))
	}
	_, ids := r.arriving.Sorted()
	out := roomFor(r.buffers[task], most)
	sentAt, oldest := int32(r.sentAt), int32(r.now)-int32(r.Latency+r.TTL-1)
	for _, agent := range points {
		old, first := r.held[agent], len(out)
		for _, place := range r.arrived(agent) {
			sender := ids[place]
			for ; len(old) > 0 && old[0].Sender <= sender; old = old[1:] {
				if old[0].Sender < sender && old[0].sentAt-oldest >= 0 {
					out = append(out, old[0])
				}
			}
			out = append(out, Held{sender, sentAt})
		}
		for _, h := range old {
			if h.sentAt-oldest >= 0 {
				out = append(out, h)
			}
		}
		r.held[agent] = out[first:]
	}
	r.buffers[task] = out
}

// View returns the bundles that an agent has after Look, by ascending sender. They come in one of
// two forms: as places in [Radio.Fresh] if the ttl is 1, and otherwise held, for [Radio.Open].
func (r *Radio) View(agent int) (places []int32, held []Held) {
	switch newest := r.state.Slots.Back(0); {
	case !r.any || newest.Working < int64(r.Agents) && newest.Faulty[agent]:
		return nil, nil
	case r.TTL == 1:
		return r.arrived(int32(agent)), nil
	}
	return nil, r.held[agent]
}

// Fresh returns the slot that was delivered last, whose age is the latency, and its agents by place.
func (r *Radio) Fresh() (slot *Slot, positions, velocities []kernel.Point) {
	positions, _ = r.arriving.Sorted()
	return r.state.Slots.Back(r.Latency), positions, r.velocities
}

// Open returns the age of a held bundle, and the slot that has it.
func (r *Radio) Open(h Held) (age int, slot *Slot) {
	age = int(int32(r.now) - h.sentAt)
	return age, r.state.Slots.Back(age)
}

// Prefetch hints that these agents' views will soon be read.
func (r *Radio) Prefetch(agents []int32) {
	kernel.Prefetch(r.spans, agents)
	kernel.Prefetch(r.held, agents)
}

// Groups returns the number of groups that the agents fall into after Look, or 0 if all views are empty.
func (r *Radio) Groups() int {
	if !r.any {
		return 0
	}
	return r.arriving.Tasks()
}

// Group returns agents in an order in which their views share senders, and so stay in the cache.
func (r *Radio) Group(group int) []int32 { return r.arriving.Points(group) }

// Ages returns the sum of the ages in an agent's view after Look, and how many there are.
func (r *Radio) Ages(agent int) (sum, entries int) {
	places, held := r.View(agent)
	for _, h := range held {
		sum += int(int32(r.now) - h.sentAt)
	}
	return sum + len(places)*r.Latency, len(places) + len(held)
}

// MeanAge returns the mean age of all entries in all views, or 0 if there are none.
func (r *Radio) MeanAge() float64 {
	due := r.state.Slots.Back(r.Latency)
	if due != nil && r.TTL == 1 && due.Carried > 0 && due.Working == r.state.Slots.Back(0).Working {
		return float64(r.Latency) // Spares building views that nothing else may need.
	}
	if r.Look() != nil {
		return 0
	}
	var ages, entries int
	for agent := range r.Agents {
		sum, n := r.Ages(agent)
		ages, entries = ages+sum, entries+n
	}
	return float64(ages) / float64(max(entries, 1))
}
