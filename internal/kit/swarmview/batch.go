package swarmview

import "github.com/retick/retick/dmath"

// MostCharted is the most agents that a [Chart] holds.
const MostCharted = 32

// Chart is all the peer views of a small swarm at once, where every bundle in them is of one step.
// It holds what [Swarm.Peers] gives, without a copy for each pair.
type Chart struct {
	Age int
	// Position, Velocity and Message are what the agents sent, by ID. They are the world's own.
	Position, Velocity []dmath.Vec3
	Message            []float64
	// Heard has a bit for each sender in each agent's view.
	Heard [MostCharted]uint32
}

// Charter is a [Swarm] that may be able to fill a chart.
type Charter interface {
	// Chart reports false for a swarm whose views are not of that form.
	Chart(c *Chart) bool
}

// Respawner is a [Swarm] that may be able to start again in its own memory, which is much cheaper than a new one.
type Respawner interface {
	// Respawn gives the world the state 0 that its config has with those seeds. No key may have changed
	// since it was made, and its config goes on naming the old seeds. After false, make a new world.
	Respawn(seed, commSeed int64) bool
}

// WarmDepths is the number of depths that a [Warmer] has.
const WarmDepths = 4

// Warmer is a [Swarm] that can fetch its memory into the cache ahead of a step. That memory is a tree
// of pointers, and each depth of it must arrive before the next can be asked for. So a batch asks
// for one depth of many worlds, and then for the next.
type Warmer interface {
	Warm(depth int)
}
