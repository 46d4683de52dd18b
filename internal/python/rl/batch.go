package rl

import (
	"fmt"
	"math"

	"github.com/retick/retick/internal/core/parallel"
	"github.com/retick/retick/internal/kit/swarmview"
	"github.com/retick/retick/sim"
)

// World is a swarm that can be stepped. What Swarm returns may change between calls of a batch.
type World interface {
	Swarm() swarmview.Swarm
	Step(inputs []sim.Input) error
}

// Layout gives the sizes of a batch's arrays, which have a row for each agent of each world.
type Layout struct {
	// Agents is the number of rows for a world. In a world with fewer, the rest count as faulty.
	Agents  int `json:"agents"`
	Dims    int `json:"dims"`
	Message int `json:"message"`
	// Action, Observation and State are the widths of a row.
	Action      int `json:"action"`
	Observation int `json:"observation"`
	State       int `json:"state"`
}

// Outcome is where a batch writes what its agents see and earn. A faulty agent's rows are zero.
type Outcome struct {
	Rewards      []float64
	Observations []float32
	Faulty       []bool
}

// Batch runs one task in many worlds. It serves one goroutine at a time.
type Batch struct {
	Layout
	task    Task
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
	inputs [2]sim.Input
	peers  []swarmview.Peer
	keys   []uint64
	near   []int
	spots  []spot
}

// NewBatch returns a batch laid out for the first of the worlds. Zero workers means one for each core.
func NewBatch(task Task, worlds []World, agents, workers int) (*Batch, error) {
	if err := task.check(); err != nil {
		return nil, err
	}
	shape := worlds[0].Swarm().Shape()
	b := &Batch{task: task, worlds: worlds, team: parallel.NewTeam(workers), faults: make([]error, len(worlds))}
	b.Layout = Layout{
		Agents: agents, Dims: shape.Dims, Message: shape.MessageSize,
		Action:      shape.Dims + shape.MessageSize,
		Observation: ownWidth(shape) + task.Peers*peerWidth(shape),
		State:       ownWidth(shape) + 1,
	}
	if task.Reward != nil {
		b.reward = rewards[*task.Reward]
	}
	for range b.team.Workers() {
		b.scratch = append(b.scratch, &scratch{inputs: [2]sim.Input{{Kind: "actions"}, {Kind: "messages"}}})
	}
	return b, nil
}

// Fits returns a [*sim.ConfigError] if a swarm's arrays would not have this layout.
func (l Layout) Fits(s swarmview.Swarm) error {
	position, _, _, _ := s.Agents()
	return l.fits(s.Shape(), len(position))
}

func (l Layout) fits(shape swarmview.Shape, agents int) error {
	const fixed = "an environment cannot change this key, since its spaces follow from it"
	switch {
	case shape.Dims != l.Dims:
		return sim.BadKey("dims", fixed)
	case shape.MessageSize != l.Message:
		return sim.BadKey("comm_message_size", fixed)
	case agents > l.Agents:
		return sim.BadKey("num_agents", "%d is more than the %d that this environment was made with; make it with the most that it will need", agents, l.Agents)
	}
	return nil
}

// Step gives each world its actions and writes the outcome. If an action is refused, no world has stepped.
func (b *Batch) Step(actions []float64, out Outcome) error {
	if err := b.checkActions(actions); err != nil {
		return err
	}
	return b.named(b.Each(func(i, worker int) error {
		s := b.scratch[worker]
		if err := b.worlds[i].Step(b.inputs(s, i, actions)); err != nil {
			return err
		}
		return b.observe(s, i, out)
	}))
}

// Observe writes the outcome for the worlds as they stand.
func (b *Batch) Observe(out Outcome) error {
	return b.named(b.Each(func(i, worker int) error { return b.observe(b.scratch[worker], i, out) }))
}

// Each calls do for every world, across the workers, and returns the first that failed and its error.
func (b *Batch) Each(do func(world, worker int) error) (int, error) {
	const agentsPerTask = 128 // Enough to outweigh handing a task to another core.
	size := max(agentsPerTask/max(b.Agents, 1), 1)
	// Each sweep starts where the last one ended, with the worlds that are still in the cache.
	tasks := parallel.Tasks(len(b.worlds), size)
	b.backward = !b.backward
	b.team.Run(tasks, func(task, worker int) {
		if b.backward {
			task = tasks - 1 - task
		}
		for i, hi := parallel.Span(task, size, len(b.worlds)); i < hi; i++ {
			b.faults[i] = do(i, worker)
		}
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

// checkActions refuses what is not finite, unless it is for a faulty agent.
func (b *Batch) checkActions(actions []float64) error {
	if want := len(b.worlds) * b.Agents * b.Action; len(actions) != want {
		return sim.Refuse("actions: got %d numbers, not %d", len(actions), want)
	}
	for at, a := range actions {
		if math.Abs(a) <= math.MaxFloat64 {
			continue
		}
		world, agent := at/b.Action/b.Agents, at/b.Action%b.Agents
		if _, _, _, faulty := b.worlds[world].Swarm().Agents(); agent < len(faulty) && !faulty[agent] {
			return b.named(world, sim.Refuse("the action of agent %d holds %v", agent, a))
		}
	}
	return nil
}

// inputs turns a world's rows of actions into accelerations and messages.
func (b *Batch) inputs(s *scratch, world int, actions []float64) []sim.Input {
	_, _, _, faulty := b.worlds[world].Swarm().Agents()
	push, say := s.inputs[0].Args[:0], s.inputs[1].Args[:0]
	for agent, failed := range faulty {
		row := actions[(world*b.Agents+agent)*b.Action:][:b.Action]
		for i, a := range row {
			if a = min(max(a, -1), 1); failed {
				a = 0
			}
			if i < b.Dims {
				push = append(push, a*b.task.MaxAcceleration)
			} else {
				say = append(say, a)
			}
		}
		if b.Dims == 2 {
			push = append(push, 0)
		}
	}
	s.inputs[0].Args, s.inputs[1].Args = push, say
	return s.inputs[:1+min(b.Message, 1)]
}
