package render

import (
	"cmp"
	"math"
	"slices"

	"github.com/retick/retick/dmath"
	"github.com/retick/retick/sim"
)

// The plans of shapes, anticlockwise, for a size of 1. A circle is a polygon.
var (
	square = []dmath.Vec2{{X: -0.5, Y: -0.5}, {X: 0.5, Y: -0.5}, {X: 0.5, Y: 0.5}, {X: -0.5, Y: 0.5}}
	circle = func() []dmath.Vec2 {
		corners := make([]dmath.Vec2, 64)
		for i := range corners {
			sin, cos := dmath.SinCos(float64(i) * (2 * math.Pi / 64))
			corners[i] = dmath.Vec2{X: cos, Y: sin}.Scale(0.5)
		}
		return corners
	}()
)

// drawShapes draws a flat world's shapes in their order, and a 3D world's from far to near.
func (r *Renderer) drawShapes(shapes []sim.Shape) {
	r.order = resize(r.order, len(shapes))
	for i := range r.order {
		r.order[i] = int32(i)
	}
	if r.view.solid {
		slices.SortStableFunc(r.order, func(a, b int32) int {
			return cmp.Compare(camera.near.Dot(shapes[a].Pos), camera.near.Dot(shapes[b].Pos))
		})
	}
	for _, i := range r.order {
		r.drawShape(shapes[i])
	}
}

func (r *Renderer) drawShape(s sim.Shape) {
	v, plan := &r.view, square
	if s.Kind != sim.BoxShape {
		plan, s.Size.Y = circle, s.Size.X
	}
	if !(s.Size.X >= 0 && s.Size.Y >= 0) {
		return
	}
	bottom, top := v.min.Z, v.max.Z
	if v.solid && s.Size.Z > 0 && s.Kind != sim.SphereShape {
		half := dmath.Mul(s.Size.Z, 0.5)
		bottom, top = max(bottom, s.Pos.Z-half), min(top, s.Pos.Z+half)
	}
	if !(bottom <= top) {
		return
	}
	ball := v.solid && s.Kind == sim.SphereShape
	r.corners = r.corners[:0]
	for _, p := range plan {
		p = dmath.Vec2{X: dmath.Mul(p.X, s.Size.X), Y: dmath.Mul(p.Y, s.Size.Y)}
		corner := v.project(dmath.Vec3{X: s.Pos.X + p.X, Y: s.Pos.Y + p.Y, Z: top})
		if ball {
			corner = v.project(s.Pos).Add(p.Scale(v.scale))
		}
		if !(corner.Len() < 1e100) {
			return
		}
		r.corners = append(r.corners, corner)
	}
	edge := s.Color.Mix(r.ink(), 0.25)
	edge.A = uint8(min(4*int(s.Color.A), 255))
	if v.solid && !ball {
		r.drawSides(plan, v.turn(dmath.Vec3{Z: bottom - top}), s.Color, edge)
	}
	r.canvas.polygon(r.corners, s.Color)
	for i, corner := range r.corners {
		r.canvas.line(corner, r.corners[(i+1)%len(plan)], edge)
	}
}

// drawSides draws the walls that face the camera, down from the corners of a roof.
func (r *Renderer) drawSides(plan []dmath.Vec2, down dmath.Vec2, color, edge sim.Color) {
	n := len(plan)
	outwards := func(i int) dmath.Vec3 { return plan[i%n].Add(plan[(i+1)%n]).Unit().Vec3() }
	faces := func(i int) bool { return outwards(i).Dot(camera.near) > 0 }
	for i, a := range r.corners {
		if !faces(i) {
			continue
		}
		b := r.corners[(i+1)%n]
		shaded := color.Mix(black, 0.35+dmath.Mul(0.15, outwards(i).Dot(camera.right)))
		shaded.A = color.A
		r.canvas.polygon([]dmath.Vec2{a, b, b.Add(down), a.Add(down)}, shaded)
		r.canvas.line(a.Add(down), b.Add(down), edge)
		if n == len(square) || !faces(i+n-1) {
			r.canvas.line(a, a.Add(down), edge)
		}
		if !faces(i + 1) {
			r.canvas.line(b, b.Add(down), edge)
		}
	}
}
