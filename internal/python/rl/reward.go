package rl

import (
	"cmp"
	"math"
	"slices"

	"github.com/retick/retick/dmath"
	"github.com/retick/retick/internal/kit/swarmview"
	"github.com/retick/retick/space"
)

// A reward pays each working agent, by ID. Faulty agents count for nothing, and their entries stay zero.
type reward func(b *Batch, swarm swarmview.Swarm, shape swarmview.Shape, s *scratch, earned []float64)

// builtIn is a task that has a name.
type builtIn struct {
	reward reward
	// scene, if the task has one, gives its default keys, and roles names the kinds that its reward needs.
	scene *scene
	roles []string
}

var builtIns = map[string]builtIn{
	"rendezvous": {reward: rendezvous},
	"flocking":   {reward: flocking},
	"coverage":   {reward: coverage},
	"spread":     {spread, &spreadScene, []string{"landmark"}},
	"tag":        {tag, &tagScene, []string{"chaser", "runner"}},
	"search":     {search, &searchScene, []string{"target"}},
}

// rendezvous pays minus the distance to the centroid, so its mean is minus the metric dispersion.
func rendezvous(_ *Batch, swarm swarmview.Swarm, _ swarmview.Shape, _ *scratch, earned []float64) {
	position, _, _, faulty := swarm.Agents()
	centre := swarm.Centroid()
	for agent, p := range position {
		if !faulty[agent] {
			earned[agent] = -swarm.Offset(p, centre).Len()
		}
	}
}

// flocking pays the cosine between an agent's heading and the mean heading, so its mean is the
// metric polarization.
func flocking(_ *Batch, swarm swarmview.Swarm, _ swarmview.Shape, _ *scratch, earned []float64) {
	_, velocity, _, faulty := swarm.Agents()
	var sum dmath.Vec3
	for agent, v := range velocity {
		if !faulty[agent] {
			sum = sum.Add(v.Unit())
		}
	}
	heading := sum.Unit()
	for agent, v := range velocity {
		if !faulty[agent] {
			earned[agent] = v.Unit().Dot(heading)
		}
	}
}

// coverage pays the distance to the nearest other agent, up to a cap.
func coverage(b *Batch, swarm swarmview.Swarm, shape swarmview.Shape, s *scratch, earned []float64) {
	limit := cmp.Or(shape.Range, shape.Bound)
	if b.task.CoverageCap != nil {
		limit = *b.task.CoverageCap
	}
	position, _, _, faulty := swarm.Agents()
	box := space.Box{Half: shape.Bound, Periodic: shape.Periodic}
	if len(position) < fewAgents {
		measureAllPairs(position, faulty, box, limit, earned)
		return
	}
	s.spots = s.spots[:0]
	for agent, p := range position {
		if !faulty[agent] {
			s.spots = append(s.spots, spot{p, agent, math.Inf(1)})
		}
	}
	measureAlongX(s.spots, box, limit)
	for _, spot := range s.spots {
		earned[spot.agent] = min(math.Sqrt(spot.squared), limit)
	}
}

// fewAgents is the number below which sorting costs more than it saves.
const fewAgents = 32

// spot is a working agent, with the squared distance to the nearest other that has been found.
type spot struct {
	position dmath.Vec3
	agent    int
	squared  float64
}

// measureAllPairs compares squared distances by their bits, which is quicker than the min of floats.
func measureAllPairs(position []dmath.Vec3, faulty []bool, box space.Box, limit float64, earned []float64) {
	var room [fewAgents]uint64
	nearest, faulty := room[:len(position)], faulty[:len(position)]
	for i := range position {
		if faulty[i] {
			continue
		}
		x, y, z, least := position[i].X, position[i].Y, position[i].Z, math.Float64bits(math.Inf(1))
		for j := range i {
			if p := &position[j]; !faulty[j] {
				offset := dmath.Vec3{X: p.X - x, Y: p.Y - y, Z: p.Z - z}
				if box.Periodic {
					offset = box.Offset(position[i], *p)
				}
				squared := math.Float64bits(offset.Dot(offset))
				least, nearest[j] = min(least, squared), min(nearest[j], squared)
			}
		}
		nearest[i] = least
	}
	for i, squared := range nearest {
		earned[i] = math.Float64frombits(min(math.Float64bits(math.Sqrt(math.Float64frombits(squared))), math.Float64bits(limit)))
	}
}

// measureAlongX sorts the spots, and looks each way only until the gap in x alone is too wide.
func measureAlongX(spots []spot, box space.Box, limit float64) {
	slices.SortFunc(spots, func(a, b spot) int { return cmp.Compare(a.position.X, b.position.X) })
	for i := range spots {
		me := &spots[i]
		for _, way := range [...]int{1, -1} {
			for hops := 1; hops < len(spots); hops++ {
				j := i + way*hops
				if (j < 0 || j >= len(spots)) && !box.Periodic {
					break
				}
				offset := box.Offset(me.position, spots[(j+len(spots))%len(spots)].position)
				if math.Abs(offset.X) >= limit || dmath.Mul(offset.X, offset.X) >= me.squared {
					break
				}
				me.squared = min(me.squared, offset.Dot(offset))
			}
		}
	}
}
