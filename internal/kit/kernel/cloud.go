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
	// Arrivals goes by index into Notable.
	Arrivals []Arrival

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

// Arrival is a signal at one receiver.
type Arrival struct {
	// Against is the power of all else that is on the air when it starts.
	Power, Against float64
	Start          int64
	// InRange is 1 or 0.
	ID, InRange int32
}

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

// Arrive sets Arrivals, adding to a floor the earlier signals that overlap each. All signals have that
// length, and their starts are in order. They go into four running sums, by their distance in the list.
func (c *Cloud) Arrive(length int64, floor float64) {
	c.Arrivals = slices.Grow(c.Arrivals[:0], len(c.Notable))[:len(c.Notable)]
	for i := range Slack { // These end every scan.
		c.start[i], c.start[Slack+len(c.Start)+i] = -1<<62, 1<<62
	}
	if vector && len(c.Notable) > 0 {
		arriveAVX2(&c.Arrivals[0].Power, c.Notable, &c.Power[0], &c.Start[0], &c.Felt[0], &c.Signals[0].Power, &c.D2[0], length, floor)
		return
	}
	for i, k := range c.Notable {
		var sums [4]float64
		at, a, s := int(k)+Slack, &c.Arrivals[i], &c.Signals[c.Felt[k]]
		for j := at - 1; c.start[j] > s.Start-length; j-- {
			sums[(j-at)&3] += c.power[j]
		}
		a.Power, a.Against, a.Start = c.power[at], floor+addFour(&sums), s.Start
		a.ID, a.InRange = s.ID, int32(OneIf(c.D2[c.Felt[k]] <= s.Limit))
	}
}

// Overlap changes Against, in the chosen Arrivals, to the floor and all that overlaps them. Each
// signal counts by slope times the time for which it overlaps, and at most in full.
func (c *Cloud) Overlap(chosen []int32, length int64, slope, floor float64) {
	if vector && len(chosen) > 0 {
		overlapAVX2(&c.Arrivals[0].Power, chosen, &c.Notable[0], &c.Power[0], &c.Start[0], length, slope, floor)
		return
	}
	weigh := func(power float64, time int64) float64 {
		if share := float64(float64(time) * slope); share < 1 {
			return float64(power * share)
		}
		return power
	}
	for _, i := range chosen {
		var sums [4]float64
		at := int(c.Notable[i]) + Slack
		for j, edge := at-1, c.start[at]-length; c.start[j] > edge; j-- {
			sums[(j-at)&3] += weigh(c.power[j], c.start[j]-edge)
		}
		for j, edge := at+1, c.start[at]+length; c.start[j] < edge; j++ {
			sums[(j-at-1)&3] += weigh(c.power[j], edge-c.start[j])
		}
		c.Arrivals[i].Against = floor + addFour(&sums)
	}
}

func addFour(sums *[4]float64) float64 { return (sums[0] + sums[2]) + (sums[1] + sums[3]) }
