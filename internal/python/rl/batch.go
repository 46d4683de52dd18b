package rl

import (
	"fmt"

	"github.com/retick/retick/internal/core/parallel"
	"github.com/retick/retick/internal/kit/swarmview"
	"github.com/retick/retick/sim"
)

// World is a swarm that can be stepped. What Swarm returns may change between calls of a batch.
type World interface {
	Swarm() swarmview.Swarm
	Step(inputs []sim.Input) error
	Done() bool
}

// Outcome is where a batch writes what its learners see and earn. A faulty one's rows are zero.
type Outcome struct {
	Rewards      []float64
	Observations []float32
	// Positions is only for a task of the caller's. Nearly all read them, and [Batch.Gather] would fetch each world again.
	Positions []float64
	// State has a row for every agent, whether it learns or not.
	State  []float32
	Faulty []bool
	// Done says for each world whether its model has come to its end.
	Done []bool
	// Adjacency, if the task asks for it, says for each learner which learners are in its view.
	Adjacency []bool
}

// Batch runs one task in many worlds. It serves one goroutine at a time.
type Batch struct {
	*Layout
	reward  reward
	worlds  []World
	team    *parallel.Team
	scratch []*scratch
	faults  []error
	// backward is the direction of the last sweep over the worlds.
	backward bool
}

// scratch is one worker's memory.
type scratch struct {
	push, say, power []float64
	inputs           []sim.Input

	warmers      []swarmview.Warmer
	charted      charted
	peers        []swarmview.Peer
	sensed       []swarmview.Sighting
	keys         []uint64
	near         []int
	spots        []spot
	rays, earned []float64
	_            [64]byte
}

// NewBatch returns a batch of worlds that all fit the layout. Zero workers means one for each core.
func NewBatch(layout *Layout, worlds []World, workers int) (*Batch, error) {
	b := &Batch{Layout: layout, reward: layout.task.builtIn().reward, worlds: worlds, team: parallel.NewTeam(workers), faults: make([]error, len(worlds))}
	for range b.team.Workers() {
		b.scratch = append(b.scratch, new(scratch))
	}
	return b, b.named(b.Each(func(i, _ int) error { return b.Fits(worlds[i].Swarm()) }))
}

// Step gives each world its actions and writes the outcome. If an action is refused, no world has stepped.
func (b *Batch) Step(actions []float64, out Outcome) error {
	if err := b.checkActions(actions); err != nil {
		return err
	}
	// Each stage runs over a few worlds in turn, since the code of all of them does not fit the cache.
	return b.named(b.eachSpan(func(lo, hi, worker int) {
		s := b.scratch[worker]
		b.warm(s, lo, hi)
		for i := lo; i < hi; i++ {
			b.faults[i] = b.worlds[i].Step(b.inputs(s, i, actions))
		}
		for i := lo; i < hi; i++ {
			if b.faults[i] == nil {
				b.faults[i] = b.observe(s, i, i, out)
			}
		}
	}))
}

// warm fetches small worlds into the cache, where there are too many to have stayed there.
func (b *Batch) warm(s *scratch, lo, hi int) {
	const fewWorlds = 64
	if len(b.worlds) <= fewWorlds || b.Agents > swarmview.MostCharted {
		return
	}
	s.warmers = s.warmers[:0]
	for _, world := range b.worlds[lo:hi] {
		if warmer, ok := world.Swarm().(swarmview.Warmer); ok {
			s.warmers = append(s.warmers, warmer)
		}
	}
	for depth := range swarmview.WarmDepths {
		for _, warmer := range s.warmers {
			warmer.Warm(depth)
		}
	}
}

// Observe writes the outcome for the chosen worlds as they stand, one after another.
func (b *Batch) Observe(chosen []bool, out Outcome) error {
	places, count := make([]int, len(chosen)), 0
	for i, is := range chosen {
		if places[i] = count; is {
			count++
		}
	}
	return b.named(b.Each(func(i, worker int) error {
		if !chosen[i] {
			return nil
		}
		return b.observe(b.scratch[worker], i, places[i], out)
	}))
}

// WriteState writes [Outcome.State] alone.
func (b *Batch) WriteState(out []float32) error {
	return b.eachSwarm(func(_ *scratch, world int, swarm swarmview.Swarm) error {
		u := b.scales(swarm.Shape())
		b.putState(out[world*b.Agents*b.State:], swarm, &u)
		return nil
	})
}

// eachSwarm calls do for every world, once that is known to fit.
func (b *Batch) eachSwarm(do func(s *scratch, world int, swarm swarmview.Swarm) error) error {
	return b.named(b.Each(func(world, worker int) error {
		swarm := b.worlds[world].Swarm()
		position, _, _, _ := swarm.Agents()
		if err := b.fits(swarm.Shape(), len(position)); err != nil {
			return err
		}
		return do(b.scratch[worker], world, swarm)
	}))
}

// Each calls do for every world, across the workers, and returns the first that failed and its error.
func (b *Batch) Each(do func(world, worker int) error) (int, error) {
	return b.eachSpan(func(lo, hi, worker int) {
		for i := lo; i < hi; i++ {
			b.faults[i] = do(i, worker)
		}
	})
}

// eachSpan is Each for a few worlds at a time, whose faults do must set.
func (b *Batch) eachSpan(do func(lo, hi, worker int)) (int, error) {
	const agentsPerTask = 128 // Enough to outweigh handing a task to another core.
	size := max(agentsPerTask/max(b.Agents, 1), 1)
	// Each sweep starts where the last one ended, with the worlds that are still in the cache.
	tasks := parallel.Tasks(len(b.worlds), size)
	b.backward = !b.backward
	b.team.Run(tasks, func(task, worker int) {
		if b.backward {
			task = tasks - 1 - task
		}
		lo, hi := parallel.Span(task, size, len(b.worlds))
		do(lo, hi, worker)
	})
	for i, err := range b.faults {
		if err != nil {
			return i, err
		}
	}
	return 0, nil
}

// named says which world an error is from, where there is more than one.
func (b *Batch) named(i int, err error) error {
	if err == nil || len(b.worlds) == 1 {
		return err
	}
	return fmt.Errorf("world %d: %w", i, err)
}
