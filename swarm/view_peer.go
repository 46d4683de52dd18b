package swarm

import (
	"github.com/retick/retick/dmath"
	"github.com/retick/retick/internal/kit/radio"
)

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
