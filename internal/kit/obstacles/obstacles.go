// Package obstacles is the solid shapes of a scene: what they hide, what they take from a signal, and
// how a moving sphere bounces off them.
//
// Every query follows a whole segment, so no wall is too thin and no agent too fast. A grid proposes
// the shapes to test, and never changes an answer.
//
// The package touches no clock, file or network.
package obstacles

import (
	"iter"
	"math"

	"github.com/retick/retick/dmath"
	"github.com/retick/retick/internal/kit/kernel"
)

// Boundary is what the faces of the world do to a path.
type Boundary uint8

// The boundaries. Signals and sight pass only a periodic face.
const (
	Open Boundary = iota
	Periodic
	Reflect
	Teleport
)

// World is the cube in which the shapes stand. Unless it is open, what sticks out of it does not count.
type World struct {
	Half     float64
	Boundary Boundary
}

// BytesPerShape is for memory estimates.
const BytesPerShape = 128 + 8*(cellsPerShape+entriesPerShape)

// Set is the obstacles of one world. Its queries may run at the same time.
type Set struct {
	world  World
	shapes []Shape
	grid   grid
	// These are made when fans are first expected.
	wide   grid
	solids []kernel.Solid
	// skin is the gap that a bounce leaves, far above the rounding of any coordinate of a shape.
	skin float64
	// extent is the largest x or y of any shape, either way.
	extent float64
}

// New returns the set of one or more shapes, and keeps the slice. Call [Set.Expect] before any query.
func New(shapes []Shape, world World) *Set {
	s := &Set{world: world, shapes: shapes}
	for i := range shapes {
		shape := &shapes[i]
		shape.LossDB = math.Round(shape.LossDB*0x1p20) * 0x1p-20 // Sums of these are exact, in any order.
		size := longest(shape.Center) + longest(level(shape.Half))
		if !math.IsInf(shape.Half.Z, 1) {
			size += shape.Half.Z
		}
		s.skin = max(s.skin, size*0x1p-40)
		s.extent = max(s.extent, math.Abs(shape.Center.X)+shape.Half.X, math.Abs(shape.Center.Y)+shape.Half.Y)
	}
	return s
}

// Shapes returns the shapes, to be read only.
func (s *Set) Shapes() []Shape { return s.shapes }

// Extent returns the half-width of the least square about the origin that holds every shape's plan.
func (s *Set) Extent() float64 { return s.extent }

// Outside counts the shapes that lie wholly outside the world.
func (s *Set) Outside() (n int) {
	half := dmath.Vec3{X: s.world.Half, Y: s.world.Half, Z: s.world.Half}
	for i := range s.shapes {
		if s.world.Boundary != Open && s.shapes[i].apart(&dmath.Vec3{}, &half) {
			n++
		}
	}
	return n
}

// Expect readies the set for spheres up to that radius. The usual length of a segment affects only speed.
func (s *Set) Expect(radius, length float64) {
	if pad := radius + dmath.Mul(4, s.skin); s.grid.reach < pad+pad {
		s.grid = newGrid(s.shapes, s.world, pad+pad, length/2, false)
	}
}

// Clearance returns a lower bound on the distance from p to any shape, which is negative inside one.
// Up to twice the expected radius, it is the radius of the largest agent that fits there.
func (s *Set) Clearance(p dmath.Vec3) float64 {
	least := s.grid.reach
	for _, id := range s.grid.near(p) {
		least = min(least, s.shapes[id].gap(p))
	}
	return least
}

// Holds reports whether a point is inside the solid. One on a surface is not, unless shapes enclose it together.
func (s *Set) Holds(p dmath.Vec3) bool {
	if gap := s.Clearance(p); gap != 0 {
		return gap < 0
	}
	for corner := range 8 {
		side := func(axis int) float64 { return math.Copysign(s.skin, float64(corner>>axis&1)-0.5) }
		if s.Clearance(p.Add(dmath.Vec3{X: side(0), Y: side(1), Z: side(2)})) > 0 {
			return false
		}
	}
	return true
}

// Blocks reports whether any shape lies on a segment.
func (s *Set) Blocks(from, offset dmath.Vec3) bool {
	return math.IsInf(s.cross(from, offset, true), 1)
}

// LossDB returns the sum of the losses of the shapes on a segment.
func (s *Set) LossDB(from, offset dmath.Vec3) float64 { return s.cross(from, offset, false) }

func (s *Set) cross(from, offset dmath.Vec3, opaque bool) (loss float64) {
	for from, leg := range s.world.legs(from, offset) {
		loss += s.crossWithin(from, leg, opaque)
	}
	return loss
}

// legs yields the start and the offset of each part of a segment between the periodic faces that it passes.
func (w World) legs(from, offset dmath.Vec3) iter.Seq2[dmath.Vec3, dmath.Vec3] {
	return func(yield func(from, leg dmath.Vec3) bool) {
		for legs := 0; w.Boundary == Periodic && legs < mostLegs && !w.holds(from.Add(offset)); legs++ {
			t, axis := w.face(from, offset)
			if axis < 0 {
				break
			}
			if !yield(from, offset.Scale(t)) {
				return
			}
			from, offset = w.across(from.Add(offset.Scale(t)), offset, axis), offset.Scale(1-t)
		}
		yield(from, offset)
	}
}

func (s *Set) crossWithin(from, offset dmath.Vec3, opaque bool) (loss float64) {
	var path path
	s.grid.cut(&path, from, offset, 0)
	for piece := range path.pieces {
		for _, id := range s.grid.along(&path, piece) {
			shape := &s.shapes[id]
			if shape.apart(&path.center, &path.half) {
				continue
			}
			switch in := shape.span(from, offset, 0); {
			case !in.touches():
			case opaque || math.IsInf(shape.LossDB, 1):
				return math.Inf(1)
			case path.pieceAt(in.enter) == piece: // Other pieces may list the shape too.
				loss += shape.LossDB
			}
		}
	}
	return loss
}

// Cast returns the distance from a point to the first shape along a unit direction, or reach if that is less.
func (s *Set) Cast(from, direction dmath.Vec3, reach float64) float64 {
	gone := 0.0
	for range mostLegs {
		offset := direction.Scale(reach - gone)
		t, axis := s.world.face(from, offset)
		leg, length := offset.Scale(t), dmath.Mul(t, reach-gone)
		if hit, ok := s.first(from, leg, 0); ok {
			return gone + dmath.Mul(hit.t, length)
		}
		if axis < 0 || s.world.Boundary != Periodic {
			break
		}
		from, gone = s.world.across(from.Add(leg), offset, axis), gone+length
		if s.Clearance(from) < 0 {
			return gone
		}
	}
	return reach
}

func absolute(v dmath.Vec3) dmath.Vec3 {
	return dmath.Vec3{X: math.Abs(v.X), Y: math.Abs(v.Y), Z: math.Abs(v.Z)}
}

func longest(v dmath.Vec3) float64 { return max(math.Abs(v.X), math.Abs(v.Y), math.Abs(v.Z)) }

func component(v *dmath.Vec3, axis int) *float64 { return [...]*float64{&v.X, &v.Y, &v.Z}[axis] }
