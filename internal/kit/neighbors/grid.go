package neighbors

import (
	"math"

	"github.com/retick/retick/dmath"
	"github.com/retick/retick/internal/kit/kernel"
	"github.com/retick/retick/space"
)

// Grid cuts space into cells, such that two points within a radius lie in the same cell or in
// adjacent ones. It is for searches that keep no lists. There are at most about two cells a point.
type Grid struct {
	torus
	layout
}

// Fit lays the grid over finite points, which lie in the box if it is periodic.
func (g *Grid) Fit(box space.Box, points []dmath.Vec3, radius float64) {
	g.fit(box, radius)
	span := noSpan
	span.cover(points, g.scale)
	g.reach = float64(g.least * floatRoom)
	g.layOut(span.extent(), len(points))
}

// Cells returns the number of cells.
func (g *Grid) Cells() int { return int(g.count[0] * g.count[1] * g.count[2]) }

// Cell returns the cell of a point.
func (g *Grid) Cell(p dmath.Vec3) int32 {
	row := g.along(2, kernel.Quantize(p.Z, g.scale))*int(g.count[1]) + g.along(1, kernel.Quantize(p.Y, g.scale))
	return int32(row*int(g.count[0]) + g.along(0, kernel.Quantize(p.X, g.scale)))
}

// Around returns a cell and those adjacent to it, each once, in the memory of dst.
func (g *Grid) Around(dst *[27]int32, cell int32) []int32 {
	dst[0] = cell
	n, rest, stride := 1, uint32(cell), int32(1)
	for _, count := range g.count {
		if count == 1 {
			continue
		}
		at := int(rest % count)
		down, up := int32(around(at-1, int(count))-at)*stride, int32(around(at+1, int(count))-at)*stride
		for i, c := range dst[:n] {
			dst[n+i], dst[2*n+i] = c+down, c+up
		}
		n, rest, stride = 3*n, rest/count, stride*int32(count)
	}
	return dst[:n]
}

// A span is the least and the greatest quantized coordinate on each axis.
type span struct{ low, high [3]int32 }

var noSpan = span{[3]int32{math.MaxInt32, math.MaxInt32, math.MaxInt32}, [3]int32{math.MinInt32, math.MinInt32, math.MinInt32}}

func (s *span) cover(points []dmath.Vec3, scale float64) {
	x0, y0, z0, x1, y1, z1 := s.low[0], s.low[1], s.low[2], s.high[0], s.high[1], s.high[2]
	for i := range points {
		p := &points[i]
		x, y, z := kernel.Quantize(p.X, scale), kernel.Quantize(p.Y, scale), kernel.Quantize(p.Z, scale)
		x0, y0, z0, x1, y1, z1 = min(x0, x), min(y0, y), min(z0, z), max(x1, x), max(y1, y), max(z1, z)
	}
	s.low, s.high = [3]int32{x0, y0, z0}, [3]int32{x1, y1, z1}
}

func (s *span) merge(other span) {
	for axis := range s.low {
		s.low[axis], s.high[axis] = min(s.low[axis], other.low[axis]), max(s.high[axis], other.high[axis])
	}
}

func (s *span) extent() (extent [3]float64) {
	for axis := range extent {
		extent[axis] = float64(s.high[axis]) - float64(s.low[axis])
	}
	return extent
}

// A layout is the cells on each axis of the torus: one, or at least three that are as wide as the reach.
//
// Where that would make many more cells than points, the torus is folded: cells a whole grid apart
// share a place. So memory follows the points, and a cluster in a huge box still gets small cells.
type layout struct {
	count, folds [3]uint32
	reach        float64
}

func (c *layout) layOut(extent [3]float64, points int) {
	fit := int(0x1p32 / c.reach)
	want := [3]int{1, 1, 1}
	for axis, e := range extent {
		if fit >= 3 && e > c.reach+c.reach {
			want[axis] = min(fit, int(e/c.reach)+3, 1<<20)
		}
	}
	for want[0]*want[1]*want[2] > 2*points+27 {
		widest := 2 // Ties spare x, since long rows need fewer copies.
		for _, axis := range [...]int{1, 0} {
			if want[axis] > want[widest] {
				widest = axis
			}
		}
		want[widest] -= 1 + want[widest]/8
	}
	for axis, count := range want {
		folds := 1
		if count > 1 { // With fewer than three cells, a cell's two neighbours would be one.
			folds = min((fit+count-1)/count, fit/3)
			count = fit / folds
		}
		c.count[axis], c.folds[axis] = uint32(count), uint32(folds)
	}
}

func (c *layout) along(axis int, v int32) int {
	return int(uint64(uint32(v)*c.folds[axis]) * uint64(c.count[axis]) >> 32)
}
