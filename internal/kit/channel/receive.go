package channel

import (
	"math"

	"github.com/retick/retick/internal/core/parallel"
	"github.com/retick/retick/internal/kit/kernel"
	"github.com/retick/retick/internal/kit/neighbors"
	"github.com/retick/retick/rng"
)

type worker struct {
	tally
	senders, others crowd
	order           timeOrder
	room            int // the members that have been paid for

	// What one receiver feels, in order of time, and which of that is worth a second look.
	arrivals        []arrival
	strong, inRange []int32
	_               [64]byte // Keeps workers off each other's cache lines.
}

type tally struct {
	count [Fates]int64
	busy  int64 // ticks, summed over the listeners
}

type arrival struct {
	power   float64
	sinr    float64 // if the receiver locked on to it, and otherwise 0
	start   uint32
	id      int32
	blocked bool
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
		c.measure(&w.others, nd.position)
		c.jam[place] = 0
		for i := range w.others.felt() {
			power, _ := c.received(&w.others, i, nd)
			c.jam[place] += power
		}
	}
}

func (c *Channel) receiveSome(task, worker int) {
	w, cell, key := &c.workers[worker], int32(-1), c.key("decoding")
	offers := &c.out.offers[task]
	*offers = (*offers)[:0]
	for place, hi := parallel.Span(task, agentsPerTask, len(c.nodes)); place < hi; place++ {
		nd, from := &c.nodes[place], len(*offers)
		if nd.role != Off && nd.role != Jams {
			if nd.cell != cell {
				if cell = nd.cell; !c.gather(w, &w.senders, cell, Sends) || !c.gather(w, &w.others, cell, refused) {
					return
				}
			}
			var jam float64
			if len(c.jam) > 0 {
				jam = c.jam[place]
			}
			c.feel(w, nd)
			if !neighbors.Grow(&c.account, offers, from+len(w.inRange)+len(w.others.members)) {
				return
			}
			w.busy += c.busy(w, jam)
			c.lockOn(w, nd, c.noise+jam)
			*offers = c.decide(w, nd, key.At(int64(nd.id)), *offers)
			*offers = c.missed(w, nd, *offers)
		}
		c.out.spans[nd.id] = span{int32(task), int32(from), int32(len(*offers))}
	}
}

// feel lists the arrivals at a receiver. Its own bundle is among them, since that keeps the channel
// busy, and can disturb only what it is deaf to anyway.
func (c *Channel) feel(w *worker, nd *node) {
	cr := &w.senders
	c.measure(cr, nd.position)
	members, d2 := cr.members, cr.D2[:len(cr.members)]
	arrivals, n := sized(w.arrivals, len(members)), 0
	for i := range cr.felt() {
		m, a := &members[i], &arrivals[n]
		a.power, a.sinr, a.start, a.id, a.blocked = c.path.spread(m.power, d2[i]), 0, m.start, m.id, false
		if m.id == nd.id {
			a.power = math.MaxFloat64
		} else if c.path.uneven() {
			a.power, a.blocked = c.path.impair(a.power, m.id, nd.id, cr.At(i), nd.position)
		}
		n++
	}
	w.arrivals = arrivals[:n]
	strong, inRange, numStrong, numInRange := sized(w.strong, n), sized(w.inRange, n), 0, 0
	least, k := min(c.sense, float64(c.lock*c.noise)), int32(0)
	for i := range cr.felt() {
		strong[numStrong], inRange[numInRange] = k, k
		numStrong += kernel.OneIf(arrivals[k].power >= least)
		numInRange += kernel.OneIf(d2[i] <= members[i].limit) & kernel.OneIf(members[i].id != nd.id)
		k++
	}
	w.strong, w.inRange = strong[:numStrong], inRange[:numInRange]
}

// busy returns the ticks in which a receiver sends, or senses another.
func (c *Channel) busy(w *worker, jam float64) int64 {
	if jam >= c.sense {
		return ticksPerStep
	}
	var total int64
	first, last := int64(-1), -c.air
	for _, k := range w.strong {
		if a := &w.arrivals[k]; a.power >= c.sense {
			if first < 0 {
				first = int64(a.start)
			}
			total, last = total+min(int64(a.start)-last, c.air), int64(a.start)
		}
	}
	if first < 0 {
		return 0
	}
	return total - max(last+c.air-ticksPerStep-first, 0)
}

