package radio

import (
	"github.com/retick/retick/internal/core/parallel"
	"github.com/retick/retick/internal/kit/kernel"
)

const agentsPerTask = 2048

// arrivals is the bundles that one slot delivers. Senders go by their place in cell order, so that
// the agents of one neighbourhood read the same few cache lines.
type arrivals struct {
	senders    [][]int32 // for each task of the arriving index, grouped by receiver
	spans      []span    // by receiver
	velocities []kernel.Point
}

type span struct{ task, from, to int32 }

// arrive works out the arrivals of the slot in focus.
func (r *Radio) arrive() error {
	if err := r.arriving.Update(r.slot.Position, r.slot.Range, r.sentAt); err != nil {
		return err
	}
	if r.spans == nil {
		r.spans, r.senders = kernel.Make[span](r.Agents, r.Agents), make([][]int32, r.arriving.Tasks())
	}
	_, ids := r.arriving.Sorted()
	r.velocities = roomFor(r.velocities, len(ids))[:len(ids)]
	r.team.Parallel(parallel.Tasks(len(ids), agentsPerTask), r.gatherTask)
	r.team.Parallel(r.arriving.Tasks(), r.receiveTask)
	return nil
}

func (r *Radio) gather(task, _ int) {
	_, ids := r.arriving.Sorted()
	lo, hi := parallel.Span(task, agentsPerTask, len(ids))
	kernel.Gather(r.velocities[lo:hi], r.slot.Velocity, ids[lo:hi])
}

func (r *Radio) receive(task, worker int) {
	w, room := &r.workers[worker], r.arriving.Listed(task)+1
	places, receivers, n := roomFor(r.senders[task], room)[:room], roomFor(w.receivers, room)[:room], 0
	for scan := r.arriving.Scan(task); !r.loss.all && scan.Next(&w.pairs); {
		links := r.offered(&w.pairs, fromB)
		r.loss.drop(&links, &w.pairs, fromB)
		links.Pack(places[n:], scan.Places)
		n += links.Pack(receivers[n:], w.pairs.A[:w.pairs.N])
	}
	r.senders[task], w.receivers = places, receivers
	receivers[n] = -1
	var next int32
	for _, agent := range r.arriving.Points(task) {
		from := next
		for receivers[next] == agent {
			next++
		}
		r.spans[agent] = span{int32(task), from, next}
	}
}

// arrived returns the places of those from whom an agent got a bundle, by ascending ID.
func (r *Radio) arrived(agent int32) []int32 {
	s := r.spans[agent]
	return r.senders[s.task][s.from:s.to]
}

// roomFor returns an empty slice that holds n, with room to spare when it has to grow.
func roomFor[T any](s []T, n int) []T {
	if n > cap(s) {
		return kernel.Make[T](0, n+n/4+256)
	}
	return s[:0]
}
