package rl

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"strconv"

	"github.com/retick/retick/internal/kit/swarmview"
	"github.com/retick/retick/sim"
)

// A scene is the world that a built-in task is played in, unless the caller's keys say otherwise.
type scene struct {
	learners, fewest int
	bound            float64
	keys             map[string]string
	// tables returns CSV text, by key.
	tables func(learners int, bound float64) map[string]string
}

// Scene returns the default keys and tables of a built-in task that has some. Its kinds share out the
// given num_agents, and its lengths follow the given bound. Zero is either's default.
func (t Task) Scene(learners int, bound float64) (keys, tables map[string]string, err error) {
	s := t.builtIn().scene
	if s == nil {
		return nil, nil, nil
	}
	learners, bound = cmp.Or(learners, s.learners), cmp.Or(bound, s.bound)
	if learners < s.fewest {
		return nil, nil, sim.BadKey("num_agents", "the task %s needs at least %d", *t.Reward, s.fewest)
	}
	text := func(length float64) string { return strconv.FormatFloat(length, 'g', -1, 64) }
	across := text(3 * bound) // More than the square's diagonal.
	keys = map[string]string{"dims": "2", "boundary": "reflect", "bound": text(bound), "comm_range": across, "sensor_range": across}
	maps.Copy(keys, s.keys)
	return keys, s.tables(learners, bound), nil
}

var spreadScene = scene{
	learners: 3, fewest: 1, bound: 2, keys: map[string]string{"dt": "0.1", "drag": "1"},
	tables: func(n int, bound float64) map[string]string {
		return map[string]string{"kinds": fmt.Sprintf("kind,count,fixed,comm_range,collision_radius\n"+
			"agent,%[1]d,0,,%[2]g\n"+
			"landmark,%[1]d,1,0,0\n", n, bound/20)}
	},
}

// spread pays everyone minus the mean distance from a landmark to the learner nearest to it.
func spread(b *Batch, swarm swarmview.Swarm, shape swarmview.Shape, _ *scratch, earned []float64) {
	total := 0.0
	for _, landmark := range b.roles[0] {
		total += b.gap(swarm, shape, landmark, b.Learners)
	}
	payAll(swarm, b.Learners, -total/float64(len(b.roles[0])), earned)
}

var tagScene = scene{
	learners: 4, fewest: 2, bound: 2, keys: map[string]string{"dt": "0.1", "drag": "0.5", "sensor_rays": "8"},
	tables: func(n int, bound float64) map[string]string {
		runners := max(n/4, 1)
		return map[string]string{
			"kinds": fmt.Sprintf("kind,count,speed_limit,collision_radius\n"+
				"chaser,%d,1,%[3]g\n"+
				"runner,%[2]d,1.3,%[3]g\n", n-runners, runners, bound/25),
			"obstacles": fmt.Sprintf("shape,x,y,radius\n"+
				"cylinder,-%[1]g,%[1]g,%[2]g\n"+
				"cylinder,%[1]g,-%[1]g,%[2]g\n", 2*bound/5, bound/5),
		}
	},
}

// tag pays a runner a tenth of its distance to the nearest chaser, less 1 while that one is within
// reach. Every chaser gets minus the runners' mean.
func tag(b *Batch, swarm swarmview.Swarm, shape swarmview.Shape, _ *scratch, earned []float64) {
	const reach = 0.15
	chasers, runners := b.roles[0], b.roles[1]
	_, _, _, faulty := swarm.Agents()
	total := 0.0
	for _, runner := range runners {
		if faulty[runner] {
			continue
		}
		distance := b.gap(swarm, shape, runner, chasers)
		if earned[runner] = distance / 10; distance <= reach {
			earned[runner]--
		}
		total += earned[runner]
	}
	payAll(swarm, chasers, -total/float64(len(runners)), earned)
}

var searchScene = scene{
	learners: 5, fewest: 2, bound: 15,
	keys: map[string]string{"dt": "0.5", "drag": "0.5", "comm_channel": "shared", "comm_ttl_steps": "2"},
	tables: func(n int, _ float64) map[string]string {
		scouts := max(n/5, 1)
		return map[string]string{"kinds": fmt.Sprintf("kind,count,fixed,comm_range,sensor_range\n"+
			"scout,%d,0,,\n"+
			"follower,%d,0,,0\n"+
			"target,1,1,0,0\n", scouts, n-scouts)}
	},
}

// search pays each learner minus its distance to the nearest target.
func search(b *Batch, swarm swarmview.Swarm, shape swarmview.Shape, _ *scratch, earned []float64) {
	_, _, _, faulty := swarm.Agents()
	for _, agent := range b.Learners {
		if !faulty[agent] {
			earned[agent] = -b.gap(swarm, shape, agent, b.roles[0])
		}
	}
}

// gap returns the distance from an agent to the nearest of some others that work, in units of the
// bound. It is 0 if none does. A fixed agent counts even when it has failed, since it is still there.
func (b *Batch) gap(swarm swarmview.Swarm, shape swarmview.Shape, agent int, others []int) float64 {
	position, _, _, faulty := swarm.Agents()
	least := math.Inf(1)
	for _, other := range others {
		if !faulty[other] || b.fixed[other] {
			offset := swarm.Offset(position[agent], position[other])
			least = min(least, offset.Dot(offset))
		}
	}
	if math.IsInf(least, 1) {
		return 0
	}
	return math.Sqrt(least) / shape.Bound
}

func payAll(swarm swarmview.Swarm, agents []int, amount float64, earned []float64) {
	_, _, _, faulty := swarm.Agents()
	for _, agent := range agents {
		if !faulty[agent] {
			earned[agent] = amount
		}
	}
}
