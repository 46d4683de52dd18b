package radio

import (
	"slices"

	"github.com/retick/retick/internal/neighbors"
)

// Entry is one bundle in a view.
type Entry struct {
	Sender int32
	SentAt int32 // modulo 2³², which is far beyond any age
}

// The inbox is every agent's view. It is brought up to date only when someone looks, one delivery
// at a time, so that a look in every step costs the same whatever the ttl.
type inbox struct {
	valid bool
	upTo  int64 // the state whose views these are
	any   bool  // whether any slot has been delivered

	views [][]Entry // by receiver
	// Views lie in the buffer of the task that made them. The next delivery writes the other set.
	buffers, spare [][]Entry
}

func (b *inbox) forget() { b.valid = false }

// Look brings the views up to the present state. The only error is [neighbors.ErrCrowded].
func (r *Radio) Look() error {
	now := r.now
	if r.valid && r.upTo == now {
		return nil
	}
	fresh := int64(r.TTL)
	if r.valid && r.upTo < now && now-r.upTo < fresh {
		fresh = now - r.upTo
	} else {
		r.any = false
	}
	r.valid = false
	for age := min(r.Latency+int(fresh), r.state.Slots.Len()) - 1; age >= r.Latency; age-- {
		if err := r.takeIn(age); err != nil {
			r.any = false
			return err
		}
	}
	r.valid, r.upTo = true, now
	return nil
}

func (r *Radio) takeIn(age int) error {
	r.focus(age)
	if r.Meter {
		r.loss = loss{}
	}
	if err := r.arriving.Update(r.slot.Position, r.slot.Range, r.sentAt); err != nil {
		return err
	}
	if r.views == nil {
		r.views = make([][]Entry, r.Agents)
		r.buffers, r.spare = make([][]Entry, r.arriving.Tasks()), make([][]Entry, r.arriving.Tasks())
	}
	if r.TTL > 1 {
		r.buffers, r.spare = r.spare, r.buffers
	}
	r.team.Parallel(r.arriving.Tasks(), r.receiveTask)
	r.any = true
	var entries int64
	for _, buffer := range r.buffers {
		entries += int64(len(buffer))
	}
	if entries/2 > r.MaxPairs {
		return neighbors.ErrCrowded
	}
	return nil
}

// receive merges the bundles of the slot in focus into the views of one task's agents.
func (r *Radio) receive(task, worker int) {
	w := &r.workers[worker]
	listed := r.arriving.Listed(task)
	w.arrived, w.receivers = roomFor(w.arrived, listed), roomFor(w.receivers, listed+1)
	for scan := r.arriving.Scan(task); !r.loss.all && scan.Next(&w.pairs); {
		got := r.arrivals(w, r.loss)
		w.arrived, w.receivers = append(w.arrived, got.A[:got.N]...), append(w.receivers, got.B[:got.N]...)
	}
	receivers, points := append(w.receivers, -1), r.arriving.Points(task)

	most := len(w.arrived)
	if r.any {
		for _, agent := range points {
			most += len(r.views[agent])
		}
	}
	out, next := roomFor(r.buffers[task], most), 0
	sentAt, oldest := int32(r.sentAt), int32(r.now)-int32(r.Latency+r.TTL-1)
	for _, agent := range points {
		var old []Entry
		if r.any {
			old = r.views[agent]
		}
		first := len(out)
		for ; receivers[next] == agent; next++ {
			sender := w.arrived[next]
			for ; len(old) > 0 && old[0].Sender <= sender; old = old[1:] {
				if old[0].Sender < sender && old[0].SentAt-oldest >= 0 {
					out = append(out, old[0])
				}
			}
			out = append(out, Entry{sender, sentAt})
		}
		for _, e := range old {
			if e.SentAt-oldest >= 0 {
				out = append(out, e)
			}
		}
		r.views[agent] = out[first:]
	}
	r.buffers[task] = out
}

// roomFor returns an empty slice that holds n, with room to spare when it has to grow.
func roomFor[T any](s []T, n int) []T {
	if n > cap(s) {
		return slices.Grow([]T(nil), n+n/4+64)
	}
	return s[:0]
}

// View returns the bundles that an agent holds, by ascending sender. Call Look first.
func (r *Radio) View(agent int) []Entry {
	if !r.any || r.state.Slots.Back(0).Faulty[agent] {
		return nil
	}
	return r.views[agent]
}

// Open returns the age of a bundle in a view, and the slot that holds it.
func (r *Radio) Open(e Entry) (age int, slot *Slot) {
	age = int(int32(r.now) - e.SentAt)
	return age, r.state.Slots.Back(age)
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

// MeanAge returns the mean age of all entries in all views, or 0 if there are none.
func (r *Radio) MeanAge() float64 {
	due := r.state.Slots.Back(r.Latency)
	if due != nil && r.TTL == 1 && due.Carried > 0 && due.Working == r.state.Slots.Back(0).Working {
		return float64(r.Latency) // Spares building views that nothing else may need.
	}
	if r.Look() != nil {
		return 0
	}
	var ages, entries int64
	for agent := range r.Agents {
		for _, e := range r.View(agent) {
			age, _ := r.Open(e)
			ages += int64(age)
			entries++
		}
	}
	return float64(ages) / float64(max(entries, 1))
}
