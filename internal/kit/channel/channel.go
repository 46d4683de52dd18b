// Package channel is one step of a radio channel that all agents share: who gets on the air and when,
// how strong each signal is at each receiver, and what is decoded. docs/channel.md has the equations.
//
// A step follows from its inputs alone. Its time is a circle, so a bundle that runs past the end
// overlaps those at the start, and nothing carries over to the next step.
//
// The package touches no clock, file or network.
package channel

import (
	"slices"

	"github.com/retick/retick/dmath"
	"github.com/retick/retick/internal/core/parallel"
	"github.com/retick/retick/internal/kit/kernel"
	"github.com/retick/retick/internal/kit/neighbors"
	"github.com/retick/retick/internal/kit/obstacles"
	"github.com/retick/retick/rng"
	"github.com/retick/retick/space"
)

// BytesPerAgent is for memory estimates.
const BytesPerAgent = 240

// Role is what an agent does on the channel in one step.
type Role uint8

// The roles. One that Sends also listens.
const (
	Off Role = iota
	Listens
	Sends
	Jams
	refused // it would send, but never found the channel free
)

// Station is one agent's radio in one step.
type Station struct {
	Milliwatts float64
	// Limit is the largest squared distance at which its bundles are offered.
	Limit float64
	Role  Role
}

// Round is all that one step of the channel depends on.
type Round struct {
	Settings   *Settings
	Bits       float64
	Seed, Step int64
	// Loss drops bundles that were decoded.
	Loss      kernel.Loss
	Box       space.Box
	Obstacles *obstacles.Set
	// These go by ID.
	Position []dmath.Vec3
	Stations []Station
}

// Outcome is what happened in a round.
type Outcome struct {
	// Count is the offers of each fate.
	Count [Fates]int64
	// Talkers had a bundle and their turn, and Sent of them got on the air. Listeners includes them.
	Talkers, Sent, Listeners int64
	// Milliwatts is the sum of the powers of those Sent.
	Milliwatts float64
	// Busy is the mean share of the step in which a listener found the channel in use.
	Busy float64
	// OnAir marks those Sent, by ID.
	OnAir []bool

	offers [][]Offer // of each task, grouped by receiver
	spans  []span    // by receiver
}

type span struct{ task, from, to int32 }

// To returns the offers to one receiver that were kept, in no particular order.
func (o *Outcome) To(receiver int32) []Offer {
	s := o.spans[receiver]
	return o.offers[s.task][s.from:s.to]
}

// Channel is the memory in which rounds are run.
type Channel struct {
	team    neighbors.Team
	account neighbors.Account

	// The round under way.
	Round
	levels
	path Path
	keep FateSet
	out  *Outcome

	grid  neighbors.Grid
	cell  []int32 // by ID
	place []int32 // by ID
	start []int32 // the first place of each cell
	nodes []node  // by place
	ids   []int32 // by place
	jam   []float64

	contention
	workers []worker

	jamTask, receiveTask func(task, worker int)
}

// A node is an agent, among those of its cell.
type node struct {
	position     dmath.Vec3
	power, limit float64 // at one metre; the Station's
	start        uint32
	id, cell     int32
	role         Role
}

// agentsPerTask is small, since an agent costs far more here than in other stages.
const agentsPerTask = 512

// New returns a channel that asks room before it takes memory that grows with the crowding.
func New(team neighbors.Team, room neighbors.Room) *Channel {
	c := &Channel{team: team, account: neighbors.Account{Room: room}, workers: make([]worker, team.Workers())}
	c.jamTask, c.receiveTask = c.sumJammers, c.receiveSome
	return c
}

