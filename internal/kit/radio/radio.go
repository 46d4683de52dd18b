// Package radio carries bundles between agents, with range, bandwidth, loss, delay and energy.
//
// It keeps no queues. Its state is a slot for each recent step, with what every agent would have
// sent. Loss is a keyed draw, so links, views and bundles in flight all follow from the slots.
//
// The package touches no clock, file or network.
package radio

import (
	"math"
	"math/bits"

	"github.com/retick/retick/dmath"
	"github.com/retick/retick/internal/kit/kernel"
	"github.com/retick/retick/internal/kit/neighbors"
	"github.com/retick/retick/rng"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/space"
)

// Fixed is what cannot change during a run.
type Fixed struct {
	Box                                       space.Box
	Agents, MessageSize, Latency, TTL, Period int
	// Meter makes views ignore loss and the bandwidth cap.
	Meter bool
	// MaxPairs bounds the pairs of neighbours, and with them the memory.
	MaxPairs int64
}

// Link is the parameters in force in one step.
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
}

// Counters are totals since the start.
type Counters struct {
	Attempted, Delivered                        int64
	DroppedBandwidth, DroppedLoss, DroppedFault int64
	// DroppedRange is 128 bits, low word first, since it grows with the square of the agents.
	DroppedRange  [2]uint64
	Joules, OnAir float64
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
	edges             []Edge
	arrivals
	inbox

	// What the tasks under way work on.
	slot      *Slot
	sentAt    int64
	loss      loss
	noSquares kernel.Sum

	sendTask, strandTask, gatherTask, receiveTask, holdTask func(task, worker int)
}

type worker struct {
	pairs              kernel.Batch
	attempted, carried int64
	squares            kernel.Sum
	receivers          []int32
}

// New returns the radio of a state, whose slots it empties.
func New(fixed Fixed, state *State, team neighbors.Team) *Radio {
	r := &Radio{
		Fixed: fixed, state: state, team: team, workers: make([]worker, team.Workers()),
		sending:  neighbors.New(team, fixed.Box, false, fixed.MaxPairs),
		arriving: neighbors.New(team, fixed.Box, true, 2*min(fixed.MaxPairs, math.MaxInt64/2)),
	}
	r.sendTask, r.strandTask = r.send, r.strand
	r.gatherTask, r.receiveTask, r.holdTask = r.gather, r.receive, r.hold
	r.Empty()
	return r
}

// Empty forgets the bundles in flight and in views, and keeps the counters.
func (r *Radio) Empty() {
	r.state.Slots = sim.NewRing[Slot](r.Latency + r.TTL)
	r.forgetViews()
}

// loss is the draws of one step.
type loss struct {
	kernel.Loss
	all bool
}

func lossOf(link *Link, step int64) loss {
	key := rng.NewKey(link.Seed).For("loss").At(step)
	below := math.Round(float64(link.Loss * 0x1p32))
	if link.Capped || below >= 0x1p32 {
		return loss{all: true}
	}
	return loss{Loss: kernel.Loss{SenderKey: uint32(key), ReceiverKey: uint32(key >> 32), Below: uint32(below)}}
}

// drop clears the links of a batch that are lost.
func (l loss) drop(links *kernel.Mask, pairs *kernel.Batch, d direction) {
	if l.all {
		*links = kernel.Mask{}
	} else if l.Below > 0 {
		senders, receivers := d.ends(pairs)
		l.Drop(links, senders, receivers, pairs.N)
	}
}

// Lost reports whether the draw for one link in one step loses its bundle.
func Lost(seed int64, probability float64, step int64, sender, receiver int) bool {
	l := lossOf(&Link{Seed: seed, Loss: probability}, step)
	return l.all || !l.Survives(int32(sender), int32(receiver))
}

func (c *Counters) dropRange(n uint64) {
	var carry uint64
	c.DroppedRange[0], carry = bits.Add64(c.DroppedRange[0], n, 0)
	c.DroppedRange[1] += carry
}

// focus points the next tasks at the slot of that age.
func (r *Radio) focus(age int) {
	r.slot, r.sentAt = r.state.Slots.Back(age), r.now-int64(age)
	r.loss = lossOf(&r.slot.Link, r.sentAt)
}
