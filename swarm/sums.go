package swarm

import (
	"github.com/retick/retick/dmath"
	"github.com/retick/retick/internal/kit/kernel"
)

// Sums is what most steering rules need of a peer view. Each is added in the order of the peers' IDs,
// so it has the very bits of a loop over [Agent.Peers].
type Sums struct {
	// Count is the number of peers.
	Count int
	// Offset and Velocity are the sums of those fields of each [Peer].
	Offset, Velocity dmath.Vec3
	// Crowding points toward the peers that are too close. Each at a distance d, with 0 < d < spacing,
	// adds its Offset scaled by (1 - d/spacing) / d.
	Crowding dmath.Vec3
}

// Sums returns the sums over the agent's view. A spacing of 0 leaves out Crowding.
// With [Controller.LazyPeers] it is much faster than a loop over the peers.
func (a *Agent) Sums(spacing float64) Sums { return a.sums(spacing, dmath.Vec3{}) }

// sums starts the sum of the velocities from one of the caller's, since rounding makes the order matter.
func (a *Agent) sums(spacing float64, velocity dmath.Vec3) (s Sums) {
	if l := a.lazy; l != nil && l.engine.digested {
		e, sums := l.engine, &l.sums
		bundles, places := e.radio.Beliefs(&l.ear, l.receiver)
		sums.From = e.Position[l.receiver]
		sums.Velocity = velocity
		sums.Half, sums.Spacing = e.half(), spacing
		sums.Over(bundles, places)
		s.Count = len(places)
		s.Offset = sums.Offset
		s.Velocity = sums.Velocity
		s.Crowding = sums.Crowding
		return s
	}
	peers := a.View()
	s.Velocity = velocity
	for i := range peers {
		h := peers[i].Offset
		s.Offset, s.Velocity = s.Offset.Add(h), s.Velocity.Add(peers[i].Velocity)
		if d2 := h.Dot(h); d2 < float64(spacing*spacing) {
			s.Crowding = kernel.Crowd(s.Crowding, h, d2, spacing)
		}
	}
	s.Count = len(peers)
	return s
}

// MessageGap returns the sum, over the agent's view, of [Peer.Message] less [Peer.OwnMessage] for float k.
// That is what a consensus rule follows.
func (a *Agent) MessageGap(k int) (gap float64) {
	l := a.lazy
	if l == nil {
		for i := range a.Peers {
			gap += a.Peers[i].Message(k) - a.Peers[i].OwnMessage(k)
		}
		return gap
	}
	r := l.engine.radio
	if r.TTL > 1 {
		for _, held := range r.View(&l.ear, l.receiver) {
			_, slot := r.Open(held)
			gap += messageIn(slot, int(held.Sender), r.MessageSize)[k] - messageIn(slot, l.receiver, r.MessageSize)[k]
		}
		return gap
	}
	bundles, places := r.Fresh(&l.ear, l.receiver)
	if len(places) == 0 {
		return 0
	}
	slot, size := r.Slot(r.Latency), r.MessageSize
	own, messages := messageIn(slot, l.receiver, size)[k], slot.Message[k:]
	for _, place := range places {
		gap += messages[int(bundles[place].ID)*size] - own
	}
	return gap
}

// View returns [Agent.Peers], after filling it if the controller has LazyPeers.
func (a *Agent) View() []Peer {
	if l := a.lazy; l != nil {
		l.peers = l.engine.view(l, l.peers, l.receiver, l.engine.predicts)
		a.Peers, a.lazy = l.peers[:len(l.peers):len(l.peers)], nil
	}
	return a.Peers
}
