// Package radio carries bundles between agents, with range, bandwidth, loss, delay and energy.
//
// It keeps no queues. Its state is a slot for each recent step, with what every agent would have
// sent. Every chance is a keyed draw, so links, views and bundles in flight all follow from the slots.
// That holds whether each pair has a link of its own, or all share the medium of package channel.
//
// The package touches no clock, file or network.
package radio

import (
	"math"
	"math/bits"

	"github.com/retick/retick/dmath"
	"github.com/retick/retick/internal/kit/channel"
	"github.com/retick/retick/internal/kit/kernel"
	"github.com/retick/retick/internal/kit/neighbors"
	"github.com/retick/retick/internal/kit/obstacles"
	"github.com/retick/retick/rng"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/space"
)

// Fixed is what cannot change during a run.
type Fixed struct {
	Box                                       space.Box
	Agents, MessageSize, Latency, TTL, Period int
	// Meter puts in the views all that was offered and not blocked, whatever its fate.
	Meter bool
	// Shared puts all agents on one channel.
	Shared bool
	// Kind is each agent's index into [Gear.Kinds]. It is nil without kinds, as Obstacles is without any.
	// Both may be set until the first step.
	Kind      []uint8
	Obstacles *obstacles.Set
	// Room is asked for the memory that grows with the pairs. Its errors are the radio's only ones.
	Room neighbors.Room
}

// Link is the parameters in force in one step. With kinds, its Range is the longest of theirs.
type Link struct {
	Range, Bits, Loss float64
	// Capped says that a bundle is over the bandwidth.
	Capped bool
	Seed   int64
}

// Agents is what the agents would send, by ID.
type Agents struct {
	Position, Velocity []dmath.Vec3 `sim:",agents"`
	Faulty             []bool       `sim:",agents"`
	Message            []float64
}

// Slot is one step of sending.
type Slot struct {
	Agents `sim:",inline"`
	Link   `sim:",inline"`
	// Working counts the agents that are not faulty, and Carried the bundles that set off.
	// Both follow from the rest, and are kept so that a restore need not search old steps.
	Working, Carried int64
	Gear             Gear `sim:",optional"`
	// Busy is [channel.Outcome.Busy].
	Busy float64 `sim:",optional"`
}

// Counters are totals since the start.
type Counters struct {
	Attempted, Delivered                        int64
	DroppedBandwidth, DroppedLoss, DroppedFault int64
	// DroppedRange is 128 bits, low word first, since it grows with the square of the agents.
	DroppedRange  [2]uint64
	Joules, OnAir float64

	DroppedBlocked int64 `sim:",optional"`
	// These count only on the shared channel.
	Sent, DroppedAccess, DroppedDeaf, DroppedWeak, DroppedInterference int64 `sim:",optional"`
}

// State is all that the radio saves.
type State struct {
	Slots    sim.Ring[Slot]
	Counters `sim:",inline"`
}

// Radio works on a State. All else in it is a cache.
type Radio struct {
	Fixed
	state *State
	team  neighbors.Team
	now   int64 // the step of the newest slot

	// The first index follows the newest slot. The second follows the one being delivered.
	sending, arriving *neighbors.Index
	workers           []worker
	medium            *medium // nil unless Shared
	arrivals
	inbox
	audit
	shadows shadows
	cuts    cuts

	// What the tasks under way work on.
	focused
	noSquares kernel.Sum

	sendTask, bundleTask func(task, worker int)
}

type worker struct {
	attempted, blocked, carried int64
	squares                     kernel.Sum
	cuts                        []cut
	listener                    Listener
	_                           [32]byte // Keeps workers off each other's cache lines.
}

// New returns the radio of a state, whose slots it empties.
func New(fixed Fixed, state *State, team neighbors.Team) *Radio {
	r := &Radio{Fixed: fixed, state: state, team: team, workers: make([]worker, team.Workers())}
	r.views.Room, r.account.Room, r.cuts.account.Room = fixed.Room, fixed.Room, fixed.Room
	if fixed.Shared {
		r.medium = &medium{Channel: channel.New(team, fixed.Room)}
	} else {
		r.sending, r.arriving = neighbors.NewIndex(team, fixed.Box, false, fixed.Room), neighbors.NewIndex(team, fixed.Box, true, fixed.Room)
	}
	r.sendTask, r.bundleTask = r.send, r.bundleSome
	state.Slots = sim.NewRing[Slot](r.Latency + r.TTL)
	return r
}

// Empty forgets the bundles in flight and in views. Those in flight count as lost to a fault, so
// that the counters still add up.
func (r *Radio) Empty() {
	for age := range min(r.Latency, r.state.Slots.Len()) {
		r.state.DroppedFault += r.state.Slots.Back(age).Carried
	}
	r.state.Slots = sim.NewRing[Slot](r.Latency + r.TTL)
	r.forget()
}

// forget outdates all that was worked out from the slots.
func (r *Radio) forget() {
	r.valid = false
	r.cuts.forget()
	if r.Shared {
		r.medium.forget()
	}
}

// insist runs work that needs memory. If that is refused, it drops every cache that only observers
// may have filled, and tries once more, so that looking at a run never stops it.
func (r *Radio) insist(work func() error) error {
	if work() == nil {
		return nil
	}
	r.Shed()
	return work()
}

// Shed gives back the memory of the views and of all else that can be worked out again.
func (r *Radio) Shed() {
	r.dropViews()
	r.dropAudit()
	if r.Shared {
		r.medium.drop()
	} else {
		r.arriving.Release()
		r.shadows.drop()
		r.dropCuts()
	}
}

func lossOf(link *Link, step int64) kernel.Loss {
	below := math.Round(float64(link.Loss * 0x1p32))
	if all := link.Capped || below >= 0x1p32; all || below == 0 {
		return kernel.Loss{All: all}
	}
	key := rng.NewKey(link.Seed).For("loss").At(step)
	return kernel.Loss{SenderKey: uint32(key), ReceiverKey: uint32(key >> 32), Below: uint32(below)}
}

// Lost reports whether the draw for one link in one step loses its bundle.
func Lost(seed int64, probability float64, step int64, sender, receiver int) bool {
	return lossOf(&Link{Seed: seed, Loss: probability}, step).Drops(int32(sender), int32(receiver))
}

func (c *Counters) dropRange(n uint64) {
	var carry uint64
	c.DroppedRange[0], carry = bits.Add64(c.DroppedRange[0], n, 0)
	c.DroppedRange[1] += carry
}
