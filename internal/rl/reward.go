package rl

import (
	"cmp"
	"math"
	"slices"

	"github.com/retick/retick/dmath"
	"github.com/retick/retick/internal/arrays"
)

// A reward pays each working agent. Faulty agents count for nothing, and their entries stay zero.
type reward func(t *Task, swarm arrays.Swarm, s *scratch, earned []float64)

var rewards = map[string]reward{"rendezvous": rendezvous, "flocking": flocking, "coverage": coverage}

// rendezvous pays minus the distance to the centroid, so its mean is minus the metric dispersion.
func rendezvous(_ *Task, swarm arrays.Swarm, _ *scratch, earned []float64) {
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
func flocking(_ *Task, swarm arrays.Swarm, _ *scratch, earned []float64) {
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

type sortedAgent struct {
	position dmath.Vec3
	id       int
}

// coverage pays the distance to the nearest other agent, up to a cap. It sorts the agents along x
// and looks each way only until the gap in x alone is too wide.
func coverage(t *Task, swarm arrays.Swarm, s *scratch, earned []float64) {
	shape := swarm.Shape()
	limit := cmp.Or(shape.Range, shape.Bound)
	if t.CoverageCap != nil {
		limit = *t.CoverageCap
	}
	position, _, _, faulty := swarm.Agents()
	line := s.sorted[:0]
	for agent, p := range position {
		if !faulty[agent] {
			line = append(line, sortedAgent{p, agent})
		}
	}
	slices.SortFunc(line, func(a, b sortedAgent) int { return cmp.Compare(a.position.X, b.position.X) })
	s.sorted = line
	for i, me := range line {
		least := limit
		for _, way := range [...]int{1, -1} {
			for hops := 1; hops < len(line); hops++ {
				j := i + way*hops
				if (j < 0 || j >= len(line)) && !shape.Periodic {
					break
				}
				offset := swarm.Offset(me.position, line[(j+len(line))%len(line)].position)
				if math.Abs(offset.X) >= least {
					break
				}
				least = min(least, offset.Len())
			}
		}
		earned[me.id] = least
	}
}
