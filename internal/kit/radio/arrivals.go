package radio

import (
	"math"
	"slices"

	"github.com/retick/retick/internal/core/parallel"
	"github.com/retick/retick/internal/kit/channel"
	"github.com/retick/retick/internal/kit/kernel"
	"github.com/retick/retick/internal/kit/neighbors"
)

const agentsPerTask = 2048

// arrivals is one slot, laid out so that any receiver can work out what it got. Nothing is stored
// for each pair.
type arrivals struct {
	due focused
	// bundles goes by place. On separate links that is the arriving index's cell order, so that the
	// agents of one neighbourhood read the same few cache lines. On the shared channel it is the ID.
	bundles []kernel.Bundle
	moving  bool // whether they have their velocities
	heard   *channel.Outcome
}

// Listener is the scratch memory in which one goroutine reads views.
type Listener struct {
	places []int32
	held   []Held
	marks  []uint64 // a bit for each place, all 0 between uses
}

// arrive lays out the slot of that age.
func (r *Radio) arrive(age int, velocities bool) (err error) {
	places := r.Agents
	if r.Shared {
		r.due.slot, r.due.sentAt = r.state.Slots.Back(age), r.now-int64(age)
		r.heard, err = r.outcome(age)
	} else {
		r.focus(&r.due, age)
		err = r.arriving.Update(r.due.slot.Position, r.due.slot.Range, r.due.sentAt)
		if err == nil {
			r.cuts.link(r.due.sentAt, r.arriving)
		}
		_, ids := r.arriving.Sorted()
		places = len(ids)
	}
	if err != nil {
		return err
	}
	r.bundles, r.moving = sized(r.bundles, places), velocities
	r.team.Parallel(parallel.Tasks(places, agentsPerTask), r.bundleTask)
	return nil
}

func (r *Radio) bundleSome(task, _ int) {
	lo, hi := parallel.Span(task, agentsPerTask, len(r.bundles))
	bundles, due := r.bundles[lo:hi], &r.due
	if r.Shared {
		for i := range bundles {
			b := &bundles[i]
			b.Position, b.Velocity, b.ID = due.slot.Position[lo+i], due.slot.Velocity[lo+i], int32(lo+i)
		}
		return
	}
	points, ids := r.arriving.Sorted()
	points, ids = points[lo:hi], ids[lo:hi]
	all := due.turns.All() && len(due.stations) == 0 && due.slot.Working == int64(r.Agents)
	for i := range bundles {
		const ahead = 16
		if i%ahead == 0 && r.moving && r.Agents > agentsPerTask {
			kernel.Prefetch(due.slot.Velocity, ids[min(i+ahead, len(ids)):min(i+2*ahead, len(ids))])
		}
		b, id := &bundles[i], ids[i]
		b.Position = points[i].Vec3
		b.Draw, b.ID = due.loss.OfSender(id), id
		if r.moving {
			b.Velocity = due.slot.Velocity[id]
		}
		if !all {
			b.Position.X = [...]float64{math.NaN(), b.Position.X}[kernel.OneIf(due.talks(id))]
		}
	}
}

// arrived returns the places of the bundles that an agent got, by ascending sender. With meter,
// those are all that it was offered and that were not blocked.
func (r *Radio) arrived(l *Listener, agent int32, meter bool) []int32 {
	if r.Shared {
		l.places = l.places[:0]
		for _, offer := range r.heard.To(agent) {
			if meter || offer.Fate() == channel.Delivered {
				l.places = append(l.places, offer.Sender())
			}
		}
		slices.Sort(l.places)
		return l.places
	}
	due := &r.due
	if due.loss.All && !meter || !due.listens(agent) {
		return nil
	}
	place, row := r.arriving.Row(int(agent))
	points, _ := r.arriving.Sorted()
	var ear kernel.Ear
	ear.At = points[place].Vec3
	ear.Side, ear.Limit, ear.Draw = neighbors.Side(r.Box), r.arriving.Limit(), due.loss.OfReceiver(agent)
	ear.Soon, ear.Plane = r.arriving.Soon(place)
	if !meter {
		ear.Below = due.loss.Below
	}
	l.places = sized(l.places, len(row)+kernel.Slack)
	places := ear.Hear(l.places, r.bundles, row)
	if r.Obstacles != nil {
		places = r.unblocked(l, place, places)
	}
	if len(due.stations) == 0 {
		return places
	}
	return slices.DeleteFunc(places, func(place int32) bool {
		b := &r.bundles[place]
		offset := r.Box.Offset(ear.At, b.Position)
		return !due.offers(b.ID, agent, offset.Dot(offset))
	})
}

// groups returns the number of parts that the receivers fall into.
func (r *Radio) groups() int {
	if r.Shared {
		return r.medium.Groups()
	}
	return r.arriving.Tasks()
}

// Group returns agents in an order in which their views share senders, and so stay in the cache.
func (r *Radio) Group(group int) []int32 {
	if r.Shared {
		return r.medium.Group(group)
	}
	return r.arriving.Points(group)
}

// sized returns a slice of n elements with any contents, with room to spare when it has to grow.
func sized[T any](s []T, n int) []T {
	if n > cap(s) {
		return kernel.Make[T](n, n+n/8)
	}
	return s[:n]
}
