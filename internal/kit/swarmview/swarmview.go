// Package swarmview is the swarm's array calls, for bindings that cannot afford a table a step.
//
// Everything that goes in is an input: "actions" (ax, ay, az for each agent), "messages", "transmit",
// "memory", "fail" and "place".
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
	// PeerCount returns the number of entries in all views.
	PeerCount() (int, error)
	// Edges appends the sender and receiver of this step's sends that survived the cap and loss,
	// sorted by sender and then receiver.
	Edges(dst [][2]int32) ([][2]int32, error)
	// Costs fills, by agent, the joules that its radio spent in this step, and 1 if it sent a bundle or else 0.
	// Either slice may be nil.
	Costs(joules, sent []float64) error
	// Kinds returns the kinds and each agent's place among them, or nils in a swarm without kinds.
	Kinds() (kinds []Kind, of []uint8)
	// Sensed appends what an agent's sensor sees to dst, by ascending ID.
	Sensed(dst []Sighting, agent int) ([]Sighting, error)
	// Rays appends an agent's Shape.Rays distances to obstacles to dst.
	Rays(dst []float64, agent int) []float64
	// Solid reports whether a point is inside an obstacle.
	Solid(p dmath.Vec3) bool
	// Memory returns copies of the arrays that "memory" inputs have stored, by name.
	Memory() []Array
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
	// Shared says that the radio is the shared channel.
	Shared bool
	// SensorRange, like Range, is the greatest of any kind.
	SensorRange float64
	Rays        int
}

// Kind is one row of the table of kinds.
type Kind struct {
	Name string
	// Steered says that the row names a controller other than none. Agents that an "actions" input
	// leaves out go on under it.
	Fixed, Steered bool
	Radius         float64
}

// Sighting is another agent as a sensor sees it.
type Sighting struct {
	ID, Kind         int
	Offset, Velocity dmath.Vec3
}

// Array is memory of an outside controller. Type is as its input gave it, such as float64[8,3].
type Array struct {
	Name, Type string
	Cells      []float64
}

// Peer is one entry of a peer view.
type Peer struct {
	ID, Age            int
	Position, Velocity dmath.Vec3
	// Offset is the shortest way from where the receiver is now to Position.
	Offset  dmath.Vec3
	Message []float64
	// RSSI is the received power in dBm, or NaN unless the channel is shared.
	RSSI float64
}

// Of returns the array calls of a world, if it is a swarm.
func Of(w sim.World) (Swarm, bool) {
	root, ok := w.State().(interface{ Own() any })
	if !ok {
		return nil, false
	}
	own, ok := root.Own().(interface{ Direct() Swarm })
	if !ok {
		return nil, false
	}
	return own.Direct(), true
}
