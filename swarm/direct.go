package swarm

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/retick/retick/dmath"
	"github.com/retick/retick/internal/kit/kernel"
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
	e, p := d.e, d.e.p
	latency, ttl := p.delays()
	return swarmview.Shape{
		Dims: p.Dims, MessageSize: e.messageSize, LatencySteps: latency, TTL: ttl,
		Bound: p.Bound, Range: e.reach, DT: p.DT, Periodic: e.box.Periodic, Unbounded: p.Boundary == "open",
		Shared: e.radio != nil && p.shared(), SensorRange: e.sight, Rays: p.SensorRays,
	}
}

func (d direct) Offset(from, to dmath.Vec3) dmath.Vec3 { return d.e.box.Offset(from, to) }

func (d direct) Centroid() dmath.Vec3 { return d.e.centroid() }

func (d direct) Peers(dst []swarmview.Peer, agent int) ([]swarmview.Peer, error) {
	if d.e.radio == nil {
		return dst, nil
	}
	if err := d.e.radio.Look(); err != nil {
		return dst, err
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
		to.RSSI = p.RSSI()
	}
	return dst, nil
}

func (d direct) PeerCount() (int, error) { return d.e.countPeers() }

func (d direct) Edges(dst [][2]int32) ([][2]int32, error) {
	if d.e.radio == nil {
		return dst, nil
	}
	edges, err := d.e.radio.Edges(math.MaxInt)
	if err != nil {
		return dst, err
	}
	for _, edge := range edges {
		if edge.Carried {
			dst = append(dst, [2]int32{edge.Sender, edge.Receiver})
		}
	}
	return dst, nil
}

func (d direct) Costs(joules, sent []float64) error {
	clear(joules)
	clear(sent)
	if d.e.radio == nil {
		return nil
	}
	if sent != nil {
		senders, err := d.e.radio.Senders()
		if err != nil {
			return err
		}
		for agent, did := range senders {
			sent[agent] = float64(kernel.OneIf(did))
		}
	}
	if joules == nil {
		return nil
	}
	spent, err := d.e.radio.Spent(d.e.p.perBit())
	copy(joules, spent)
	return err
}

func (d direct) Kinds() (kinds []swarmview.Kind, of []uint8) {
	if d.e.kindOf == nil {
		return nil, nil
	}
	for _, k := range d.e.kinds {
		kinds = append(kinds, swarmview.Kind{Name: k.name, Fixed: k.fixed, Steered: k.steered && k.controller != "none", Radius: k.radius})
	}
	return kinds, d.e.kindOf
}

func (d direct) Sensed(dst []swarmview.Sighting, agent int) ([]swarmview.Sighting, error) {
	e := d.e
	if err := e.sense(*e.step); err != nil {
		return dst, err
	}
	for _, s := range e.observedSightings(agent) {
		seen := swarmview.Sighting{ID: s.ID, Offset: s.Offset, Velocity: s.Velocity}
		if e.kindOf != nil {
			seen.Kind = int(e.kindOf[s.ID])
		}
		dst = append(dst, seen)
	}
	return dst, nil
}

func (d direct) Rays(dst []float64, agent int) []float64 { return d.e.rays(dst, agent, *d.e.step) }

func (d direct) Solid(p dmath.Vec3) bool { return d.e.inWall(p) }

func (d direct) Memory() (arrays []swarmview.Array) {
	for _, a := range d.e.Arrays {
		cells := make([]float64, a.size())
		for i := range cells {
			cells[i] = a.at(i)
		}
		arrays = append(arrays, swarmview.Array{Name: a.Name, Type: a.Type, Cells: cells})
	}
	return arrays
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
	if i := slices.IndexFunc(position, func(x dmath.Vec3) bool { return e.inWall(e.box.Wrap(x)) }); i >= 0 {
		return fmt.Errorf("the position of agent %d, %v, is inside an obstacle", i, position[i])
	}
	copy(e.Velocity, velocity)
	copy(e.Energy, energy)
	for i := range e.n {
		e.Position[i], e.Faulty[i] = e.box.Wrap(position[i]), faulty[i] || energy[i] == 0
		if e.kind(i).fixed {
			e.Velocity[i] = dmath.Vec3{}
		}
	}
	*e.step, e.Collisions, e.working = step, 0, radio.Working(e.Faulty)
	if e.forgetReadings(); e.radio != nil {
		e.radio.Empty()
	}
	e.Pairings = e.Pairings[:0]
	_ = e.survey(step) // Where the pairs do not fit, the next step says so.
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
