package channel

import (
	"math"
	"slices"

	"github.com/retick/retick/internal/core/parallel"
	"github.com/retick/retick/internal/kit/kernel"
	"github.com/retick/retick/internal/kit/neighbors"
	"github.com/retick/retick/rng"
)

// The loops of this file run for each pair, on outcomes that are close to coin tosses. They compute
// with 0 and 1 where they could branch, since a wrong guess costs more than all the rest.

type worker struct {
	tally
	senders, others kernel.Cloud
	order           timeOrder
	room            int // the members that have been paid for
	locks           []int32
	_               [64]byte
}

type tally struct {
	count [Fates]int64
	busy  int64 // ticks, summed over the listeners
}

// sumJammers works out the power of the jammers at each agent of a task.
func (c *Channel) sumJammers(task, worker int) {
	w, cell := &c.workers[worker], int32(-1)
	for place, hi := parallel.Span(task, agentsPerTask, len(c.nodes)); place < hi; place++ {
		nd := &c.nodes[place]
		if nd.cell != cell {
			if cell = nd.cell; !c.gather(w, &w.others, cell, Jams) {
				return
			}
		}
		c.measure(&w.others, nd)
		c.jam[place] = 0
		for _, i := range w.others.Felt {
			c.jam[place] += c.received(&w.others, i, nd)
		}
	}
}

func (c *Channel) receiveSome(task, worker int) {
	w, cell, key := &c.workers[worker], int32(-1), c.key("decoding")
	offers, air := &c.out.offers[task], &w.senders
	*offers = (*offers)[:0]
	for place, hi := parallel.Span(task, agentsPerTask, len(c.nodes)); place < hi; place++ {
		nd, from := &c.nodes[place], len(*offers)
		if nd.role != Off && nd.role != Jams {
			if nd.cell != cell {
				if cell = nd.cell; !c.gather(w, air, cell, Sends) || c.anyRefused && !c.gather(w, &w.others, cell, refused) {
					return
				}
			}
			var jam float64
			if len(c.jam) > 0 {
				jam = c.jam[place]
			}
			c.feel(air, nd, c.noise+jam)
			if jam >= c.sense {
				w.busy += ticksPerStep
			} else {
				w.busy += c.busy(air.Arrivals, nd)
			}
			if c.anyRefused {
				c.measure(&w.others, nd)
			}
			if !neighbors.Grow(&c.account, offers, from+len(air.Arrivals)+len(w.others.Felt)) {
				return
			}
			all, key := (*offers)[from:from+len(air.Arrivals)], key.At(int64(nd.id))
			c.sortOut(all, air.Arrivals, nd, key)
			if w.locks = c.lockOn(sized(w.locks, len(all)), air.Arrivals, all); !c.slotted() {
				air.Overlap(w.locks, c.air, c.slope, c.noise+jam)
			}
			c.decode(all, air.Arrivals, w.locks, nd, key)
			if c.anyRefused {
				all = c.missed(all, &w.others, nd)
			}
			*offers = (*offers)[:from+c.sift(&w.tally, all)]
		}
		c.out.spans[nd.id] = span{int32(task), int32(from), int32(len(*offers))}
	}
}

