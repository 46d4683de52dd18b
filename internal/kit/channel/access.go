package channel

import (
	"math"
	"math/bits"

	"github.com/retick/retick/dmath"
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
	onAir      []broadcast // in the order in which they won the channel
	newest     []int32     // for each cell, an index into onAir, or -1
}

type broadcast struct {
	position  dmath.Vec3
	power     float64
	start     int64
	id, older int32 // older is the one before it in its cell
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
	c.first.items, c.retries, c.onAir = c.first.items[:0], c.retries[:0], c.onAir[:0]
	c.newest = sized(c.newest, c.grid.Cells())
	for cell := range c.newest {
		c.newest[cell] = -1
	}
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
			first = first[1:]
		}
		switch nd := &c.nodes[a.place]; {
		case c.free(nd, a):
			nd.start = uint32(a.time + c.turnover)
			c.onAir = append(c.onAir, broadcast{nd.position, nd.power, a.time + c.turnover, a.id, c.newest[nd.cell]})
			c.newest[nd.cell] = int32(len(c.onAir) - 1)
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
	start, memory := a.time+c.turnover, c.air+c.air
	wraps := start+c.turnover+memory > ticksPerStep
	oldest, newest := int64(-1), int64(math.MaxInt64) // the ages of the bundles sensed
	var cells [27]int32
	for _, cell := range c.grid.Around(&cells, nd.cell) {
		for i := c.newest[cell]; i >= 0; i = c.onAir[i].older {
			b := &c.onAir[i]
			if !wraps && b.start+memory <= a.time {
				break
			}
			if age := int64(uint32(a.time - b.start)); age < memory {
				if power := c.between(b.power, nd, b); power >= c.loud && age < c.air {
					return false
				} else if power >= c.sense {
					oldest, newest = max(oldest, age), min(newest, age)
				}
			}
			if wraps && c.during(uint32(start), uint32(b.start-c.turnover)) && c.between(nd.power, nd, b) >= c.sense {
				return false
			}
		}
	}
	return oldest < 0 || oldest >= c.air && oldest-newest < c.air
}

// between returns what is left, at one end of a pair, of a power at the other.
func (c *Channel) between(power float64, nd *node, b *broadcast) float64 {
	offset := c.Box.Offset(b.position, nd.position)
	d2 := offset.Dot(offset)
	if d2 > c.felt {
		return 0
	}
	if power = c.path.spread(power, d2); c.path.uneven() {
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
