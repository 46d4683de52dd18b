package swarm

import (
	"iter"
	"reflect"

	"github.com/retick/retick/dmath"
	"github.com/retick/retick/rng"
	"github.com/retick/retick/sim"
)

// Controller steers each agent from what that agent can know. P is its keys, tagged as for
// [sim.Definition] and by custom named ctl_…. M is each agent's own memory, which is saved, and whose
// fields become columns of the table "agents". Either may be struct{}.
//
// Agents decide in parallel, so the functions must write only to the agent's memory, Value, Message
// and Transmit.
type Controller[P, M any] struct {
	// Name is the model's name, and the controller's.
	Name    string
	Summary string
	// Revision is 1 unless set. Raise it when the controller's results change.
	Revision int
	// MessageSize is how many floats the controller puts in each bundle.
	MessageSize int
	// Defaults replaces the defaults of the swarm's own keys, such as num_agents and comm_range.
	Defaults map[string]string
	// LazyPeers leaves Agent.Peers empty until [Agent.View] is called. Set it if Decide mostly needs only
	// [Agent.Sums] or [Agent.MessageGap], which then skip the building of a Peer for each entry.
	LazyPeers bool
	// Init, if set, is called for each agent in state 0.
	Init func(keys *P, a *Agent, memory *M)
	// Decide returns the acceleration of a working agent.
	Decide func(keys *P, a *Agent, memory *M) dmath.Vec3

	// The rest are optional observers, which must write to no memory. Their agents include the faulty
	// ones, and have no Peers, Sensed or Rays.

	// Metrics adds the same metrics at every step, after the swarm's.
	Metrics func(keys *P, agents iter.Seq2[*Agent, *M], m *sim.Metrics)
	// Color returns a working agent's colour in pictures, or the zero Color to leave it that of its kind.
	Color func(keys *P, a *Agent, memory *M) sim.Color
	// Legend says what those colours mean.
	Legend []sim.Swatch
	// Done reports that the run has come to its end.
	Done func(keys *P, agents iter.Seq2[*Agent, *M]) bool
}

// Agent is all that a controller is told. It holds only until the call returns.
type Agent struct {
	ID                 int
	Position, Velocity dmath.Vec3
	// Energy is the battery, from 0 to 1.
	Energy float64
	// Value is a number that the controller may change. The metric value_variance follows it.
	Value float64
	// Message is what the agent sends, until the controller writes something else into it.
	Message []float64
	// Peers is the peer view, by ascending ID.
	Peers []Peer
	// Transmit is the share of its full power that the agent sends with in this step, from 0, which
	// is silent, to 1. It starts as 1 in each step.
	Transmit float64

	// Kind is the name of the agent's kind, or empty in a swarm without kinds. [Agent.KindOf] gives a peer's.
	Kind string
	// Sensed is the agents within sensor_range and in line of sight, by ascending ID.
	Sensed []Sighting
	// Rays holds sensor_rays distances to obstacles. Ray k is level, at 2πk/len(Rays) from +x toward +y.
	// One that hits nothing reads sensor_range.
	Rays []float64
	// Faulty is true only for observers, since a faulty agent does not decide.
	Faulty bool

	// Step is the number of the state being made, and DT its length in seconds.
	Step int64
	DT   float64
	// Dims is 2 or 3, and CommRange is the radio's range, or 0.
	Dims      int
	CommRange float64

	params *params
	scene  *engine
	lazy   *listener // until Peers is filled
	key    rng.Key
	draws  rng.Stream
	drawn  bool
}

// Rand returns the agent's own draws for this step.
func (a *Agent) Rand() *rng.Stream {
	if !a.drawn {
		a.draws, a.drawn = *a.key.At(int64(a.ID)).Stream(), true
	}
	return &a.draws
}

// A rule is a controller, built in or a user's, with what it needs of the engine.
type rule[P, M any] struct {
	name        string
	messageSize int
	value       bool // it uses Agent.Value
	looks       bool // it reads Agent.Peers
	lazy        bool // it needs them filled only when it calls Agent.View
	sums        bool // it is lazy, and may call Agent.Sums
	senses      bool // it reads Agent.Sensed and Agent.Rays
	turns       bool // it takes velocity_noise as its own
	init        func(*P, *Agent, *M)
	decide      func(*P, *Agent, *M) dmath.Vec3
}

type needs struct {
	messageSize, memoryBytes                int
	value, looks, lazy, sums, senses, turns bool
}

func (r rule[P, M]) needs() needs {
	return needs{r.messageSize, int(reflect.TypeFor[M]().Size()), r.value, r.looks, r.lazy, r.sums, r.senses, r.turns}
}

// A pilot is a rule bound to one world's keys and memories. Its functions may be nil.
type pilot struct {
	name string
	needs
	init, decide func(*Agent) dmath.Vec3
}

func (r rule[P, M]) bind(keys *P, m *memories[M]) pilot {
	p := pilot{name: r.name, needs: r.needs()}
	if init := r.init; init != nil {
		p.init = func(a *Agent) dmath.Vec3 {
			init(keys, a, &m.Memory[a.ID])
			return dmath.Vec3{}
		}
	}
	if decide := r.decide; decide != nil {
		p.decide = func(a *Agent) dmath.Vec3 { return decide(keys, a, &m.Memory[a.ID]) }
	}
	return p
}