// feel works out the power of each arrival at a receiver, and what overlaps those that are notable:
// in range, or strong enough to be sensed or locked on to. Its own bundle is among them, since that
// keeps the channel busy, and can disturb only what it is deaf to anyway.
func (c *Channel) feel(air *kernel.Cloud, nd *node, floor float64) {
	c.measure(air, nd)
	least := min(c.sense, float64(c.lock*c.noise))
	if c.path.falloff == nil && !c.path.uneven() {
		air.Spread(least)
	} else {
		notable, n := air.Notable[:len(air.Felt)], 0
		for k, i := range air.Felt {
			air.Power[k], air.Start[k] = c.received(air, i, nd), air.Signals[i].Start
		}
		for k, i := range air.Felt {
			notable[n] = int32(k)
			n += kernel.OneIf(air.Power[k] >= least) | kernel.OneIf(air.D2[i] <= air.Signals[i].Limit)
		}
		air.Notable = notable[:n]
	}
	if c.slotted() {
		air.Arrive(0, floor)
		sumSlots(air, floor)
		return
	}
	own := air.Notable // Echoes only interfere.
	for len(own) > 0 && air.Start[own[len(own)-1]] >= ticksPerStep {
		own = own[:len(own)-1]
	}
	for len(own) > 0 && air.Start[own[0]] < 0 {
		own = own[1:]
	}
	if len(own) < len(air.Notable) {
		air.Notable = append(air.Notable[:0], own...)
	}
	air.Arrive(c.air, floor)
}

// sumSlots sets what the arrivals are up against, so that a receiver can lock on only to the strongest arrival of each slot.
func sumSlots(air *kernel.Cloud, floor float64) {
	strongest, end, rest := 0, 0, 0.0
	for i, k := range air.Notable {
		if k := int(k); k >= end {
			for strongest = k; strongest > 0 && air.Start[strongest-1] == air.Start[k]; {
				strongest--
			}
			for rest, end = floor, strongest+1; end < len(air.Start) && air.Start[end] == air.Start[k]; end++ {
				weaker := end
				if air.Power[end] > air.Power[strongest] {
					weaker, strongest = strongest, end
				}
				rest += air.Power[weaker]
			}
		}
		air.Arrivals[i].Against = [...]float64{math.Inf(1), rest}[kernel.OneIf(int(k) == strongest)]
	}
}

// busy returns the ticks in which a receiver sends, or senses another.
func (c *Channel) busy(arrivals []kernel.Arrival, nd *node) int64 {
	id, sense, length := nd.id, c.sense, c.air
	for len(arrivals) > 0 && arrivals[0].Power < sense && arrivals[0].ID != id {
		arrivals = arrivals[1:]
	}
	if len(arrivals) == 0 {
		return 0
	}
	total, last := int64(0), arrivals[0].Start
	for i := range arrivals {
		a := &arrivals[i]
		gap := (a.Start - last) & -int64(kernel.OneIf(a.Power >= sense)|kernel.OneIf(a.ID == id))
		total, last = total+min(gap, length), last+gap
	}
	return total + min(arrivals[0].Start+ticksPerStep-last, length)
}

// sortOut gives each arrival the fate that it has unless it is decoded. One draw serves here and in
// decode, which tells a weak bundle from one that was drowned out.
func (c *Channel) sortOut(offers []Offer, arrivals []kernel.Arrival, nd *node, key rng.Key) {
	offers = offers[:len(arrivals)]
	noise, audible, curve := c.noise, float64(c.lock*c.noise), c.curve
	for i := range arrivals {
		a := &arrivals[i]
		draw := key.At(int64(a.ID))
		need := &curve[draw>>(64-curveBits)]
		passes := kernel.OneIf(a.Power >= float64(need.passes*noise))
		if passes != kernel.OneIf(a.Power >= float64(need.fails*noise)) {
			passes = kernel.OneIf(c.decodes(a.Power, noise, draw))
		}
		offers[i] = offerOf(a.ID, Weak) + Offer(passes&kernel.OneIf(a.Power > audible))*Offer(Interference-Weak)
	}
	if nd.role == Sends {
		c.deafen(offers, arrivals, int64(nd.start))
	}
	if c.Obstacles != nil {
		for i := range arrivals {
			if a := &arrivals[i]; math.Signbit(a.Power) {
				offers[i] = offerOf(a.ID, Blocked)
			}
		}
	}
}