// Run plays a round whose settings have passed their Check, and keeps the offers of those fates.
// It changes the role of each station that does not get on the air. The only error is the room's.
func (c *Channel) Run(round *Round, keep FateSet, out *Outcome) error {
	c.Round, c.keep, c.out = *round, keep, out
	if *c.Settings != c.of || c.Bits != c.bits {
		c.levels = levelsOf(c.Settings, c.Bits)
	}
	c.path = c.Settings.Path(c.Box, c.Obstacles, c.Seed, c.Step)
	if out.spans == nil {
		out.OnAir, out.spans, out.offers = make([]bool, len(c.Stations)), make([]span, len(c.Stations)), make([][]Offer, c.Groups())
	}
	c.jam = c.jam[:0]
	if jammed := c.arrange(); jammed {
		c.jam = sized(c.jam, len(c.nodes))
		c.team.Parallel(c.Groups(), c.jamTask)
		if err := c.account.Refusal(); err != nil {
			return err
		}
	}
	if c.anyRefused = false; c.Settings.MAC == CSMA {
		c.contend()
	}
	for i := range c.workers {
		c.workers[i].tally = tally{}
	}
	c.team.Parallel(c.Groups(), c.receiveTask)
	c.total()
	return c.account.Refusal()
}

// Drop gives back the memory of an outcome.
func (c *Channel) Drop(out *Outcome) {
	for _, offers := range out.offers {
		neighbors.Free(&c.account, &offers)
	}
	*out = Outcome{}
}

// Groups returns the number of groups that the agents of the last round fall into.
func (c *Channel) Groups() int { return parallel.Tasks(len(c.Stations), agentsPerTask) }

// Group returns agents that were mostly near each other in the last round.
func (c *Channel) Group(group int) []int32 {
	lo, hi := parallel.Span(group, agentsPerTask, len(c.ids))
	return c.ids[lo:hi]
}

func (c *Channel) key(purpose string) rng.Key { return rng.NewKey(c.Seed).For(purpose).At(c.Step) }

// arrange sorts the agents into cells, and gives each sender its time. It reports whether any jams.
func (c *Channel) arrange() (jammed bool) {
	n := len(c.Stations)
	c.grid.Fit(c.Box, c.Position, c.Settings.InterferenceRange)
	c.cell, c.place, c.ids, c.nodes = sized(c.cell, n), sized(c.place, n), sized(c.ids, n), sized(c.nodes, n)
	c.start = sized(c.start, c.grid.Cells()+2)
	clear(c.start)
	for id, position := range c.Position {
		c.cell[id] = c.grid.Cell(position)
		c.start[c.cell[id]+2]++
	}
	for cell := 2; cell < len(c.start); cell++ {
		c.start[cell] += c.start[cell-1]
	}
	for id, cell := range c.cell {
		c.place[id] = c.start[cell+1]
		c.start[cell+1]++
	}
	timetable := c.timetable()
	for id, place := range c.place {
		station, nd := &c.Stations[id], &c.nodes[place]
		if station.Role == Sends {
			var sends bool
			if nd.start, sends = timetable.start(int64(id)); !sends {
				station.Role = Listens
			}
		}
		nd.position, nd.power, nd.limit = c.Position[id], float64(station.Milliwatts*c.path.atOneM), station.Limit
		nd.id, nd.cell, nd.role, c.ids[place] = int32(id), c.cell[id], station.Role, int32(id)
		jammed = jammed || station.Role == Jams
	}
	return jammed
}

func (c *Channel) total() {
	out := c.out
	out.Count, out.Talkers, out.Sent, out.Listeners, out.Milliwatts = [Fates]int64{}, 0, 0, 0, 0
	var busy int64
	for i := range c.workers {
		w := &c.workers[i]
		busy += w.busy
		for fate, n := range w.count {
			out.Count[fate] += n
		}
	}
	for i := range c.Stations {
		station := &c.Stations[i]
		out.OnAir[i] = station.Role == Sends
		switch station.Role {
		case Sends:
			out.Sent++
			out.Milliwatts += station.Milliwatts
		case refused:
			out.Talkers++
		case Listens:
			out.Listeners++
		}
	}
	out.Talkers += out.Sent
	out.Listeners += out.Talkers
	out.Busy = float64(busy) / ticksPerStep / float64(max(out.Listeners, 1))
}

// sized returns a slice of n elements with any contents.
func sized[T any](s []T, n int) []T {
	if n > cap(s) && cap(s) == 0 {
		return kernel.Make[T](n, n)
	}
	return slices.Grow(s[:0], n)[:n]
}
