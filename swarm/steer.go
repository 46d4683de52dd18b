package swarm

import (
	"github.com/retick/retick/dmath"
	"github.com/retick/retick/internal/core/parallel"
	"github.com/retick/retick/internal/kit/kernel"
)

// steer calls a controller's function for every working agent, with the views that the last step left.
func (e *engine) steer(o occasion) error {
	if err := e.readyBriefs(o); err != nil {
		return err
	}
	e.useActions()
	e.grouped = false
	tasks := e.tasks()
	if e.radio != nil && e.wants.looks {
		if err := e.radio.Look(); err != nil {
			return err
		}
		if groups := e.radio.Groups(); groups > 0 {
			tasks, e.grouped, e.predicts = groups, true, e.p.Predictor == "const_vel"
			e.digested = e.pilotsSum() && e.radio.Digest(float64(kernel.OneIf(e.predicts))*e.p.DT)
		}
	}
	return e.inParallel(tasks, e.steerTask, "value or message")
}

// pilotsSum reports whether any controller in use may ask a lazy view for its sums.
func (e *engine) pilotsSum() bool {
	for i := range e.kinds {
		if e.pilots[e.kinds[i].pilot].sums {
			return true
		}
	}
	return false
}

func (e *engine) steerSome(task, worker int) {
	w := &e.workers[worker]
	w.agent.params, w.agent.key, w.engine = e.p, e.key.For("controller"), e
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
	kernel.Prefetch(e.action, ids)
	e.radio.Prefetch(ids)
}

func (e *engine) steerOne(w *worker, id int) {
	if e.working < e.n && e.Faulty[id] {
		return
	}
	call, kind := e.call, &e.kinds[0]
	if e.briefs {
		if call, kind = e.callOf(id), e.kind(id); call == nil {
			e.action[id] = dmath.Vec3{}
			return
		}
	}
	// Every field is set anew, so that nothing a controller scribbles reaches the next agent.
	a := &w.agent
	a.ID, a.Position, a.Velocity, a.Energy, a.Value = id, e.Position[id], e.Velocity[id], e.Energy[id], 0
	a.Step, a.DT, a.Dims, a.CommRange = *e.step, e.p.DT, e.p.Dims, e.p.CommRange
	a.Message, a.Peers, a.Transmit, a.drawn = e.message(id), nil, 1, false
	if a.Kind != "" || a.Sensed != nil || a.Rays != nil || a.Faulty {
		a.Kind, a.Sensed, a.Rays, a.Faulty = "", nil, nil, false
	}
	if e.hasValue {
		a.Value = e.Value[id]
	}
	if a.lazy = nil; e.grouped && (!e.briefs || kind.talks()) {
		if a.lazy, w.receiver = &w.listener, id; !e.pilots[kind.pilot].lazy {
			a.View()
		}
	}
	if e.briefs {
		e.brief(w, a)
	}
	e.action[id] = call(a)
	if a.Transmit != 1 {
		e.choosePower(w, id, a.Transmit)
	}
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
		e.garble(w, id)
	}
}
