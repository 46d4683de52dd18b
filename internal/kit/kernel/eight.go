package kernel

import "github.com/retick/retick/dmath"

//go:generate go run -C gen ./eight -out ../eight_amd64.s -stubs ../eight_amd64.go -pkg kernel

// Eight is a swarm of at most eight agents, to be written as the float32 rows that learners observe.
// The vector kernel reads its fields by their offsets, and a fourth number after each vector.
type Eight struct {
	// Position and Velocity are the agents' own, and the Sent ones are in their bundles.
	Position, Velocity, SentPosition, SentVelocity [9]dmath.Vec3
	Energy                                         [8]float64
	// Heard has a bit for each sender in each agent's view.
	Heard [8]uint32
	// Half is the distance from the origin to each face if opposite faces are joined, and otherwise +Inf.
	Half float64
	// These scale own positions, offsets and velocities.
	ToPosition, ToOffset, ToSpeed float64
	Age                           float32
	_                             float32
	Agents, Dims, Peers           int
}

// Write writes each agent's state: its position, velocity and energy, and a 1. Into rows of zeros it
// writes the same without that 1, and then for each of its nearest Peers, by distance and then by ID:
// the offset, the relative velocity, Age and a 1. It reports false, and does nothing, on a CPU without
// the kernel; the portable twin is package rl's own code, which serves swarms of any size.
func (e *Eight) Write(state, rows []float32) bool {
	if !vector {
		return false
	}
	slot := 2*e.Dims + 2
	_, _ = state[e.Agents*slot-1], rows[e.Agents*(slot-1+e.Peers*slot)-1]
	eightAVX2(&e.Position[0].X, &state[0], &rows[0])
	return true
}
