package swarm

import (
	"errors"
	"math"

	"github.com/retick/retick/internal/kit/neighbors"
	"github.com/retick/retick/sim"
)

// A pairing is a receiver within the range of a sender, both working. Under comm_stats the state has
// all of them, by receiver and then sender.
type pairing struct {
	Receiver, Sender int32
	// Since is the step in which the newest bundle that has arrived was sent.
	Since int64
}

func (p pairing) before(receiver, sender int32) bool {
	return p.Receiver < receiver || p.Receiver == receiver && p.Sender < sender
}

// A surveyor is the cache behind comm_stats.
type surveyor struct {
	index   *neighbors.Index
	account neighbors.Account
	spare   []pairing
}

// survey brings the pairings up to date. A pair that has just come into range, and has not been heard,
// counts from the step given.
func (e *engine) survey(unheard int64) error {
	if !e.p.CommStats || e.radio == nil {
		return nil
	}
	if e.surveyor == nil {
		room := e.room("comm_range")
		e.surveyor = &surveyor{index: neighbors.NewIndex(e.host, e.box, true, room), account: neighbors.Account{Room: room}}
	}
	s := e.surveyor
	if err := errors.Join(s.index.Update(e.Position, e.reach, *e.step), e.radio.Look()); err != nil {
		return err
	}
	points, ids := s.index.Sorted()
	old, next := e.Pairings, s.spare[:0]
	for id := range e.n {
		if !e.onAir(id) {
			continue
		}
		_, places := s.index.Row(id)
		if !neighbors.Grow(&s.account, &next, len(next)+len(places)) {
			s.spare = next
			return s.account.Refusal()
		}
		view := e.observedPeers(id)
		for _, place := range places {
			sender := int(ids[place])
			if !e.onAir(sender) || !(e.box.Offset(e.Position[id], points[place].Vec3).Len() <= e.kind(sender).commRange) {
				continue
			}
			pair := pairing{int32(id), int32(sender), unheard}
			for len(old) > 0 && old[0].before(pair.Receiver, pair.Sender) {
				old = old[1:]
			}
			for len(view) > 0 && view[0].ID < sender {
				view = view[1:]
			}
			if len(view) > 0 && view[0].ID == sender {
				pair.Since = *e.step - int64(view[0].Age)
			} else if len(old) > 0 && old[0].Receiver == pair.Receiver && old[0].Sender == pair.Sender {
				pair.Since = old[0].Since
			}
			next = append(next, pair)
		}
	}
	e.Pairings, s.spare = next, e.Pairings
	return nil
}

// onAir reports whether an agent works and has a radio.
func (e *engine) onAir(agent int) bool { return !e.Faulty[agent] && e.kind(agent).talks() }

func (e *engine) restoredPairings() error {
	last := pairing{Receiver: -1}
	for _, p := range e.Pairings {
		if !e.p.CommStats || !last.before(p.Receiver, p.Sender) || min(p.Receiver, p.Sender) < 0 || int(max(p.Receiver, p.Sender)) >= e.n ||
			p.Since < 0 || p.Since > *e.step {
			return errors.New("the pairs of comm_stats do not fit the agents and the step")
		}
		last = p
	}
	return nil
}

func (e *engine) statsMetrics(m *sim.Metrics) {
	ages := 0.0
	for _, p := range e.Pairings {
		ages += float64(*e.step - p.Since)
	}
	if len(e.Pairings) == 0 {
		m.Float("comm_aoi_steps", math.NaN())
	} else {
		m.Float("comm_aoi_steps", ages/float64(len(e.Pairings)))
	}
	components, largest := e.components()
	m.Count("comm_components", components)
	m.Count("comm_largest_component", largest)
}

// components finds the groups of agents on the air that links can join, by union and find.
func (e *engine) components() (count, largest int64) {
	parent := make([]int32, e.n) // A root holds minus its group's size.
	for i := range parent {
		parent[i] = -1
	}
	root := func(i int32) int32 {
		for parent[i] >= 0 {
			if above := parent[parent[i]]; above >= 0 {
				parent[i] = above
			}
			i = parent[i]
		}
		return i
	}
	for _, p := range e.Pairings {
		if a, b := root(p.Receiver), root(p.Sender); a != b && !e.blocked(int(p.Sender), int(p.Receiver)) {
			if parent[a] > parent[b] {
				a, b = b, a
			}
			parent[a], parent[b] = parent[a]+parent[b], a
		}
	}
	for i, size := range parent {
		if size < 0 && e.onAir(i) {
			count, largest = count+1, max(largest, int64(-size))
		}
	}
	return count, largest
}

// blocked reports whether an obstacle stops all that one agent sends to another.
func (e *engine) blocked(sender, receiver int) bool {
	if e.walls == nil {
		return false
	}
	from := e.Position[sender]
	offset := e.box.Offset(from, e.Position[receiver])
	if e.p.shared() {
		return math.IsInf(e.walls.LossDB(from, offset), 1)
	}
	return e.walls.Blocks(from, offset)
}
