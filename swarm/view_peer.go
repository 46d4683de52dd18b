package swarm

import (
	"math"

	"github.com/retick/retick/dmath"
	"github.com/retick/retick/internal/kit/radio"
)

// Peer is the newest bundle that an agent holds from one sender.
//
// A test of a controller may build one. Its methods then return zeros, and NaN for RSSI, unless
// [Peer.WithDetails] says otherwise.
type Peer struct {
	ID int
	// Age is the number of steps since it was sent.
	Age int
	// Position is where the peer said it was, carried forward by its age if ctl_predictor is const_vel.
	Position dmath.Vec3
	// Offset is the shortest way there from where the agent is now.
	Offset   dmath.Vec3
	Velocity dmath.Vec3

	source        *source
	receiver, age int32
}

// PeerDetails is what the methods of a [Peer] return, for one that a test builds.
type PeerDetails struct {
	Message, OwnMessage      []float64
	OwnPosition, OwnVelocity dmath.Vec3
	RSSI                     float64
}

// A source is where a peer's details are: in the radio, or else given.
type source struct {
	radio *radio.Radio
	given *PeerDetails
}

// WithDetails returns a copy of p whose methods return these details. Floats past the end of a message are 0.
func (p *Peer) WithDetails(details PeerDetails) Peer {
	built := *p
	built.source = &source{given: &details}
	return built
}

// noDetails is those of a peer that was built without any.
var noDetails = PeerDetails{RSSI: math.NaN()}

// given returns the details of a peer that a user built, or nil for one that came over the radio.
func (p *Peer) given() *PeerDetails {
	if p.source == nil {
		return &noDetails
	}
	return p.source.given
}

func (p *Peer) slot() *radio.Slot { return p.source.radio.Slot(int(p.age)) }

// Message returns float k of the peer's message.
func (p *Peer) Message(k int) float64 {
	if d := p.given(); d != nil {
		return floatOrZero(d.Message, k)
	}
	return p.message(p.ID)[k]
}

// OwnMessage returns float k of the receiver's own message in the step when this bundle was sent.
func (p *Peer) OwnMessage(k int) float64 {
	if d := p.given(); d != nil {
		return floatOrZero(d.OwnMessage, k)
	}
	return p.message(int(p.receiver))[k]
}

// OwnPosition returns where the receiver was when this bundle was sent.
func (p *Peer) OwnPosition() dmath.Vec3 {
	if d := p.given(); d != nil {
		return d.OwnPosition
	}
	return p.slot().Position[p.receiver]
}

// OwnVelocity returns the receiver's velocity when this bundle was sent.
func (p *Peer) OwnVelocity() dmath.Vec3 {
	if d := p.given(); d != nil {
		return d.OwnVelocity
	}
	return p.slot().Velocity[p.receiver]
}

// RSSI returns the power in dBm at which the bundle arrived. It is NaN unless comm_channel is shared.
func (p *Peer) RSSI() float64 {
	if d := p.given(); d != nil {
		return d.RSSI
	}
	return p.source.radio.RSSI(int(p.age), int32(p.ID), p.receiver)
}

func (p *Peer) message(id int) []float64 { return messageIn(p.slot(), id, p.source.radio.MessageSize) }

func messageIn(slot *radio.Slot, id, size int) []float64 {
	return slot.Message[id*size : (id+1)*size : (id+1)*size]
}

func floatOrZero(message []float64, k int) float64 {
	if k < len(message) {
		return message[k]
	}
	return 0
}
