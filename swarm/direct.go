package swarm

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/retick/retick/dmath"
	"github.com/retick/retick/internal/kit/mt19937"
	"github.com/retick/retick/internal/kit/radio"
	"github.com/retick/retick/internal/kit/swarmview"
)

// direct is a swarm's [swarmview.Swarm].
type direct struct{ e *engine }

func (d direct) Agents() (position, velocity []dmath.Vec3, energy []float64, faulty []bool) {
	return d.e.Position, d.e.Velocity, d.e.Energy, d.e.Faulty
}

func (d direct) Shape() swarmview.Shape {
	p := d.e.p
	fixed := p.fixedRadio(d.e.messageSize)
	return swarmview.Shape{
		Dims: p.Dims, MessageSize: fixed.MessageSize, LatencySteps: fixed.Latency, TTL: fixed.TTL,
		Bound: p.Bound, Range: p.CommRange, DT: p.DT, Periodic: d.e.box.Periodic, Unbounded: p.Boundary == "open",
	}
}

func (d direct) Offset(from, to dmath.Vec3) dmath.Vec3 { return d.e.box.Offset(from, to) }

func (d direct) Centroid() dmath.Vec3 { return d.e.centroid() }

func (d direct) Peers(dst []swarmview.Peer, agent int) ([]swarmview.Peer, error) {
	if d.e.radio == nil {
		return dst, nil
	}
	if !d.e.look() {
		return dst, d.e.crowded()
	}
	peers := d.e.observedPeers(agent)
	dst = slices.Grow(dst, len(peers))[:len(dst)+len(peers)]
	added := dst[len(dst)-len(peers):]
	for i := range peers { // In place and a field at a time, as in Peer.fill.
		p, to := &peers[i], &added[i]
		to.ID, to.Age = p.ID, p.Age
		to.Position = p.Position
		to.Velocity = p.Velocity
		to.Offset = p.Offset
		to.Message = p.message(p.ID)
	}
	return dst, nil
}

func (d direct) Edges(dst [][2]int32) ([][2]int32, error) {
	if d.e.radio == nil {
		return dst, nil
	}
	edges, err := d.e.radio.Edges(math.MaxInt)
	if err != nil {
		return dst, d.e.crowded()
	}
	for _, edge := range edges {
		if edge.Carried {
			dst = append(dst, [2]int32{edge.Sender, edge.Receiver})
		}
	}
	return dst, nil
}

// maxStep leaves the count of steps room to go on, and exact as a float.
const maxStep = 1 << 52

func (d direct) SetState(position, velocity []dmath.Vec3, energy []float64, faulty []bool, step int64) error {
	e := d.e
	if step < 0 || step > maxStep {
		return fmt.Errorf("the step is %d; it must be from 0 to %d", step, maxStep)
	}
	agents := radio.Agents{Position: position, Velocity: velocity, Faulty: faulty, Message: e.Message}
	if err := errors.Join(e.checkAgentState(agents), e.checkEnergy(energy)); err != nil {
		return err
	}
	copy(e.Velocity, velocity)
	copy(e.Energy, energy)
	for i := range e.n {
		e.Position[i], e.Faulty[i] = e.box.Wrap(position[i]), faulty[i] || energy[i] == 0
	}
	*e.step, e.Collisions, e.working = step, 0, radio.Working(e.Faulty)
	if e.radio != nil {
		e.radio.Empty()
	}
	return nil
}

func (d direct) RNGState() string { return d.e.RNG.String() }

func (d direct) SetRNGState(text string) error {
	state, err := mt19937.Parse(text)
	if err == nil {
		d.e.RNG = state
	}
	return err
}
