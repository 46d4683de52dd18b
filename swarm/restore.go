package swarm

import (
	"errors"
	"fmt"
	"math"

	"github.com/retick/retick/dmath"
	"github.com/retick/retick/internal/kit/radio"
)

var errCount = errors.New("the state does not have this config's number of agents")

// restored validates a loaded state. The neighbour indexes need no word of it, since they check themselves.
func (e *engine) restored() error {
	if e.hasValue && len(e.Value) != e.n || !e.hasValue && len(e.Value) > 0 {
		return errCount
	}
	if err := errors.Join(e.refit(), e.checkAgentState(e.Agents), e.checkEnergy(e.Energy), checkFinite("value", e.Value),
		e.restoredArrays(), e.restoredPairings()); err != nil {
		return err
	}
	e.working = radio.Working(e.Faulty)
	if e.radio == nil {
		return nil
	}
	return e.radio.Restored(*e.step, e.checkAgentState)
}

func (e *engine) checkAgentState(a radio.Agents) error {
	if len(a.Position) != e.n || len(a.Velocity) != e.n || len(a.Faulty) != e.n || len(a.Message) != e.n*e.messageSize {
		return errCount
	}
	if i := e.firstOutside(a.Position, e.p.farthest()); i >= 0 {
		return fmt.Errorf("the position of agent %d, %v, is not in the world", i, a.Position[i])
	}
	if i := e.firstOutside(a.Velocity, math.MaxFloat64); i >= 0 {
		return fmt.Errorf("the velocity of agent %d, %v, is not one that this world can hold", i, a.Velocity[i])
	}
	return checkFinite("message", a.Message)
}

// firstOutside returns the first vector that is NaN, beyond the bound on an axis, or off a 2D world's plane, or -1.
func (e *engine) firstOutside(vectors []dmath.Vec3, bound float64) int {
	most, mostZ := magnitude(bound), magnitude(bound)
	if e.p.Dims == 2 {
		mostZ = 0
	}
	for i := range vectors {
		v := &vectors[i]
		if magnitude(v.X) > most || magnitude(v.Y) > most || magnitude(v.Z) > mostZ {
			return i
		}
	}
	return -1
}

func (e *engine) checkEnergy(energy []float64) error {
	if len(energy) != e.n {
		return errCount
	}
	for i, v := range energy {
		if !(v >= 0 && v <= 1) {
			return fmt.Errorf("the energy of agent %d, %v, is not from 0 to 1", i, v)
		}
	}
	return nil
}

func checkFinite(what string, values []float64) error {
	for _, v := range values {
		if v-v != 0 {
			return fmt.Errorf("a %s is %v", what, v)
		}
	}
	return nil
}
