package kernel

import (
	"slices"

	"github.com/retick/retick/dmath"
)

// Cloud is points by axis, which many places measure in turn.
type Cloud struct {
	X, Y, Z []float64
	// After Measure, D2 has each point's squared distance, and Within a bit for each.
	D2     []float64
	Within []uint64
}

// Resize makes room for n points, which the caller then sets.
func (c *Cloud) Resize(n int) {
	for _, column := range [...]*[]float64{&c.X, &c.Y, &c.Z, &c.D2} {
		*column = slices.Grow((*column)[:0], n+Slack)[:n]
	}
	c.Within = slices.Grow(c.Within[:0], (n+63)/64)[:(n+63)/64]
}

// At returns point i.
func (c *Cloud) At(i int) dmath.Vec3 { return dmath.Vec3{X: c.X[i], Y: c.Y[i], Z: c.Z[i]} }

// Measure marks the points whose squared distance is at most limit. Space wraps at side, which may be infinite.
func (c *Cloud) Measure(from dmath.Vec3, side, limit float64) {
	n := len(c.X)
	if vector && n > 0 {
		measureAVX2(&c.D2[0], &c.Within[0], c.X, &c.Y[0], &c.Z[0], &from.X, side, limit)
		c.Within[(n-1)/64] &= ^uint64(0) >> (-n & 63)
		return
	}
	xs, ys, zs, d2s := c.X, c.Y[:n], c.Z[:n], c.D2[:n]
	for k := range c.Within {
		var word uint64
		for i := 64 * k; i < min(64*(k+1), n); i++ {
			d2 := dist2(xs[i]-from.X, ys[i]-from.Y, zs[i]-from.Z, side)
			d2s[i] = d2
			word |= uint64(OneIf(d2 <= limit)) << (i & 63)
		}
		c.Within[k] = word
	}
}
