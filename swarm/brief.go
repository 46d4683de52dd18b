package swarm

import (
	"iter"
	"math"

	"github.com/retick/retick/dmath"
)

// An occasion says which of a controller's functions is called.
type occasion bool

const starting, deciding occasion = true, false

func (p *pilot) function(o occasion) func(*Agent) dmath.Vec3 {
	if o == starting {
		return p.init
	}
	return p.decide
}

// readyBriefs prepares what a scene adds to the controllers' calls. e.briefs then says whether there is any such thing.
func (e *engine) readyBriefs(o occasion) error {
	for i := range e.workers {
		e.workers[i].chosen = e.workers[i].chosen[:0]
	}
	e.occasion, e.call = o, e.pilots[e.kinds[0].pilot].function(o)
	senses := e.wants.senses && (e.sight > 0 || len(e.directions) > 0)
	if e.briefs = senses || e.kindOf != nil; !senses {
		return nil
	}
	return e.insist(func(e *engine) error { return e.sense(e.seenStep()) })
}

// seenStep is the number of the state that the controllers are looking at.
func (e *engine) seenStep() int64 { return max(*e.step-1, 0) }

// callOf returns the function that steers an agent in a scene, or nil if none does in this step.
func (e *engine) callOf(agent int) func(*Agent) dmath.Vec3 {
	k := e.kind(agent)
	if e.driven && (!k.steered || e.named[agent]) {
		return nil
	}
	return e.pilots[k.pilot].function(e.occasion)
}

// brief tells an agent what it knows of a scene.
func (e *engine) brief(w *worker, a *Agent) {
	k := e.kind(a.ID)
	a.Kind, a.CommRange, a.scene = k.name, k.commRange, e
	if !k.talks() {
		a.Peers = nil
	}
	if e.pilots[k.pilot].senses {
		w.sensed, w.rays = e.sightings(w.sensed[:0], a.ID), e.rays(w.rays[:0], a.ID, e.seenStep())
		a.Sensed, a.Rays = w.sensed[:len(w.sensed):len(w.sensed)], w.rays[:len(w.rays):len(w.rays)]
	}
}

// A choice is an agent's transmit power, where that is not the full one.
type choice struct {
	agent int
	power float64
}

// choosePower notes what a controller wrote to [Agent.Transmit].
func (e *engine) choosePower(w *worker, agent int, power float64) {
	if math.IsNaN(power) {
		e.garble(w, agent)
	} else {
		w.chosen = append(w.chosen, choice{agent, min(max(power, 0), 1)})
	}
}

// KindOf returns the name of the kind of the agent with that ID, such as a peer. It is empty in a swarm without kinds.
func (a *Agent) KindOf(id int) string {
	if a.scene == nil || id < 0 || id >= a.scene.n {
		return ""
	}
	return a.scene.kind(id).name
}

// portray makes a what an agent is in the present state, without its peers and sensors, for a controller's observers.
func (e *engine) portray(a *Agent, id int) *Agent {
	k := e.kind(id)
	*a = Agent{
		ID: id, Position: e.Position[id], Velocity: e.Velocity[id], Energy: e.Energy[id], Faulty: e.Faulty[id], Kind: k.name,
		Message: append(a.Message[:0], e.message(id)...), Transmit: 1,
		Step: *e.step, DT: e.p.DT, Dims: e.p.Dims, CommRange: k.commRange, params: e.p, scene: e,
	}
	if e.hasValue {
		a.Value = e.Value[id]
	}
	return a
}

// everyone yields each agent with its memory, by ID.
func (s *saved[M]) everyone() iter.Seq2[*Agent, *M] {
	return func(yield func(*Agent, *M) bool) {
		a := new(Agent)
		for id := range s.Memory {
			if !yield(s.engine.portray(a, id), &s.Memory[id]) {
				return
			}
		}
	}
}
