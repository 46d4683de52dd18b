package radio

import (
	"math"

	"github.com/retick/retick/internal/kit/channel"
	"github.com/retick/retick/internal/kit/neighbors"
)

// Measure returns the length of an edge of that age, the [Radio.RSSI] and the cost. A broadcast's cost
// is split evenly among its offers. perBit is the joules of [Radio.Send].
func (r *Radio) Measure(age int, e Edge, perBit float64) (distance, rssi, joules float64) {
	s := r.state.Slots.Back(age)
	d2 := r.dist2(s, e.Sender, e.Receiver)
	switch {
	case !r.Shared && e.Fate != channel.Bandwidth:
		return math.Sqrt(d2), math.NaN(), float64(s.Bits * perBit * d2)
	case e.shares == 0: // It was never on the air.
		return math.Sqrt(d2), math.NaN(), 0
	}
	return math.Sqrt(d2), r.RSSI(age, e.Sender, e.Receiver), s.joules(r.milliwatts(s, e.Sender)) / float64(e.shares)
}

// Senders marks the agents that put a bundle on the air in the newest step, in memory that the next call reuses.
func (r *Radio) Senders() ([]bool, error) {
	r.onAir = sized(r.onAir, r.Agents)
	switch {
	case r.state.Slots.Len() == 0:
		clear(r.onAir)
	case r.Shared:
		err := r.insist(func() error {
			o, err := r.outcome(0)
			if err == nil {
				copy(r.onAir, o.OnAir)
			}
			return err
		})
		return r.onAir, err
	default:
		r.focus(&r.focused, 0)
		for id := range int32(r.Agents) {
			r.onAir[id] = r.talks(id) && !r.slot.Capped
		}
	}
	return r.onAir, nil
}

// Spent returns the joules that each agent spent in the newest step, in memory that the next call
// reuses. perBit is the joules of [Radio.Send].
func (r *Radio) Spent(perBit float64) ([]float64, error) {
	onAir, err := r.Senders()
	r.spent = sized(r.spent, r.Agents)
	clear(r.spent)
	s := r.state.Slots.Back(0)
	if err != nil || s == nil {
		return r.spent, err
	}
	if r.Shared {
		for id := range int32(r.Agents) {
			if onAir[id] {
				r.spent[id] = s.joules(r.milliwatts(s, id))
			}
		}
		return r.spent, nil
	}
	if r.payers == nil {
		r.payers = neighbors.NewIndex(r.team, r.Box, true, r.Room)
	}
	if err := r.insist(func() error { return r.payers.Update(s.Position, s.Range, r.now) }); err != nil {
		return nil, err
	}
	points, _ := r.payers.Sorted()
	for task := range r.payers.Tasks() {
		for _, id := range r.payers.Points(task) {
			if !onAir[id] {
				continue
			}
			var squares float64
			place, row := r.payers.Row(int(id))
			for _, other := range row {
				offset := r.Box.Offset(points[place].Vec3, points[other].Vec3)
				if d2 := offset.Dot(offset); d2 <= r.payers.Limit() && r.offers(id, points[other].ID, d2) {
					squares += d2
				}
			}
			r.spent[id] = float64(s.Bits * perBit * squares)
		}
	}
	return r.spent, nil
}
