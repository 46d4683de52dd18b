package render

import (
	"github.com/retick/retick/dmath"
	"github.com/retick/retick/sim"
)

// Radii in pixels: below the first an arrowhead is a smudge, and the second keeps arithmetic in range.
const (
	minDartRadius = 1.8
	maxRadius     = 1 << 24
)

// leastRadius grows with the picture, from a terminal's to a screen's.
func (r *Renderer) leastRadius() float64 {
	return max(0.75, min(float64(max(r.canvas.width, r.canvas.height))/500, 1.5))
}

func (r *Renderer) drawPoints(points []sim.Point) {
	least := r.leastRadius()
	if !r.view.solid {
		for i := range points {
			r.drawPoint(&points[i], least, points[i].Color)
		}
		return
	}
	r.sortByDepth(points)
	for _, i := range r.order {
		haze := float64(255-r.depths[i]) / 400
		color := points[i].Color.Mix(r.background, haze)
		color.A = points[i].Color.A
		r.drawPoint(&points[i], least, color)
	}
}

func (r *Renderer) drawPoint(p *sim.Point, least float64, color sim.Color) {
	centre, radius := r.view.project(p.Pos), least
	if scaled := dmath.Mul(p.Radius, r.view.scale); scaled > least {
		radius = min(scaled, maxRadius)
	}
	if radius >= minDartRadius && p.Heading != (dmath.Vec3{}) {
		if ahead := r.view.turn(p.Heading).Unit(); ahead.Dot(ahead) > 0.5 {
			r.canvas.dart(centre, ahead, radius, color)
			return
		}
	}
	r.canvas.disc(centre, radius, color)
}

// sortByDepth orders the points from far to near, by a counting sort into 256 layers.
func (r *Renderer) sortByDepth(points []sim.Point) {
	r.order, r.depths = resize(r.order, len(points)), resize(r.depths, len(points))
	layers := camera.near.Scale(256 / abs(camera.near).Dot(r.view.max.Sub(r.view.min)))
	var starts [257]int32
	for i := range points {
		depth := max(0, min(dmath.Int(layers.Dot(points[i].Pos.Sub(r.view.centre))+128), 255))
		r.depths[i] = uint8(depth)
		starts[depth+1]++
	}
	for i := range 256 {
		starts[i+1] += starts[i]
	}
	for i, depth := range r.depths {
		r.order[starts[depth]] = int32(i)
		starts[depth]++
	}
}
