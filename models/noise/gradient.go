package noise

import (
	"math"

	"github.com/retick/retick/dmath"
	"github.com/retick/retick/rng"
)

// gradientNoise is Perlin's: each point of a lattice has a random slope and the value 0, and the
// space between blends them smoothly.
func gradientNoise(key rng.Key, at dmath.Vec3) float64 {
	corner := dmath.Vec3{X: math.Floor(at.X), Y: math.Floor(at.Y), Z: math.Floor(at.Z)}
	in := at.Sub(corner)
	x, y, z := int64(dmath.Int(corner.X)), int64(dmath.Int(corner.Y)), int64(dmath.Int(corner.Z))
	rise := func(dx, dy, dz int64) float64 {
		slope := &slopes[key.At(x+dx+(y+dy)<<21+(z+dz)<<42)%16]
		return slope.Dot(in.Sub(dmath.Vec3{X: float64(dx), Y: float64(dy), Z: float64(dz)}))
	}
	u, v, w := ease(in.X), ease(in.Y), ease(in.Z)
	near := blend(blend(rise(0, 0, 0), rise(1, 0, 0), u), blend(rise(0, 1, 0), rise(1, 1, 0), u), v)
	far := blend(blend(rise(0, 0, 1), rise(1, 0, 1), u), blend(rise(0, 1, 1), rise(1, 1, 1), u), v)
	return blend(near, far, w)
}

// slopes holds the twelve edges of a cube, and four again that favour no direction.
var slopes = [16]dmath.Vec3{
	{X: 1, Y: 1}, {X: -1, Y: 1}, {X: 1, Y: -1}, {X: -1, Y: -1},
	{X: 1, Z: 1}, {X: -1, Z: 1}, {X: 1, Z: -1}, {X: -1, Z: -1},
	{Y: 1, Z: 1}, {Y: -1, Z: 1}, {Y: 1, Z: -1}, {Y: -1, Z: -1},
	{X: 1, Y: 1}, {X: -1, Y: 1}, {Y: -1, Z: 1}, {Y: -1, Z: -1},
}

// ease is 6t⁵ - 15t⁴ + 10t³, which is flat at 0 and 1 to its second derivative.
func ease(t float64) float64 { return t * t * t * (dmath.Mul(t, dmath.Mul(t, 6)-15) + 10) }

func blend(a, b, t float64) float64 { return a + dmath.Mul(b-a, t) }
