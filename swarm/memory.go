package swarm

import (
	"math"
	"slices"
	"sync"

	"github.com/retick/retick/dmath"
	"github.com/retick/retick/internal/kit/channel"
	"github.com/retick/retick/internal/kit/neighbors"
	"github.com/retick/retick/internal/kit/obstacles"
)

// A cost is a part of a swarm's memory, and the keys that lower it.
type cost struct {
	bytes float64
	keys  []string
}

// fixedCosts estimates what does not depend on where the agents are.
func (s *setup) fixedCosts() []cost {
	p, r := s.p, s.fixedRadio()
	n, bundle := float64(s.n), float64(49+8*r.MessageSize)
	perAgent, messages := bundle+float64(40+s.wants.memoryBytes), float64(8*p.CommMessageSize)
	if s.radius > 0 {
		perAgent += neighbors.BytesPerPoint
	}
	if s.sight > 0 {
		perAgent += neighbors.BytesPerPoint + 16
	}
	var all []cost
	if p.Obstacles.Name != "" {
		perAgent += 32
		all = append(all, cost{float64(len(p.Obstacles.Lines) * obstacles.BytesPerShape), []string{"obstacles"}})
	}
	if s.reach > 0 {
		perAgent += 2*neighbors.BytesPerPoint + 76
		if p.CommStats {
			perAgent += neighbors.BytesPerPoint + 20
		}
		if p.shared() {
			perAgent, bundle = perAgent+channel.BytesPerAgent, bundle+12
		}
		slots := cost{dmath.Mul(float64(r.Latency+r.TTL), dmath.Mul(n, bundle)+slotBytes), s.delayKeys()}
		if messages > bundle/2 {
			slots.keys = append(slots.keys, "comm_message_size")
		}
		all = append(all, slots)
	}
	return append(all, cost{dmath.Mul(n, perAgent-messages), nil}, cost{dmath.Mul(n, messages), []string{"comm_message_size"}})
}

// slotBytes is what a slot of the radio takes besides its agents.
const slotBytes = 400

// delayKeys names the keys that make the radio keep more than a step or two.
func (s *setup) delayKeys() (keys []string) {
	latency, ttl := s.p.delays()
	if latency > 1 && isSet(s.config, "comm_latency_ms") {
		keys = append(keys, "comm_latency_ms")
	} else if latency > 1 {
		keys = append(keys, "comm_latency_steps")
	}
	if ttl > 1 && s.p.CommTTLSteps == 0 {
		keys = append(keys, "comm_period_steps")
	} else if ttl > 1 {
		keys = append(keys, "comm_ttl_steps")
	}
	return keys
}

// A search is one use of the pairs of agents that are within some distance.
type search struct {
	key             string
	within, perPair float64
}

func (s *setup) searches() [3]search {
	radio := float64(3*neighbors.BytesPerPair + 40)
	if latency, ttl := s.p.delays(); s.p.shared() {
		radio = float64(40 + 10*(latency+ttl))
	}
	if s.p.CommStats {
		radio += 2*neighbors.BytesPerPair + 80
	}
	return [...]search{
		{"collision_radius", s.radius + s.radius, neighbors.BytesPerPair + 16},
		{"comm_range", s.reach, radio},
		{"sensor_range", s.sight, 2 * neighbors.BytesPerPair},
	}
}

// estimate returns the bytes that a new swarm needs, and the keys that cause a good part of them.
func (s *setup) estimate() (bytes int64, keys []string) {
	costs, p := s.fixedCosts(), s.p
	spread, n := p.spread(s.config), float64(s.n)
	if p.Boundary != "open" {
		spread = min(spread, p.Bound)
	}
	for _, search := range s.searches() {
		// A file may put its agents anywhere, so a crowd in one is caught in the first step.
		if search.within == 0 || p.InitFile.Name != "" {
			continue
		}
		ratio := search.within / spread / 2
		share := math.Pi * ratio * ratio
		if p.Dims == 3 {
			share *= 4 * ratio / 3
		}
		costs = append(costs, cost{dmath.Mul(n*(n-1)/2*min(share, 1), search.perPair), s.keysOf(search.key)})
	}
	total := sum(costs)
	keys = []string{s.countKey()}
	for _, c := range costs {
		for _, key := range c.keys {
			if c.bytes > total/8 && !slices.Contains(keys, key) {
				keys = append(keys, key)
			}
		}
	}
	return whole(total), keys
}

