package kernel

import "math/bits"

// Turns picks the agents whose turn it is in one step: those for which step + ID is a multiple of the period.
//
// It divides by multiplying (Granlund and Montgomery): times the inverse of the period's odd part, and
// rotated by the power of two, the multiples of the period are just the smallest numbers.
type Turns struct{ period, phase, inverse, shift, most uint32 }

// NewTurns takes a period from 1 to 2³⁰, and a step that is not negative.
func NewTurns(period int, step int64) Turns {
	if period == 1 {
		return Turns{period: 1}
	}
	t := Turns{period: uint32(period), phase: uint32(step % int64(period))}
	t.shift, t.most = uint32(bits.TrailingZeros32(t.period)), ^uint32(0)/t.period
	odd := t.period >> t.shift
	for t.inverse = odd; t.inverse*odd != 1; { // Newton's method doubles the right bits in each round.
		t.inverse *= 2 - odd*t.inverse
	}
	return t
}

// All reports whether it is always everyone's turn.
func (t Turns) All() bool { return t.period == 1 }

// Has reports whether it is that agent's turn.
func (t *Turns) Has(id int32) bool {
	return bits.RotateLeft32((uint32(id)+t.phase)*t.inverse, -int(t.shift)) <= t.most
}

// Next returns the first ID, from that one on, whose turn it is.
func (t Turns) Next(id int) int { return id + int((t.period-(uint32(id)+t.phase)%t.period)%t.period) }

// Keep clears the bit of each of the first n senders whose turn it is not.
func (t *Turns) Keep(mask *Mask, senders *[BatchSize]int32, n int) {
	if t.All() || n == 0 {
		return
	}
	if vector {
		turnsAVX2(&mask[0], senders[:(n+7)&^7], &t.period)
		return
	}
	for k := range (n + 63) / 64 {
		var word uint64
		for i, id := range senders[64*k : 64*(k+1)] {
			word |= uint64(OneIf(t.Has(id))) << (i & 63)
		}
		mask[k] &= word
	}
}
