// Package swarmview is the swarm's array calls, for bindings that cannot afford a table a step.
//
// Actions and messages go in as the inputs "actions" (ax, ay, az for each agent) and "messages".
package swarmview

import (
	"github.com/retick/retick/dmath"
	"github.com/retick/retick/sim"
)

// Swarm is the direct view of a swarm world. Slices that it returns are the world's own: they are
// read-only, and hold until the world next changes.
type Swarm interface {
	// Agents returns the agents' columns, by ID.
	Agents() (position, velocity []dmath.Vec3, energy []float64, faulty []bool)
	// Shape returns the facts that observations are scaled by.
	Shape() Shape
	// Offset returns the shortest way from one position to another.
	Offset(from, to dmath.Vec3) dmath.Vec3
	// Centroid returns the centre of the working agents: the circular mean in a periodic box.
	Centroid() dmath.Vec3
	// Peers appends an agent's peer view to dst, in ascending sender order.
	Peers(dst []Peer, agent int) ([]Peer, error)
	// Edges appends the sender and receiver of this step's sends that survived the cap and loss,
	// sorted by sender and then receiver.
	Edges(dst [][2]int32) ([][2]int32, error)
	// SetState overwrites the agents and the step, empties the radio and keeps its counters.
	// After an error nothing has changed.
	SetState(position, velocity []dmath.Vec3, energy []float64, faulty []bool, step int64) error
	// RNGState returns the Mersenne Twister as libstdc++ writes it.
	RNGState() string
	// SetRNGState loads such text. After an error nothing has changed.
	SetRNGState(text string) error
}

// Shape is the geometry and the radio of a swarm.
type Shape struct {
	Dims, MessageSize   int
	LatencySteps, TTL   int
	Bound, Range, DT    float64
	Periodic, Unbounded bool
}

// Peer is one entry of a peer view.
type Peer struct {
	ID, Age            int
	Position, Velocity dmath.Vec3
	// Offset is the shortest way from where the receiver is now to Position.
	Offset  dmath.Vec3
	Message []float64
}

// Of returns the array calls of a world, if it is a swarm.
func Of(w sim.World) (Swarm, bool) {
	root, ok := w.State().(interface{ Own() any })
	if !ok {
		return nil, false
	}
	own, ok := root.Own().(interface{ Arrays() Swarm })
	if !ok {
		return nil, false
	}
	return own.Arrays(), true
}
