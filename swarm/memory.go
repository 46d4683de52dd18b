package swarm

import (
	"math"

	"github.com/retick/retick/dmath"
	"github.com/retick/retick/internal/kit/neighbors"
	"github.com/retick/retick/sim"
)

// A footprint estimates a swarm's memory in bytes, as a part for the agents and a part for each pair of neighbours.
type footprint struct {
	fixed, perPair float64
	pairs          float64 // expected at the start
	limit          int64
	keys           []string
}

func footprintOf(p *params, config sim.Config, first needs) footprint {
	r := p.fixedRadio(first.messageSize)
	n, bundle := float64(r.Agents), float64(49+8*r.MessageSize)
	f := footprint{limit: config.MaxMemory, keys: []string{"num_agents"}, perPair: neighbors.BytesPerPair}
	perAgent := bundle + float64(40+first.memoryBytes)
	if p.CollisionRadius > 0 {
		perAgent += neighbors.BytesPerPoint
		f.perPair += 16
		f.keys = append(f.keys, "collision_radius")
	}
	if p.CommRange > 0 {
		slots := float64(r.Latency + r.TTL)
		f.fixed = dmath.Mul(slots, 200)
		perAgent += dmath.Mul(slots, bundle) + 2*neighbors.BytesPerPoint + 76
		f.perPair += 2*neighbors.BytesPerPair + 40
		f.keys = append(f.keys, "comm_range")
		if r.Latency > 1 && isSet(config, "comm_latency_ms") {
			f.keys = append(f.keys, "comm_latency_ms")
		} else if r.Latency > 1 {
			f.keys = append(f.keys, "comm_latency_steps")
		}
		if r.TTL > 1 {
			f.keys = append(f.keys, "comm_ttl_steps")
		}
		if p.CommMessageSize > 0 {
			f.keys = append(f.keys, "comm_message_size")
		}
	}
	f.fixed += dmath.Mul(n, perAgent)

	// A file may put its agents anywhere, so a crowd in one is caught in the first step.
	if reach := max(p.CommRange, p.CollisionRadius+p.CollisionRadius); reach > 0 && p.InitFile.Name == "" {
		spread := p.spread(config)
		if p.Boundary != "open" {
			spread = min(spread, p.Bound)
		}
		ratio := reach / spread / 2
		share := math.Pi * ratio * ratio
		if p.Dims == 3 {
			share *= 4 * ratio / 3
		}
		f.pairs = dmath.Mul(n*(n-1)/2, min(share, 1))
	}
	return f
}

func (f footprint) with(pairs float64) int64 {
	return int64(min(f.fixed+dmath.Mul(pairs, f.perPair), 0x1p62))
}

func (f footprint) atStart() (bytes int64, keys []string) { return f.with(f.pairs), f.keys }

// maxPairs returns how many pairs of neighbours fit the limit.
func (f footprint) maxPairs() int64 {
	if f.limit <= 0 {
		return math.MaxInt64
	}
	return int64(max(float64(f.limit)-f.fixed, 0) / f.perPair)
}

// crowded is the error of a swarm that has bunched up past the limit. The search gave up there, so
// the estimate is from the agents' spread, or else the limit.
func (e *engine) crowded() error {
	f := e.footprint
	pairs := max(e.crowding(), dmath.Mul(1.1, float64(f.maxPairs()+1)))
	return e.host.CheckMemory(max(f.with(pairs), f.limit+1), f.keys[0], f.keys[1:]...)
}

// crowding estimates the pairs of neighbours from those of a few agents.
func (e *engine) crowding() float64 {
	reach := max(e.p.CommRange, e.p.CollisionRadius+e.p.CollisionRadius)
	samples, found := min(e.n, 16), 0
	for k := range samples {
		here := e.Position[k*e.n/samples]
		for _, there := range e.Position {
			if e.box.Offset(here, there).Len() <= reach {
				found++
			}
		}
	}
	return dmath.Mul(float64(found-samples)/float64(2*samples), float64(e.n))
}
