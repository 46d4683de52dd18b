package swarm

import (
	"reflect"

	"github.com/retick/retick/dmath"
	"github.com/retick/retick/internal/kit/radio"
	"github.com/retick/retick/rng"
)

// Controller steers each agent from what that agent can know. P is its keys, tagged as for
// [sim.Definition] and by custom named ctl_…. M is each agent's own memory, which is saved, and whose
// fields become columns of the table "agents". Either may be struct{}.
//
// Agents decide in parallel, so the functions must write only to the agent's memory, Value and Message.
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
	// Init, if set, is called for each agent in state 0.
	Init func(keys *P, a *Agent, memory *M)
	// Decide returns the acceleration of a working agent.
	Decide func(keys *P, a *Agent, memory *M) dmath.Vec3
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

	// Step is the number of the state being made, and DT its length in seconds.
	Step int64
	DT   float64
	// Dims is 2 or 3, and CommRange is the radio's range, or 0.
	Dims      int
	CommRange float64

	params *params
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

// Peer is the newest bundle that an agent holds from one sender.
type Peer struct {
	ID int
	// Age is the number of steps since it was sent.
	Age int
	// Position is where the peer said it was, carried forward by its age if ctl_predictor is const_vel.
	Position dmath.Vec3
	// Offset is the shortest way there from where the agent is now.
	Offset   dmath.Vec3
	Velocity dmath.Vec3

	slot           *radio.Slot
	receiver, size int32
}

// Message returns float k of the peer's message.
func (p *Peer) Message(k int) float64 { return p.message(p.ID)[k] }

// OwnMessage returns float k of the receiver's own message in the step when this bundle was sent.
func (p *Peer) OwnMessage(k int) float64 { return p.message(int(p.receiver))[k] }

// OwnPosition returns where the receiver was when this bundle was sent.
func (p *Peer) OwnPosition() dmath.Vec3 { return p.slot.Position[p.receiver] }

// OwnVelocity returns the receiver's velocity when this bundle was sent.
func (p *Peer) OwnVelocity() dmath.Vec3 { return p.slot.Velocity[p.receiver] }

func (p *Peer) message(id int) []float64 {
	size := int(p.size)
	return p.slot.Message[id*size : (id+1)*size : (id+1)*size]
}

// A rule is a controller, built in or a user's, with what it needs of the engine.
type rule[P, M any] struct {
	name        string
	messageSize int
	value       bool // it uses Agent.Value
	looks       bool // it reads Agent.Peers
	turns       bool // it takes velocity_noise as its own
	init        func(*P, *Agent, *M)
	decide      func(*P, *Agent, *M) dmath.Vec3
}

type needs struct {
	messageSize, memoryBytes int
	value, looks, turns      bool
}

func (r rule[P, M]) needs() needs {
	return needs{r.messageSize, int(reflect.TypeFor[M]().Size()), r.value, r.looks, r.turns}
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
