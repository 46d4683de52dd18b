// Package space is the geometry of continuous worlds: boxes that may wrap, and a search for neighbours.
//
// The package touches no clock, file or network, and gives the same bits on every CPU.
package space

import (
	"math"

	"github.com/retick/retick/dmath"
)

// Box is a cube about the origin. The zero value is open space.
type Box struct {
	// Half is the distance from the origin to each face.
	Half float64
	// Periodic joins opposite faces.
	Periodic bool
}

// Offset returns the shortest way between two points in the box, through a face if it is periodic.
func (b Box) Offset(from, to dmath.Vec3) dmath.Vec3 {
	if !b.Periodic {
		return to.Sub(from)
	}
	return dmath.Vec3{X: nearest(to.X-from.X, b.Half), Y: nearest(to.Y-from.Y, b.Half), Z: nearest(to.Z-from.Z, b.Half)}
}

func nearest(d, half float64) float64 {
	if d > half {
		return d - (half + half)
	}
	if d < -half {
		return d + (half + half)
	}
	return d
}

// Wrap returns the image of p in [-Half, Half), exactly, if the box is periodic. Otherwise it returns p.
func (b Box) Wrap(p dmath.Vec3) dmath.Vec3 {
	if !b.Periodic {
		return p
	}
	return dmath.Vec3{X: wrap(p.X, b.Half), Y: wrap(p.Y, b.Half), Z: wrap(p.Z, b.Half)}
}

func wrap(x, half float64) float64 {
	side := half + half
	if math.Abs(x) > side {
		x = math.Mod(x, side)
	}
	if x >= half {
		return x - side
	}
	if x < -half {
		return x + side
	}
	return x
}

// Reflect folds a point back into the box off its faces, however far out it is, and turns its velocity likewise.
func (b Box) Reflect(position, velocity dmath.Vec3) (dmath.Vec3, dmath.Vec3) {
	position.X, velocity.X = bounce(position.X, velocity.X, b.Half)
	position.Y, velocity.Y = bounce(position.Y, velocity.Y, b.Half)
	position.Z, velocity.Z = bounce(position.Z, velocity.Z, b.Half)
	return position, velocity
}

func bounce(x, v, half float64) (float64, float64) {
	side := half + half
	switch x = wrap(x, side); {
	case x > half:
		return side - x, -v
	case x < -half:
		return -side - x, -v
	}
	return x, v
}
