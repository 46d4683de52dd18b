package rl

import (
	"slices"
	"strings"

	"github.com/retick/retick/internal/kit/swarmview"
	"github.com/retick/retick/sim"
)

// Layout gives the sizes of a batch's arrays, which have a row for each learner of each world.
type Layout struct {
	// Agents is the number of agents in a world. In a world with fewer, the rest count as faulty.
	Agents  int `json:"agents"`
	Dims    int `json:"dims"`
	Message int `json:"message"`
	// Action, Observation and State are the widths of a row.
	Action      int `json:"action"`
	Observation int `json:"observation"`
	State       int `json:"state"`
	// Choices is the number of discrete actions, or zero for continuous ones.
	Choices int `json:"choices"`
	// Learners lists the agents that take actions: all but fixed kinds and kinds with a controller.
	Learners []int `json:"learners"`
	// KindNames is empty in a swarm without kinds, where KindOf is all zero.
	KindNames []string `json:"kind_names"`
	KindOf    []int    `json:"kind_of"`
	// Rays and Sensed count an agent's rays, and its slots for the agents that it senses.
	Rays   int `json:"rays"`
	Sensed int `json:"sensed"`
	// Positions is how many numbers a world has in [Outcome.Positions].
	Positions int `json:"positions"`

	task       Task
	rowOf      []int   // by agent: its place in Learners, or -1
	fixed      []bool  // by agent
	learnerIDs []int64 // nil if all agents learn
	roles      [][]int // the agents of each of the built-in task's roles
	firstSlot  []int   // by kind, and then Sensed
	basic      int     // the width of an observation without what was asked for

	observesKinds, observesSensors bool
}

// NewLayout lays a task out for swarms like this one, of up to that many agents.
func NewLayout(task Task, swarm swarmview.Swarm, agents int) (*Layout, error) {
	if err := task.Check(); err != nil {
		return nil, err
	}
	shape := swarm.Shape()
	l := &Layout{Agents: agents, Dims: shape.Dims, Message: shape.MessageSize, State: ownWidth(shape) + 1, Rays: shape.Rays, task: task}
	if err := l.cast(swarm); err != nil {
		return nil, err
	}
	if task.Reward == nil {
		l.Positions = 3 * agents
	}
	l.Action, l.Choices = actionSizes(task, shape)
	l.basic = ownWidth(shape) + task.Peers*peerWidth(shape)
	l.Observation = l.basic
	l.observesKinds, l.observesSensors = task.observes(task.Kinds), task.observes(task.Sensors)
	switch {
	case l.observesKinds && len(l.KindNames) == 0:
		return nil, sim.BadKey("observe_kinds", "this swarm has no kinds; set the key kinds")
	case task.RSSI && !shape.Shared:
		return nil, sim.BadKey("observe_rssi", "only comm_channel: shared has signal strengths")
	case task.Sensors != nil && *task.Sensors && shape.SensorRange == 0:
		return nil, sim.BadKey("observe_sensors", "this swarm has no sensors; set sensor_range")
	}
	if l.observesKinds {
		l.Observation += (1 + task.Peers) * len(l.KindNames)
	}
	if task.RSSI {
		l.Observation += task.Peers
	}
	if l.observesSensors {
		l.Observation += l.Rays + l.Sensed*sensedWidth(l.Dims)
	}
	return l, nil
}

// cast finds the learners, and the agents of each kind.
func (l *Layout) cast(swarm swarmview.Swarm) error {
	kinds, of := swarm.Kinds()
	for _, kind := range kinds {
		l.KindNames = append(l.KindNames, kind.Name)
	}
	members := make([][]int, max(len(kinds), 1))
	l.KindOf, l.rowOf = make([]int, l.Agents), slices.Repeat([]int{-1}, l.Agents)
	for agent := range l.Agents {
		if agent < len(of) {
			l.KindOf[agent] = int(of[agent])
		}
		kind := l.KindOf[agent]
		l.fixed = append(l.fixed, len(kinds) > 0 && kinds[kind].Fixed)
		if members[kind] = append(members[kind], agent); len(kinds) == 0 || learns(kinds[kind]) {
			l.rowOf[agent] = len(l.Learners)
			l.Learners, l.learnerIDs = append(l.Learners, agent), append(l.learnerIDs, int64(agent))
		}
	}
	switch len(l.Learners) {
	case 0:
		return sim.BadKey("kinds", "every kind is fixed or has a controller, which leaves no agent to learn")
	case l.Agents:
		l.learnerIDs = nil
	}
	for _, agents := range members {
		l.firstSlot = append(l.firstSlot, l.Sensed)
		l.Sensed += min(len(agents), l.task.Sensed)
	}
	l.firstSlot = append(l.firstSlot, l.Sensed)
	for _, role := range l.task.builtIn().roles {
		kind := slices.Index(l.KindNames, role)
		if kind < 0 || len(members[kind]) == 0 {
			return sim.BadKey("kinds", "the task %s needs agents of the kind %s", *l.task.Reward, strings.Join(l.task.builtIn().roles, " and of the kind "))
		}
		l.roles = append(l.roles, members[kind])
	}
	return nil
}

func learns(kind swarmview.Kind) bool { return !kind.Fixed && !kind.Steered }

// OutcomeBytes returns the size of one world's [Outcome].
func (l *Layout) OutcomeBytes() int64 {
	learners := int64(len(l.Learners))
	row := int64(8 + 4*l.Observation + 1)
	if l.task.Adjacency {
		row += learners
	}
	return learners*row + int64(8*l.Positions+4*l.Agents*l.State) + 1
}

const keptByLayout = "an environment cannot change this key, since its spaces follow from it"

// Fits returns a [*sim.ConfigError] if a swarm's arrays would not have this layout.
func (l *Layout) Fits(s swarmview.Swarm) error {
	position, _, _, _ := s.Agents()
	kinds, of := s.Kinds()
	same := slices.EqualFunc(kinds, l.KindNames, func(kind swarmview.Kind, name string) bool { return kind.Name == name })
	if same && len(kinds) > 0 {
		same = len(of) == l.Agents
		for agent := 0; same && agent < l.Agents; agent++ {
			same = int(of[agent]) == l.KindOf[agent] && learns(kinds[of[agent]]) == (l.rowOf[agent] >= 0)
		}
	}
	if !same {
		return sim.BadKey("kinds", "an environment cannot change which agent is of which kind, or which kinds learn")
	}
	return l.fits(s.Shape(), len(position))
}

// fits is the part of Fits that is cheap enough for every step.
func (l *Layout) fits(shape swarmview.Shape, agents int) error {
	switch {
	case shape.Dims != l.Dims:
		return sim.BadKey("dims", keptByLayout)
	case shape.MessageSize != l.Message:
		return sim.BadKey("comm_message_size", keptByLayout)
	case shape.Rays != l.Rays:
		return sim.BadKey("sensor_rays", keptByLayout)
	case l.task.RSSI && !shape.Shared:
		return sim.BadKey("comm_channel", keptByLayout)
	case agents > l.Agents:
		return sim.BadKey("num_agents", "%d is more than the %d that this environment was made with; make it with the most that it will need", agents, l.Agents)
	}
	return nil
}
