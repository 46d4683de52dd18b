package channel

import (
	"math"
	"math/bits"

	"github.com/retick/retick/dmath"
	"github.com/retick/retick/internal/kit/kernel"
	"github.com/retick/retick/rng"
)

// slotted reports whether bundles overlap only if they start together.
func (l *levels) slotted() bool { return l.of.MAC == Slotted || l.of.MAC == TDMA }

// A timetable says when each agent with a bundle starts: to send it, or under CSMA to contend.
type timetable struct {
	mac               MAC
	chance            float64
	chanceKey, when   rng.Key
	slots, air        int64
	cycle, firstOwner int64 // of TDMA
}

func (c *Channel) timetable() timetable {
	t := timetable{
		mac: c.Settings.MAC, chance: c.Settings.SendProb, chanceKey: c.key("send"), when: c.key("access"),
		slots: c.slots, air: c.air, cycle: max(int64(len(c.Stations)), c.slots),
	}
	hi, lo := bits.Mul64(uint64(c.Step), uint64(t.slots))
	t.firstOwner = int64(bits.Rem64(hi, lo, uint64(t.cycle)))
	return t
}

func (t *timetable) start(id int64) (time uint32, sends bool) {
	if t.chance < 1 && uniform(t.chanceKey.At(id)) >= t.chance {
		return 0, false
	}
	switch t.mac {
	case Slotted:
		slot, _ := bits.Mul64(uint64(t.when.At(id)), uint64(t.slots))
		return uint32(int64(slot) * t.air), true
	case TDMA:
		slot := (id - t.firstOwner + t.cycle) % t.cycle
		return uint32(slot * t.air), slot < t.slots
	}
	return uint32(t.when.At(id) >> 32), true
}

// The constants of 802.15.4's unslotted CSMA/CA.
const (
	leastExponent = 3
	mostExponent  = 5
	mostRetries   = 4
	// loudDB is how far the level of energy detection is over that of carrier sense.
	loudDB = 15
)

// wait returns the ticks from the start of a backoff to the end of the listening after it.
// Each try takes its own bits of the agent's draw.
func (l *levels) wait(draw rng.Key, try int32) int64 {
	units := int64(draw>>(8*try)) & (1<<min(leastExponent+try, mostExponent) - 1)
	return units*l.backoff + l.listen
}

// contention is the memory of CSMA, which is the one stage that must go in order of time.
type contention struct {
	anyRefused bool
	first      timeOrder
	retries    retries
	// Each cell's places, up to its end, hold those that have won the channel there, in that order.
	onAir  []broadcast
	starts []int64
	end    []int32
	recent []int32 // scratch for places
}

type broadcast struct {
	position dmath.Vec3
	power    float64
	id       int32
}

// An attempt is the end of one listening.
type attempt struct {
	time           int64
	id, place, try int32
}

func (a *attempt) before(b *attempt) bool { return a.time < b.time || a.time == b.time && a.id < b.id }

// contend moves each sender's start to when it finds the channel free, or makes it give up.
func (c *Channel) contend() {
	key := c.key("backoff")
	c.first.items, c.retries, c.end = c.first.items[:0], c.retries[:0], append(c.end[:0], c.start...)
	c.onAir, c.starts = sized(c.onAir, len(c.nodes)), sized(c.starts, len(c.nodes))
	for place := range c.nodes {
		if nd := &c.nodes[place]; nd.role == Sends {
			// The first listening is as uniform as the start, so it may as well wrap into the step.
			c.first.add(nd.start+uint32(c.wait(key.At(int64(nd.id)), 0)), nd.id, int32(place))
		}
	}
	first := c.first.sort()
	for len(first)+len(c.retries) > 0 {
		var a attempt
		if len(first) > 0 {
			a = attempt{time: int64(first[0].time()), id: first[0].id(), place: first[0].place}
		}
		if len(first) == 0 || len(c.retries) > 0 && c.retries[0].before(&a) {
			a = c.retries.pop()
		} else {
			if first = first[1:]; len(first) > 8 && len(c.nodes) > agentsPerTask {
				kernel.Prefetch(c.nodes, []int32{first[8].place})
			}
		}
		switch nd := &c.nodes[a.place]; {
		case c.free(nd, a):
			nd.start = uint32(a.time + c.turnover)
			at := c.end[nd.cell]
			b := &c.onAir[at]
			b.position = nd.position
			b.power, b.id, c.starts[at], c.end[nd.cell] = nd.power, a.id, a.time+c.turnover, at+1
		case a.try == mostRetries:
			nd.role, c.Stations[a.id].Role, c.anyRefused = refused, refused, true
		default:
			a.try++
			a.time += c.wait(key.At(int64(a.id)), a.try)
			c.retries.push(a)
		}
	}
}