// keysOf names a key, with those that multiply the memory that it takes.
func (s *setup) keysOf(key string) []string {
	keys := []string{key}
	if key == "comm_range" {
		for _, delay := range s.delayKeys() {
			if s.p.shared() || delay == "comm_ttl_steps" {
				keys = append(keys, delay)
			}
		}
	}
	return keys
}

func (s *setup) countKey() string {
	if s.hasKinds() && s.p.InitFile.Name == "" {
		return "the count of a kind"
	}
	return "num_agents"
}

func sum(costs []cost) (total float64) {
	for _, c := range costs {
		total += c.bytes
	}
	return total
}

func whole(bytes float64) int64 { return int64(min(bytes, 0x1p62)) }

// A ledger counts a swarm's memory before it is taken.
type ledger struct {
	mutex   sync.Mutex
	used    int64
	granted int64 // the most that the host has agreed to
}

func (l *ledger) open(first *setup) { l.used = whole(sum(first.fixedCosts())) }

// room returns what a cache asks before it grows. A refusal names the key that makes the cache large.
func (e *engine) room(key string) neighbors.Room {
	return func(more int64) error {
		l := &e.ledger
		l.mutex.Lock()
		defer l.mutex.Unlock()
		if total := l.used + more; more > 0 && total > l.granted {
			if err := e.ask(total, key); err != nil {
				return err
			}
		}
		l.used += more
		return nil
	}
}

// ask has the host agree to that many bytes in all, and to some more if it will, so that it is seldom asked.
func (e *engine) ask(total int64, key string) error {
	keys := append([]string{e.countKey()}, e.keysOf(key)...)
	if ample := total + total/4; e.host.CheckMemory(ample, keys[0], keys[1:]...) == nil {
		e.ledger.granted = ample
		return nil
	}
	if limit := e.config.MaxMemory; limit > 0 && total > limit {
		// The cache has only begun to grow, so the error needs a better figure.
		total = max(total+total/10, e.crowding(key))
	}
	err := e.host.CheckMemory(total, keys[0], keys[1:]...)
	if err == nil {
		e.ledger.granted = total
	}
	return err
}

// crowding estimates the swarm's memory, with the pairs that it has now in the search that a key sizes.
func (e *engine) crowding(key string) int64 {
	for _, search := range e.searches() {
		if search.key == key {
			return whole(sum(e.fixedCosts()) + dmath.Mul(e.pairsWithin(search.within), search.perPair))
		}
	}
	return 0
}

// pairsWithin estimates the pairs that are within a distance, from the neighbours of a few agents.
func (e *engine) pairsWithin(distance float64) float64 {
	samples, found := min(e.n, 16), 0
	for k := range samples {
		here := e.Position[k*e.n/samples]
		for _, there := range e.Position {
			if e.box.Offset(here, there).Len() <= distance {
				found++
			}
		}
	}
	return dmath.Mul(float64(found-samples)/float64(2*samples), float64(e.n))
}

// insist runs work that needs memory. If that is refused, it drops the caches that an observer may
// have filled and tries once more, so that looking at a run never stops it.
func (e *engine) insist(work func(*engine) error) error {
	if work(e) == nil {
		return nil
	}
	if e.dropSensors(); e.radio != nil {
		e.radio.Shed()
	}
	return work(e)
}

// tight reports whether half of the memory limit is in use.
func (e *engine) tight() bool { return e.config.MaxMemory > 0 && e.ledger.used > e.config.MaxMemory/2 }
