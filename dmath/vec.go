// Package dmath is floating-point arithmetic that gives the same bits on every CPU.
//
// Two things in ordinary Go do not. The compiler may fuse a*b + c into one rounding, and the
// functions of package math, apart from exact ones such as Sqrt, Floor and Abs, differ between
// CPUs. The vector types here round every product, and the functions use only IEEE operations.
//
// The package touches no clock, file or network, and keeps no state.
package dmath

import "math"

// Vec3 is a point or a direction in space.
type Vec3 struct{ X, Y, Z float64 }

// Add returns v + w.
func (v Vec3) Add(w Vec3) Vec3 { return Vec3{v.X + w.X, v.Y + w.Y, v.Z + w.Z} }

// Sub returns v - w.
func (v Vec3) Sub(w Vec3) Vec3 { return Vec3{v.X - w.X, v.Y - w.Y, v.Z - w.Z} }

// Scale returns v * s.
func (v Vec3) Scale(s float64) Vec3 {
	return Vec3{float64(v.X * s), float64(v.Y * s), float64(v.Z * s)}
}

// Div returns v / s.
func (v Vec3) Div(s float64) Vec3 {
	// Division by a constant power of two compiles to a product, which could fuse.
	return Vec3{float64(v.X / s), float64(v.Y / s), float64(v.Z / s)}
}

// Dot returns the scalar product, summed in the order X, Y, Z.
func (v Vec3) Dot(w Vec3) float64 { return float64(v.X*w.X) + float64(v.Y*w.Y) + float64(v.Z*w.Z) }

// Cross returns the vector product.
func (v Vec3) Cross(w Vec3) Vec3 {
	return Vec3{
		float64(v.Y*w.Z) - float64(v.Z*w.Y),
		float64(v.Z*w.X) - float64(v.X*w.Z),
		float64(v.X*w.Y) - float64(v.Y*w.X),
	}
}

// Len returns the length of v.
func (v Vec3) Len() float64 { return math.Sqrt(v.Dot(v)) }

// Unit returns v scaled to length 1. The zero vector stays zero.
func (v Vec3) Unit() Vec3 {
	if l := v.Len(); l > 0 {
		return v.Div(l)
	}
	return Vec3{}
}

// Vec2 is a point or a direction in the plane.
type Vec2 struct{ X, Y float64 }

// Add returns v + w.
func (v Vec2) Add(w Vec2) Vec2 { return Vec2{v.X + w.X, v.Y + w.Y} }

// Sub returns v - w.
func (v Vec2) Sub(w Vec2) Vec2 { return Vec2{v.X - w.X, v.Y - w.Y} }

// Scale returns v * s.
func (v Vec2) Scale(s float64) Vec2 { return Vec2{float64(v.X * s), float64(v.Y * s)} }

// Div returns v / s.
func (v Vec2) Div(s float64) Vec2 { return Vec2{float64(v.X / s), float64(v.Y / s)} }

// Dot returns the scalar product.
func (v Vec2) Dot(w Vec2) float64 { return float64(v.X*w.X) + float64(v.Y*w.Y) }

// Len returns the length of v.
func (v Vec2) Len() float64 { return math.Sqrt(v.Dot(v)) }

// Unit returns v scaled to length 1. The zero vector stays zero.
func (v Vec2) Unit() Vec2 {
	if l := v.Len(); l > 0 {
		return v.Div(l)
	}
	return Vec2{}
}

// Vec3 returns v in the plane z = 0.
func (v Vec2) Vec3() Vec3 { return Vec3{v.X, v.Y, 0} }

// Mul returns a * b, rounded, so that adding to the result cannot fuse with it.
func Mul(a, b float64) float64 { return float64(a * b) }