// free reports whether an agent may send after listening. It finds the channel busy if a bundle is
// loud, or if it is following one. It follows one at a time, from its start, and has been at it for two
// airtimes. One that would run past the step's end also gives way to those at the step's start that
// would have heard it.
func (c *Channel) free(nd *node, a attempt) bool {
	if len(c.jam) > 0 && c.jam[a.place] >= c.sense {
		return false
	}
	start, memory, starts, recent := a.time+c.turnover, c.air+c.air, c.starts, c.recent[:0]
	var buffer [27]int32
	for _, cell := range c.grid.Around(&buffer, nd.cell) {
		first, end := c.start[cell], c.end[cell]
		if start+c.turnover+memory <= ticksPerStep {
			for i := end - 1; i >= first && starts[i] > a.time-memory; i-- {
				recent = append(recent, i)
			}
			continue
		}
		for i := first; i < end; i++ {
			if c.during(uint32(start), uint32(starts[i]-c.turnover)) && c.between(nd.power, nd, &c.onAir[i]) >= c.sense {
				return false
			}
			if int64(uint32(a.time-starts[i])) < memory {
				recent = append(recent, i)
			}
		}
	}
	c.recent = recent
	oldest, newest, loud := int64(-1), int64(math.MaxInt64), 0 // of the bundles sensed
	for _, i := range recent {
		age, power := int64(uint32(a.time-starts[i])), c.between(c.onAir[i].power, nd, &c.onAir[i])
		unsensed := int64(kernel.OneIf(power >= c.sense)&kernel.OneIf(age < memory)) - 1
		oldest, newest = max(oldest, age|unsensed), min(newest, (age|unsensed)&math.MaxInt64)
		loud |= kernel.OneIf(power >= c.loud) & kernel.OneIf(age < c.air)
	}
	return loud == 0 && (oldest < 0 || oldest >= c.air && oldest-newest < c.air)
}

// between returns what is left, at one end of a pair, of a power at the other.
func (c *Channel) between(power float64, nd *node, b *broadcast) float64 {
	offset := c.Box.Offset(b.position, nd.position)
	d2 := offset.Dot(offset)
	power = c.path.spread(float64(power*float64(kernel.OneIf(d2 <= c.felt))), d2)
	if c.path.uneven() && power > 0 {
		power, _ = c.path.impair(power, b.id, nd.id, b.position, nd.position)
	}
	return power
}

// retries is a binary heap, with the earliest first. That of container/heap allocates at each push.
type retries []attempt

func (h *retries) push(a attempt) {
	*h = append(*h, a)
	h.rise(len(*h)-1, a)
}

func (h *retries) rise(i int, a attempt) {
	q := *h
	for ; i > 0 && a.before(&q[(i-1)/2]); i = (i - 1) / 2 {
		q[i] = q[(i-1)/2]
	}
	q[i] = a
}

func (h *retries) pop() attempt {
	q := *h
	top, last, hole := q[0], len(q)-1, 0
	for child := 1; child < last; hole, child = child, 2*child+1 {
		if q[child+1].before(&q[child]) {
			child++
		}
		q[hole] = q[child]
	}
	h.rise(hole, q[last])
	*h = q[:last]
	return top
}
