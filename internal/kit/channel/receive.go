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
	room            int     // the members that have been paid for
	states          []uint8 // of each notable arrival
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
				w.busy += c.busy(air, nd)
			}
			if c.anyRefused {
				c.measure(&w.others, nd)
			}
			if !neighbors.Grow(&c.account, offers, from+len(air.Notable)+len(w.others.Felt)) {
				return
			}
			w.states = sized(w.states, len(air.Notable))
			c.lockOn(w.states, air, nd)
			all := c.decide((*offers)[from:cap(*offers)], w.states, air, nd, key.At(int64(nd.id)))
			if c.anyRefused {
				all = c.missed(all, &w.others, nd)
			}
			*offers = (*offers)[:from+c.sift(&w.tally, all, nd)]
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
	air.SumOverlaps(c.air, c.slope, floor)
}

// sumSlots sets the overlaps so that a receiver can lock on only to the strongest arrival of each slot.
func sumSlots(air *kernel.Cloud, floor float64) {
	air.Overlaps = slices.Grow(air.Overlaps[:0], len(air.Notable))[:len(air.Notable)]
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
		air.Overlaps[i] = kernel.Overlap{AtStart: [...]float64{math.Inf(1), rest}[kernel.OneIf(int(k) == strongest)], Total: rest}
	}
}

// busy returns the ticks in which a receiver sends, or senses another.
func (c *Channel) busy(air *kernel.Cloud, nd *node) int64 {
	own, length, sense := nd.sendsAt(), c.air, c.sense
	total, first, last := int64(0), int64(ticksPerStep), -length
	for _, k := range air.Notable {
		start, sensed := air.Start[k], last
		if kernel.OneIf(air.Power[k] >= sense)|kernel.OneIf(start == own) != 0 {
			sensed = start
		}
		if first == ticksPerStep && sensed >= 0 {
			first = sensed
		}
		total, last = total+min(sensed-last, length), sensed
	}
	return total - max(last+length-ticksPerStep-first, 0)
}

// sendsAt returns when a node starts to send, or -1.
func (nd *node) sendsAt() int64 {
	if nd.role != Sends {
		return -1
	}
	return int64(nd.start)
}

// What a receiver is doing about an arrival.
const (
	locked = 1 << iota
	sending
)

// lockOn follows a receiver through the step.
func (c *Channel) lockOn(states []uint8, air *kernel.Cloud, nd *node) {
	length, lock, own, deafWithin := c.air, c.lock, nd.start, c.air*int64(kernel.OneIf(nd.role == Sends))
	freeFrom, lastStart := int64(0), int64(math.MaxInt64)
	overlaps, states := air.Overlaps[:len(air.Notable)], states[:len(air.Notable)]
	for i, k := range air.Notable {
		start := air.Start[k]
		deaf := kernel.OneIf(int64(min(uint32(start)-own, own-uint32(start))) < deafWithin)
		takes := kernel.OneIf(air.Power[k] > float64(lock*overlaps[i].AtStart)) & kernel.OneIf(start >= freeFrom) &^ deaf
		if start > lastStart {
			takes = 0
		}
		if freeFrom == 0 && takes != 0 { // A late one that would wrap round into the first is not taken.
			lastStart = start + ticksPerStep - length
		}
		freeFrom = max(freeFrom, (start+length)&-int64(takes))
		states[i] = uint8(takes*locked | deaf*sending)
	}
}

// What is known of an offer, beside the receiver's state.
const (
	beatsNoise = sending << (iota + 1)
	beatsAll
	walled
)

// fateOf is the first of the fates that applies.
var fateOf = func() (fates [2 * walled]Fate) {
	for facts := range fates {
		switch {
		case facts&walled != 0:
			fates[facts] = Blocked
		case facts&sending != 0:
			fates[facts] = Deaf
		case facts&beatsNoise == 0:
			fates[facts] = Weak
		case facts&locked == 0 || facts&beatsAll == 0:
			fates[facts] = Interference
		}
	}
	return fates
}()

// decide returns, in dst, the fate of each arrival that was offered. One draw serves with and without
// the interference, which tells a weak bundle from one that was drowned out.
func (c *Channel) decide(dst []Offer, states []uint8, air *kernel.Cloud, nd *node, key rng.Key) []Offer {
	n, noise, audible := 0, c.noise, float64(c.lock*c.noise)
	overlaps, states := air.Overlaps[:len(air.Notable)], states[:len(air.Notable)]
	for i, k := range air.Notable {
		member, power, total := air.Felt[k], air.Power[k], overlaps[i].Total
		s := &air.Signals[member]
		draw, need := key.At(int64(s.ID)), band{c.need, c.need}
		if c.curve != nil {
			need = c.curve[draw>>(64-curveBits)]
		}
		alone, amid := kernel.OneIf(power >= float64(need.passes*noise)), kernel.OneIf(power >= float64(need.passes*total))
		if alone+amid != kernel.OneIf(power >= float64(need.fails*noise))+kernel.OneIf(power >= float64(need.fails*total)) {
			alone, amid = c.settle(power, noise, need, draw), c.settle(power, total, need, draw)
		}
		facts := int(states[i]) | (alone&kernel.OneIf(power > audible))*beatsNoise | amid*beatsAll | int(math.Float64bits(power)>>63)*walled
		dst[n] = offerOf(s.ID, fateOf[facts&(2*walled-1)])
		n += kernel.OneIf(air.D2[member] <= s.Limit) & kernel.OneIf(s.ID != nd.id)
	}
	return dst[:n]
}

// settle is decodes as 0 or 1, which works out the formula only within the band.
func (l *levels) settle(power, against float64, need band, draw rng.Key) int {
	return kernel.OneIf(power >= float64(need.passes*against) || power >= float64(need.fails*against) && l.decodes(power, against, draw))
}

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

// sift applies the loss, counts the offers, and moves to the front those that are wanted. It returns how many.
func (c *Channel) sift(t *tally, offers []Offer, nd *node) (kept int) {
	if c.Loss.All || c.Loss.Below > 0 {
		for i, o := range offers {
			offers[i] |= Offer(Lost) * Offer(kernel.OneIf(o.Fate() == Delivered)&kernel.OneIf(c.Loss.Drops(o.Sender(), nd.id)))
		}
	}
	keep := c.keep
	for some := range slices.Chunk(offers, 255) {
		var counts uint64 // a byte for each fate
		for _, o := range some {
			offers[kept] = o
			kept += int(keep >> o.Fate() & 1)
			counts += 1 << (8 * o.Fate())
		}
		for fate := range t.count {
			t.count[fate] += int64(uint8(counts >> (8 * fate)))
		}
	}
	return kept
}
