package radio

import (
	"math"

	"github.com/retick/retick/internal/kit/channel"
)

// medium is the shared channel, and what it did with the recent slots. Those outcomes follow from
// the slots, so they are not saved, and after a restore each is played again when it is needed.
type medium struct {
	*channel.Channel
	outcomes []*outcome // by step, modulo the number of slots
}

type outcome struct {
	channel.Outcome
	sentAt int64 // or -1
}

func (m *medium) forget() {
	for _, o := range m.outcomes {
		if o != nil {
			o.sentAt = -1
		}
	}
}

func (m *medium) drop() {
	for _, o := range m.outcomes {
		if o != nil {
			m.Drop(&o.Outcome)
		}
	}
	m.outcomes = nil
}

// outcome returns what the channel did with the slot of that age, with the offers that go into views.
func (r *Radio) outcome(age int) (*channel.Outcome, error) {
	m, sentAt := r.medium, r.now-int64(age)
	if m.outcomes == nil {
		m.outcomes = make([]*outcome, r.state.Slots.Cap())
	}
	o := &m.outcomes[sentAt%int64(len(m.outcomes))]
	if *o == nil {
		*o = &outcome{sentAt: -1}
	}
	if o := *o; o.sentAt != sentAt {
		keep := channel.FateSet(1 << channel.Delivered)
		if r.Meter {
			keep = channel.AllFates &^ (1 << channel.Blocked)
		}
		o.sentAt = -1
		if err := r.play(age, keep, &o.Outcome); err != nil {
			return nil, err
		}
		o.sentAt = sentAt
	}
	return &(*o).Outcome, nil
}

func (r *Radio) play(age int, keep channel.FateSet, out *channel.Outcome) error {
	r.focus(&r.focused, age)
	return r.medium.Run(&channel.Round{
		Settings: &r.slot.Gear.Shared, Bits: r.slot.Bits, Seed: r.slot.Seed, Step: r.sentAt, Loss: r.loss,
		Box: r.Box, Obstacles: r.Obstacles, Position: r.slot.Position, Stations: r.stations,
	}, keep, out)
}

// broadcast counts the bundles of the newest slot on the shared channel.
func (r *Radio) broadcast() error {
	var o *channel.Outcome
	if err := r.insist(func() (err error) { o, err = r.outcome(0); return err }); err != nil {
		return err
	}
	slot, c := r.state.Slots.Back(0), &r.state.Counters
	var attempted int64
	for _, n := range o.Count {
		attempted += n
	}
	slot.Carried, slot.Busy = o.Count[channel.Delivered], o.Busy
	c.Attempted += attempted
	c.dropRange(uint64(o.Talkers*(o.Listeners-1) - attempted))
	c.DroppedLoss += o.Count[channel.Lost]
	c.DroppedBlocked += o.Count[channel.Blocked]
	c.DroppedAccess += o.Count[channel.Access]
	c.DroppedDeaf += o.Count[channel.Deaf]
	c.DroppedWeak += o.Count[channel.Weak]
	c.DroppedInterference += o.Count[channel.Interference]
	c.Sent += o.Sent
	c.OnAir += float64(slot.Bits * float64(o.Sent))
	c.Joules += slot.joules(o.Milliwatts)
	return nil
}

// joules returns the cost of one broadcast at that power.
func (s *Slot) joules(milliwatts float64) float64 {
	return float64(milliwatts / 1000 * s.Gear.Shared.Airtime(s.Bits))
}

func (r *Radio) milliwatts(s *Slot, id int32) float64 {
	return float64(channel.Linear(r.kindOf(s, id).TxDBm) * s.share(id))
}

// BusyShare returns the mean share of the newest step in which a working radio found the channel in use.
func (r *Radio) BusyShare() float64 {
	if slot := r.state.Slots.Back(0); slot != nil {
		return slot.Busy
	}
	return 0
}

// RSSI returns the power in dBm at which the bundle of that age arrived, or NaN on separate links.
// Calls may run at once.
func (r *Radio) RSSI(age int, sender, receiver int32) float64 {
	if !r.Shared {
		return math.NaN()
	}
	s := r.state.Slots.Back(age)
	path := s.Gear.Shared.Path(r.Box, r.Obstacles, s.Seed, r.now-int64(age))
	power, _ := path.Received(r.milliwatts(s, sender), sender, receiver, s.Position[sender], s.Position[receiver])
	return channel.Decibels(power)
}
