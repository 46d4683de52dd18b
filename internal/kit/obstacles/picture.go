package obstacles

import (
	"math"
	"slices"

	"github.com/retick/retick/dmath"
)

// Trace covers the dark pixels of a picture with tall boxes, and hands each to add. The picture's rows
// run from the top, which is +y, and its centre is the origin.
func Trace(width, height int, dark func(x, y int) bool, scale float64, add func(Shape)) {
	type run struct{ left, right, top int }
	var open, next []run
	for y := 0; y <= height; y++ {
		for x := 0; y < height && x < width; x++ {
			left := x
			for x < width && dark(x, y) {
				x++
			}
			if x > left {
				next = append(next, run{left, x, y})
			}
		}
		for _, r := range open {
			if i, found := slices.BinarySearchFunc(next, r.left, func(n run, left int) int { return n.left - left }); found && next[i].right == r.right {
				next[i].top = r.top
				continue
			}
			center := dmath.Vec3{X: float64(r.left + r.right - width), Y: float64(height - r.top - y)}
			half := dmath.Vec3{X: float64(r.right - r.left), Y: float64(y - r.top), Z: math.Inf(1)}
			add(Shape{Center: center.Scale(scale / 2), Half: half.Scale(scale / 2), LossDB: math.Inf(1)})
		}
		open, next = next, open[:0]
	}
}
