package render

import "github.com/retick/retick/dmath"

// A corner of a 3D world's box has bit 0, 1 or 2 set where it takes the greater x, y or z.
const nearestCorner = 0b101

func (v *View) corner(bits int) dmath.Vec2 {
	ends := [2]dmath.Vec3{v.min, v.max}
	return v.project(dmath.Vec3{X: ends[bits&1].X, Y: ends[bits>>1&1].Y, Z: ends[bits>>2].Z})
}

// drawBox draws the three edges that meet nearest the camera, faintly, or else the other nine.
func (r *Renderer) drawBox(front bool) {
	color := r.ink()
	color.A = 56
	if front {
		color.A = 24
	}
	for from := range 8 {
		for axis := range 3 {
			if to := from | 1<<axis; to != from && front == (from == nearestCorner || to == nearestCorner) {
				r.canvas.line(r.view.corner(from), r.view.corner(to), color)
			}
		}
	}
}
