package swarm

import (
	"slices"

	"github.com/retick/retick/dmath"
	"github.com/retick/retick/internal/core/parallel"
	"github.com/retick/retick/internal/kit/kernel"
	"github.com/retick/retick/sim"
)

func (e *engine) checkInputs(inputs []sim.Input) error {
	for _, in := range inputs {
		width := 3
		switch in.Kind {
		case sim.SetKind:
			continue
		case "messages":
			if width = e.messageSize; width == 0 {
				return sim.Refuse("messages: bundles carry none; set comm_message_size")
			}
		}
		rows := len(in.Agents)
		if rows == 0 && len(in.Args) > 0 {
			rows = e.n
		}
		if len(in.Args) != rows*width {
			return sim.Refuse("%s: want %d numbers for each of %d agents, and got %d in all", in.Kind, width, rows, len(in.Args))
		}
		if err := e.checkAgents(in); err != nil {
			return err
		}
	}
	return nil
}

func (e *engine) checkAgents(in sim.Input) error {
	if len(in.Agents) == 0 {
		return nil
	}
	e.named = slices.Grow(e.named[:0], e.n)[:e.n]
	clear(e.named)
	for _, id := range in.Agents {
		if id < 0 || id >= int64(e.n) {
			return sim.Refuse("%s: there is no agent %d; IDs are 0 to %d", in.Kind, id, e.n-1)
		}
		if e.named[id] {
			return sim.Refuse("%s: agent %d is given twice", in.Kind, id)
		}
		e.named[id] = true
	}
	return nil
}

func rowAgent(in sim.Input, row int) int {
	if len(in.Agents) == 0 {
		return row
	}
	return int(in.Agents[row])
}

// act takes the step's actions and messages: the caller's if it gave any, else the controller's.
func (e *engine) act(inputs []sim.Input) error {
	e.action = nil
	for _, in := range inputs {
		if in.Kind != "actions" {
			continue
		}
		if e.action == nil {
			if e.useActions(); len(in.Args) < 3*e.n {
				clear(e.action)
			}
		}
		for row := range len(in.Args) / 3 {
			a := in.Args[3*row : 3*row+3]
			e.action[rowAgent(in, row)] = dmath.Vec3{X: a[0], Y: a[1], Z: a[2]}
		}
	}
	if e.action == nil && e.pilot.decide != nil {
		if err := e.steer(e.pilot.decide); err != nil {
			return err
		}
	}
	for _, in := range inputs {
		if in.Kind != "messages" {
			continue
		}
		for row := range len(in.Args) / e.messageSize {
			if agent := rowAgent(in, row); !e.Faulty[agent] {
				copy(e.message(agent), in.Args[row*e.messageSize:])
			}
		}
	}
	return nil
}

func (e *engine) useActions() {
	if e.actions == nil {
		e.actions = kernel.Make[dmath.Vec3](e.n, e.n)
	}
	e.action = e.actions
}

func (e *engine) message(agent int) []float64 {
	return e.Message[agent*e.messageSize : (agent+1)*e.messageSize : (agent+1)*e.messageSize]
}

// steer calls a controller's function for every working agent, with the views that the last step left.
func (e *engine) steer(call func(*Agent) dmath.Vec3) error {
	e.useActions()
	e.call, e.grouped = call, false
	tasks := e.tasks()
	if e.radio != nil && e.pilot.looks {
		if err := e.radio.Look(); err != nil {
			return err
		}
		if groups := e.radio.Groups(); groups > 0 {
			tasks, e.grouped = groups, true
		}
	}
	return e.inParallel(tasks, e.steerTask, "value or message")
}

func (e *engine) steerSome(task, worker int) {
	w := &e.workers[worker]
	w.agent.params, w.agent.key = e.p, e.key.For("controller")
	if e.grouped {
		// These agents are neighbours in space, and so far apart in memory.
		const ahead = 8
		group := e.radio.Group(task)
		for i, id := range group {
			if i%ahead == 0 && e.n > agentsPerTask {
				e.prefetch(group[min(i+ahead, len(group)):min(i+2*ahead, len(group))])
			}
			e.steerOne(w, int(id))
		}
		return
	}
	for id, hi := parallel.Span(task, agentsPerTask, e.n); id < hi; id++ {
		e.steerOne(w, id)
	}
}

func (e *engine) prefetch(ids []int32) {
	kernel.Prefetch(e.Position, ids)
	kernel.Prefetch(e.Velocity, ids)
	kernel.Prefetch(e.Energy, ids)
	kernel.Prefetch(e.Faulty, ids)
	kernel.Prefetch(e.action, ids)
	e.radio.Prefetch(ids)
}

func (e *engine) steerOne(w *worker, id int) {
	if e.Faulty[id] {
		return
	}
	// Every field is set anew, so that nothing a controller scribbles reaches the next agent.
	a := &w.agent
	a.ID, a.Position, a.Velocity, a.Energy, a.Value = id, e.Position[id], e.Velocity[id], e.Energy[id], 0
	a.Step, a.DT, a.Dims, a.CommRange = *e.step, e.p.DT, e.p.Dims, e.p.CommRange
	a.Message, a.Peers, a.drawn = e.message(id), nil, false
	if e.hasValue {
		a.Value = e.Value[id]
	}
	if e.grouped {
		w.peers = e.peers(w.peers, id, e.p.Predictor == "const_vel")
		a.Peers = w.peers[:len(w.peers):len(w.peers)]
	}
	e.action[id] = e.call(a)
	check := a.Value - a.Value
	if e.hasValue {
		e.Value[id] = a.Value
	}
	if e.messageSize > 0 {
		message := e.message(id)
		copy(message, a.Message) // The controller may have put a slice of its own there.
		for _, v := range message {
			check += v - v
		}
	}
	if check != 0 {
		w.broken = min(w.broken, id)
	}
}
