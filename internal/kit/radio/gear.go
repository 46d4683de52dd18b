package radio

import (
	"errors"
	"math"
	"slices"

	"github.com/retick/retick/internal/kit/channel"
	"github.com/retick/retick/internal/kit/kernel"
	"github.com/retick/retick/internal/kit/neighbors"
)

// Gear is what a step has beyond its Link. All of it may be empty.
type Gear struct {
	Kinds []Kind
	// Transmit is each agent's share of its full power, by ID. On separate links it scales the squared range.
	Transmit []float64 `sim:",agents"`
	Shared   channel.Settings
}

// Kind is the radio of one kind of agent. One with no Range, or that Jams, neither sends nor receives.
type Kind struct {
	Range, TxDBm, JamDBm float64
	Jams                 bool
}

// Equip copies the gear into the slot that Begin opened.
func (r *Radio) Equip(gear Gear) {
	g := &r.slot.Gear
	g.Kinds, g.Transmit, g.Shared = append(g.Kinds[:0], gear.Kinds...), g.Transmit[:0], gear.Shared
	if slices.ContainsFunc(gear.Transmit, func(share float64) bool { return share != 1 }) {
		g.Transmit = append(g.Transmit, gear.Transmit...)
	}
}

func (r *Radio) checkGear(s *Slot) error {
	g := &s.Gear
	good := len(g.Transmit) == 0 || len(g.Transmit) == r.Agents
	for _, share := range g.Transmit {
		good = good && share >= 0 && share <= 1
	}
	for _, k := range g.Kinds {
		good = good && k.Range >= 0 && (k.Range <= s.Range || k.Jams) && max(math.Abs(k.TxDBm), math.Abs(k.JamDBm)) <= channel.MostDB
	}
	if len(g.Kinds) > 0 {
		good = good && len(r.Kind) == r.Agents && int(slices.Max(r.Kind)) < len(g.Kinds)
	}
	if r.Shared {
		good = good && g.Shared.Valid() && g.Shared.Check(s.Bits, s.Range) == nil
	}
	if !good {
		return errors.New("its powers, ranges or channel are out of bounds")
	}
	return nil
}

// kindOf returns an agent's radio.
func (r *Radio) kindOf(s *Slot, id int32) Kind {
	if len(s.Gear.Kinds) > 0 {
		return s.Gear.Kinds[r.Kind[id]]
	}
	return Kind{Range: s.Range, TxDBm: s.Gear.Shared.TxDBm}
}

func (s *Slot) share(id int32) float64 {
	if len(s.Gear.Transmit) > 0 {
		return s.Gear.Transmit[id]
	}
	return 1
}

// focused is a slot, and what follows from it.
type focused struct {
	slot   *Slot
	sentAt int64
	loss   kernel.Loss
	turns  kernel.Turns
	// stations goes by ID. It is empty where all that work have the same radio, on separate links.
	stations []channel.Station
}

// focus points f at the slot of that age.
func (r *Radio) focus(f *focused, age int) {
	s := r.state.Slots.Back(age)
	f.slot, f.sentAt, f.stations = s, r.now-int64(age), f.stations[:0]
	f.loss, f.turns = lossOf(&s.Link, f.sentAt), kernel.NewTurns(r.Period, f.sentAt)
	if !r.Shared && len(s.Gear.Kinds)+len(s.Gear.Transmit) == 0 {
		return
	}
	kinds := s.Gear.Kinds
	if len(kinds) == 0 {
		kinds = []Kind{r.kindOf(s, 0)}
	}
	full := make([]channel.Station, 0, 8)
	for _, k := range kinds {
		full = append(full, k.station())
	}
	f.stations = slices.Grow(f.stations, r.Agents)[:r.Agents]
	for id := range int32(r.Agents) {
		station, kind := &f.stations[id], 0
		if len(kinds) > 1 {
			kind = int(r.Kind[id])
		}
		switch *station = full[kind]; {
		case s.Faulty[id]:
			station.Role = channel.Off
		case station.Role != channel.Sends:
		case s.share(id) == 0 || !f.turns.Has(id):
			station.Role = channel.Listens
		case s.share(id) == 1:
		case r.Shared:
			station.Milliwatts = float64(station.Milliwatts * s.share(id))
		default:
			station.Limit = float64(station.Limit * s.share(id))
		}
	}
}

// station returns the radio at full power.
func (k Kind) station() channel.Station {
	switch {
	case k.Jams:
		return channel.Station{Role: channel.Jams, Milliwatts: channel.Linear(k.JamDBm)}
	case k.Range == 0:
		return channel.Station{}
	}
	return channel.Station{Role: channel.Sends, Milliwatts: channel.Linear(k.TxDBm), Limit: neighbors.SquaredLimit(k.Range)}
}

// talks reports whether an agent has a bundle to offer on separate links.
func (f *focused) talks(id int32) bool {
	if len(f.stations) > 0 {
		return f.stations[id].Role == channel.Sends
	}
	return (f.slot.Working == int64(len(f.slot.Faulty)) || !f.slot.Faulty[id]) && f.turns.Has(id)
}

// listens reports whether an agent has a working radio.
func (f *focused) listens(id int32) bool {
	if len(f.stations) > 0 {
		role := f.stations[id].Role
		return role == channel.Listens || role == channel.Sends
	}
	return f.slot.Working == int64(len(f.slot.Faulty)) || !f.slot.Faulty[id]
}

// offers reports whether a bundle is offered on a separate link that is within the longest range.
func (f *focused) offers(sender, receiver int32, d2 float64) bool {
	return f.talks(sender) && f.listens(receiver) && (len(f.stations) == 0 || d2 <= f.stations[sender].Limit)
}