func (c *Channel) deaf(nd *node, start uint32) bool {
	return nd.role == Sends && c.overlap(nd.start, start)
}

// lockOn follows a receiver through the step, and notes the SINR of each arrival that it locks on to.
func (c *Channel) lockOn(w *worker, nd *node, floor float64) {
	arrivals, strong := w.arrivals, w.strong
	freeFrom, freeUntil := int64(0), int64(math.MaxInt64)
	for i := 0; i < len(strong); {
		k := int(strong[i])
		start := arrivals[k].start
		for i++; i < len(strong) && arrivals[strong[i]].start == start; i++ {
			if arrivals[strong[i]].power > arrivals[k].power {
				k = int(strong[i])
			}
		}
		if end := int64(start) + c.air; int64(start) >= freeFrom && end <= freeUntil && !c.deaf(nd, start) {
			if arrivals[k].sinr = c.sinr(arrivals, k, floor); arrivals[k].sinr > 0 {
				freeFrom, freeUntil = end, min(freeUntil, int64(start)+ticksPerStep)
			}
		}
	}
}

// sinr returns the ratio of arrival k to the floor and all that overlaps it, or 0 if it is too weak
// at its start to lock on to. It adds the earlier ones, the simultaneous ones and then the later ones.
func (c *Channel) sinr(arrivals []arrival, k int, floor float64) float64 {
	start, power, n := arrivals[k].start, arrivals[k].power, len(arrivals)
	lo, hi := k, k+1
	for lo > 0 && arrivals[lo-1].start == start {
		lo--
	}
	for hi < n && arrivals[hi].start == start {
		hi++
	}
	sum, left := floor, n-(hi-lo)
	for j := lo - 1; left > 0; j, left = j-1, left-1 {
		if j < 0 {
			j = n - 1
		}
		if !c.during(arrivals[j].start, start) {
			break
		}
		sum += arrivals[j].power
	}
	for j := lo; j < hi; j++ {
		if j != k {
			sum += arrivals[j].power
		}
	}
	if power <= float64(c.lock*sum) {
		return 0
	}
	for j := hi; left > 0; j, left = j+1, left-1 {
		if j == n {
			j = 0
		}
		if !c.during(start, arrivals[j].start) {
			break
		}
		sum += arrivals[j].power
	}
	return power / sum
}

// decide gives a fate to each arrival that was offered. One draw serves with and without the
// interference, which tells a weak bundle from one that was drowned out.
func (c *Channel) decide(w *worker, nd *node, key rng.Key, offers []Offer) []Offer {
	for _, k := range w.inRange {
		a := &w.arrivals[k]
		draw, fate := uniform(key.At(int64(a.id))), Delivered
		switch {
		case a.blocked:
			fate = Blocked
		case c.deaf(nd, a.start):
			fate = Deaf
		case a.power <= float64(c.lock*c.noise) || !c.decodes(a.power/c.noise, draw):
			fate = Weak
		case a.sinr == 0 || !c.decodes(a.sinr, draw):
			fate = Interference
		case c.Loss.Drops(a.id, nd.id):
			fate = Lost
		}
		offers = c.note(w, offers, a.id, fate)
	}
	return offers
}

// missed adds the offers of those in range that never got on the air.
func (c *Channel) missed(w *worker, nd *node, offers []Offer) []Offer {
	cr := &w.others
	if len(cr.members) == 0 {
		return offers
	}
	c.measure(cr, nd.position)
	for i := range cr.felt() {
		if m := &cr.members[i]; cr.D2[i] <= m.limit && m.id != nd.id {
			fate := Access
			if c.Obstacles != nil {
				if _, blocked := c.received(cr, i, nd); blocked {
					fate = Blocked
				}
			}
			offers = c.note(w, offers, m.id, fate)
		}
	}
	return offers
}

// note counts an offer, and keeps it if its fate is wanted. There is room for it.
func (c *Channel) note(w *worker, offers []Offer, sender int32, fate Fate) []Offer {
	w.count[fate]++
	n := len(offers)
	offers[:n+1][n] = offerOf(sender, fate)
	return offers[:n+int(c.keep>>fate&1)]
}