// deafen marks the arrivals that overlap a receiver's own bundle, on either side of the step's edge.
func (c *Channel) deafen(offers []Offer, arrivals []kernel.Arrival, start int64) {
	for own := start - ticksPerStep; own-c.air < ticksPerStep; own += ticksPerStep {
		if own+c.air <= 0 {
			continue
		}
		i := 0
		for n := len(arrivals); n > 1; n -= n / 2 { // A binary search for the last that ends before it.
			i += n / 2 & -kernel.OneIf(arrivals[i+n/2].Start <= own-c.air)
		}
		for ; i < len(arrivals) && arrivals[i].Start < own+c.air; i++ {
			if arrivals[i].Start > own-c.air {
				offers[i] = offerOf(arrivals[i].ID, Deaf)
			}
		}
	}
}

// lockOn follows a receiver through the step, and returns the arrivals that it locks on to.
func (c *Channel) lockOn(locks []int32, arrivals []kernel.Arrival, offers []Offer) []int32 {
	offers = offers[:len(arrivals)]
	length, lock, freeFrom, n := c.air, c.lock, int64(0), 0
	for i := range arrivals {
		a := &arrivals[i]
		start := a.Start | (int64(kernel.OneIf(a.Power > float64(lock*a.Against))&kernel.OneIf(offers[i].Fate() != Deaf)) - 1)
		locks[n] = int32(i)
		n += kernel.OneIf(start >= freeFrom)
		if start >= freeFrom {
			freeFrom = start + length
		}
	}
	if n > 1 && freeFrom > arrivals[locks[0]].Start+ticksPerStep { // The last comes round into the first.
		n--
	}
	return locks[:n]
}

// decode gives a new fate to each bundle that was locked on to and gets through, and marks what was never offered.
func (c *Channel) decode(offers []Offer, arrivals []kernel.Arrival, locks []int32, nd *node, key rng.Key) {
	offers = offers[:len(arrivals)]
	for _, i := range locks {
		a := &arrivals[i]
		draw := key.At(int64(a.ID))
		need := &c.curve[draw>>(64-curveBits)]
		passes := kernel.OneIf(a.Power >= float64(need.passes*a.Against))
		if passes != kernel.OneIf(a.Power >= float64(need.fails*a.Against)) {
			passes = kernel.OneIf(c.decodes(a.Power, a.Against, draw))
		}
		through := offerOf(a.ID, Lost*Fate(kernel.OneIf(c.Loss.Drops(a.ID, nd.id))))
		offers[i] ^= (offers[i] ^ through) & -Offer(passes&kernel.OneIf(offers[i].Fate() == Interference))
	}
	for i := range arrivals {
		a := &arrivals[i]
		offers[i] ^= (offers[i] ^ Offer(unoffered)) & Offer(a.InRange&int32(kernel.OneIf(a.ID != nd.id))-1)
	}
}

// unoffered borrows a fate that this channel has no other use for.
const unoffered = Bandwidth

// missed adds the offers of those in range that never got on the air.
func (c *Channel) missed(offers []Offer, others *kernel.Cloud, nd *node) []Offer {
	for _, i := range others.Felt {
		if s := &others.Signals[i]; others.D2[i] <= s.Limit && s.ID != nd.id {
			fate := Access
			if c.Obstacles != nil && math.Signbit(c.received(others, i, nd)) {
				fate = Blocked
			}
			offers = append(offers, offerOf(s.ID, fate))
		}
	}
	return offers
}

// sift counts the offers, and moves to the front those that are wanted. It returns how many.
func (c *Channel) sift(t *tally, offers []Offer) (kept int) {
	keep := uint(c.keep &^ (1 << unoffered))
	for some := range slices.Chunk(offers, 255) {
		var counts uint64 // a byte for each fate
		for _, o := range some {
			offers[kept] = o
			kept += int(keep >> (o & 7) & 1)
			counts += 1 << (o & 7 * 8)
		}
		for fate := range t.count {
			t.count[fate] += int64(uint8(counts))
			counts >>= 8
		}
	}
	t.count[unoffered] = 0
	return kept
}
