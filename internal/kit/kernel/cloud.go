package kernel

import (
	"math"
	"slices"

	"github.com/retick/retick/dmath"
)

// Cloud is the senders in one neighbourhood, which many receivers measure in turn.
type Cloud struct {
	X, Y, Z []float64
	Signals []Signal

	// Measure sets each sender's squared distance, and lists the indices of those within its limit.
	D2   []float64
	Felt []int32

	// Power and Start go by index into Felt, and Notable lists such indices.
	Power   []float64
	Start   []int64
	Notable []int32
	// Overlaps goes by index into Notable.
	Overlaps []Overlap

	power []float64 // Power and Start, with Slack before and after
	start []int64
	bits  []uint8
}

// Signal is what one sender puts on the air.
type Signal struct {
	// Power is that at one metre, and Limit the squared range.
	Power, Limit float64
	Start        int64
	ID           int32
	_            int32
}

// Overlap is the power of the other signals on the air with one: when it starts, and over its whole length.
type Overlap struct{ AtStart, Total float64 }

// Resize makes room for n senders, which the caller then sets.
func (c *Cloud) Resize(n int) {
	if n+Slack > len(c.power)-2*Slack {
		room := n + n/4 + Slack
		floats := make([]float64, 5*room+2*Slack)
		for k, column := range [...]*[]float64{&c.X, &c.Y, &c.Z, &c.D2} {
			*column = floats[k*room : (k+1)*room]
		}
		c.power, c.start, c.bits = floats[4*room:], make([]int64, room+2*Slack), make([]uint8, room/8+1)
		c.Signals, c.Felt, c.Notable = make([]Signal, room), make([]int32, room), make([]int32, room)
	}
	c.X, c.Y, c.Z, c.D2, c.Signals = c.X[:n], c.Y[:n], c.Z[:n], c.D2[:n], c.Signals[:n]
}

// At returns the position of sender i.
func (c *Cloud) At(i int32) dmath.Vec3 { return dmath.Vec3{X: c.X[i], Y: c.Y[i], Z: c.Z[i]} }

// Measure sets D2 and Felt, sizes Power and Start, and empties Notable. Space wraps at side, which may be infinite.
func (c *Cloud) Measure(from dmath.Vec3, side, limit float64) {
	xs, n := c.X, 0
	ys, zs, d2s, felt := c.Y[:len(xs)], c.Z[:len(xs)], c.D2[:len(xs)], c.Felt[:len(xs)]
	if vector && len(xs) > 0 {
		measureAVX2(&d2s[0], &c.bits[0], xs, &ys[0], &zs[0], &from.X, side, limit)
		n = c.marked(felt, len(xs))
	} else {
		for i, x := range xs {
			d2 := dist2(x-from.X, ys[i]-from.Y, zs[i]-from.Z, side)
			d2s[i], felt[n] = d2, int32(i)
			n += OneIf(d2 <= limit)
		}
	}
	c.Felt, c.Power, c.Start, c.Notable = felt[:n], c.power[Slack:][:n], c.start[Slack:][:n], c.Notable[:0]
}

// marked lists which of the first n bits are set, and returns how many.
func (c *Cloud) marked(dst []int32, n int) int {
	bits := c.bits[:(n+7)/8]
	bits[len(bits)-1] &= 0xff >> (-n & 7)
	return indicesAVX2(&dst[0], bits)
}

// Cubed returns what is left of a power that falls with the cube of the distance, from one metre on.
func Cubed(power, d2 float64) float64 {
	if d2 < 1 {
		return power
	}
	return power / (d2 * math.Sqrt(d2))
}

// Spread sets Power by [Cubed], and Start. Notable becomes those that are in range or have at least that power.
func (c *Cloud) Spread(least float64) {
	felt, n := c.Felt, 0
	notable := c.Notable[:len(felt)]
	if vector && len(felt) > 0 {
		spreadAVX2(&c.Power[0], &c.Start[0], &c.bits[0], felt, &c.Signals[0].Power, &c.D2[0], least)
		n = c.marked(notable, len(felt))
	} else {
		for k, i := range felt {
			s, d2 := &c.Signals[i], c.D2[i]
			power := Cubed(s.Power, d2)
			c.Power[k], c.Start[k], notable[n] = power, s.Start, int32(k)
			n += OneIf(power >= least) | OneIf(d2 <= s.Limit)
		}
	}
	c.Notable = notable[:n]
}

// SumOverlaps sets Overlaps, from a floor, for signals of that length whose starts are in order.
// In Total, each counts by slope times the time for which it overlaps, and at most in full.
// Each side is added into four running sums, by its distance in the list modulo four.
func (c *Cloud) SumOverlaps(length int64, slope, floor float64) {
	c.Overlaps = slices.Grow(c.Overlaps[:0], len(c.Notable))[:len(c.Notable)]
	for i := range Slack { // These end every scan.
		c.start[i], c.start[Slack+len(c.Start)+i] = -1<<62, 1<<62
	}
	if vector && len(c.Notable) > 0 {
		overlapsAVX2(&c.Overlaps[0].AtStart, c.Notable, &c.Power[0], &c.Start[0], length, slope, floor)
		return
	}
	weigh := func(power float64, time int64) float64 {
		if share := float64(float64(time) * slope); share < 1 {
			return float64(power * share)
		}
		return power
	}
	for i, k := range c.Notable {
		var atStart, total [4]float64
		at := int(k) + Slack
		for j, edge := at-1, c.start[at]-length; c.start[j] > edge; j-- {
			atStart[(j-at)&3] += c.power[j]
			total[(j-at)&3] += weigh(c.power[j], c.start[j]-edge)
		}
		for j, edge := at+1, c.start[at]+length; c.start[j] < edge; j++ {
			total[(j-at-1)&3] += weigh(c.power[j], edge-c.start[j])
		}
		c.Overlaps[i] = Overlap{floor + ((atStart[0] + atStart[1]) + (atStart[2] + atStart[3])), floor + ((total[0] + total[1]) + (total[2] + total[3]))}
	}
}
