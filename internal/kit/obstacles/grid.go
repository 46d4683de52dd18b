package obstacles

import (
	"math"

	"github.com/retick/retick/dmath"
)

// These bound a grid's memory, beyond a small constant.
const (
	cellsPerShape   = 16
	entriesPerShape = 96
)

// A grid lists in each cell the shapes whose bounds come within reach of it on every axis. So a short
// segment needs only the cell of its midpoint, and a long one is cut into such pieces. Points outside
// the grid belong to the nearest cell.
type grid struct {
	bounds   Shape // of all that counts of the shapes
	origin   dmath.Vec3
	perMetre float64
	count    [3]int
	reach    float64
	round    bool
	start    []int32 // of each cell's part of ids
	ids      []int32
	all      []int32
}

// newGrid makes a grid whose reach is at least least, and near wanted if that suits the shapes' spacing.
// A round one lists only the shapes within reach as the crow flies.
func newGrid(shapes []Shape, world World, least, wanted float64, round bool) grid {
	g := grid{round: round, all: make([]int32, len(shapes))}
	for i := range g.all {
		g.all[i] = int32(i)
	}
	extent := g.enclose(shapes, world)
	mostCells, mostEntries := float64(cellsPerShape*len(shapes)), entriesPerShape*len(shapes)+4096
	for width := max(longest(extent)/mostCells, least/3); ; width *= 1.25 {
		g.perMetre, g.reach = 1/width, max(least, min(max(wanted*1.2, width/2), width*1.25))
		cells := 1.0
		for axis := range g.count {
			g.count[axis] = int(*component(&extent, axis)/width) + 1
			cells *= float64(g.count[axis])
		}
		if cells <= mostCells && g.entries(shapes) <= mostEntries {
			break
		}
	}

	g.start = make([]int32, g.count[0]*g.count[1]*g.count[2]+2)
	for i := range shapes {
		g.eachCell(&shapes[i], func(cell int) { g.start[cell+2]++ })
	}
	for cell := 2; cell < len(g.start); cell++ {
		g.start[cell] += g.start[cell-1]
	}
	g.ids = make([]int32, g.start[len(g.start)-1])
	for i := range shapes {
		g.eachCell(&shapes[i], func(cell int) {
			g.ids[g.start[cell+1]] = int32(i)
			g.start[cell+1]++
		})
	}
	return g
}

// enclose sets the bounds and the origin, and returns the extent that the cells must cover.
func (g *grid) enclose(shapes []Shape, world World) (extent dmath.Vec3) {
	limit := world.Half
	if world.Boundary == Open {
		limit = math.Inf(1)
	}
	for axis := range 3 {
		low, high, endless := math.Inf(1), math.Inf(-1), false
		for i := range shapes {
			center, half := *component(&shapes[i].Center, axis), *component(&shapes[i].Half, axis)
			if math.IsInf(half, 1) {
				endless = true
			} else {
				low, high = min(low, max(center-half, -limit)), max(high, min(center+half, limit))
			}
		}
		if low > high {
			low, high = 0, 0
		}
		*component(&g.origin, axis), *component(&extent, axis) = low, high-low
		*component(&g.bounds.Center, axis), *component(&g.bounds.Half, axis) = (low+high)/2, (high-low)/2
		if endless {
			*component(&g.bounds.Half, axis) = math.Inf(1)
		}
	}
	return extent
}

func (g *grid) place(p dmath.Vec3) (x, y, z int) {
	p = p.Sub(g.origin).Scale(g.perMetre)
	return clamp(p.X, g.count[0]), clamp(p.Y, g.count[1]), clamp(p.Z, g.count[2])
}

// clamp returns the whole part of v, within 0 to n-1.
func clamp(v float64, n int) int {
	switch {
	case v >= float64(n):
		return n - 1
	case v > 0:
		return int(v)
	}
	return 0
}

func (g *grid) block(s *Shape) (low, high [3]int) {
	half := s.Half.Add(dmath.Vec3{X: g.reach, Y: g.reach, Z: g.reach})
	low[0], low[1], low[2] = g.place(s.Center.Sub(half))
	high[0], high[1], high[2] = g.place(s.Center.Add(half))
	return low, high
}

func (g *grid) entries(shapes []Shape) (n int) {
	for i := range shapes {
		low, high := g.block(&shapes[i])
		n += (high[0] - low[0] + 1) * (high[1] - low[1] + 1) * (high[2] - low[2] + 1)
	}
	return n
}

func (g *grid) eachCell(s *Shape, visit func(cell int)) {
	low, high := g.block(s)
	for z := low[2]; z <= high[2]; z++ {
		for y := low[1]; y <= high[1]; y++ {
			for x := low[0]; x <= high[0]; x++ {
				center := dmath.Vec3{X: float64(x) + 0.5, Y: float64(y) + 0.5, Z: float64(z) + 0.5}.Div(g.perMetre).Add(g.origin)
				if !g.round || s.within(&center, g.reach, 0.501/g.perMetre) {
					visit((z*g.count[1]+y)*g.count[0] + x)
				}
			}
		}
	}
}

// near returns at least the shapes within reach of p.
func (g *grid) near(p dmath.Vec3) []int32 {
	x, y, z := g.place(p)
	cell := (z*g.count[1]+y)*g.count[0] + x
	return g.ids[g.start[cell]:g.start[cell+1]]
}

// A path is a segment, cut into equal pieces from t = start on.
type path struct {
	center, half dmath.Vec3 // of its bounds
	offset       dmath.Vec3
	start, step  float64
	pieces       int
	everywhere   bool // it has so many pieces that testing every shape is quicker
}

// cut readies a path for a sphere of radius pad that moves along a segment.
func (g *grid) cut(p *path, from, offset dmath.Vec3, pad float64) {
	half := offset.Scale(0.5)
	p.center, p.offset = from.Add(half), offset
	p.half = dmath.Vec3{X: math.Abs(half.X) + pad, Y: math.Abs(half.Y) + pad, Z: math.Abs(half.Z) + pad}
	p.start, p.step, p.pieces = 0, 1, 1
	room := dmath.Mul(g.reach, 0.999)
	if p.half.X <= room && p.half.Y <= room && p.half.Z <= room {
		return
	}
	within := g.bounds.span(from, offset, g.reach).and(span{0, 1})
	if !(within.enter <= within.exit) {
		p.pieces = 0
		return
	}
	if g.count[2] == 1 {
		half.Z = 0
	}
	pieces := math.Floor((within.exit-within.enter)*longest(half)/(room-pad)) + 1
	if p.everywhere = !(pieces <= float64(len(g.all))); !p.everywhere {
		p.start, p.step, p.pieces = within.enter, (within.exit-within.enter)/pieces, int(pieces)
	}
}

// along returns at least the shapes that one piece of a path can touch.
func (g *grid) along(p *path, piece int) []int32 {
	switch {
	case p.everywhere:
		return g.all
	case p.step == 1:
		return g.near(p.center)
	}
	return g.near(p.center.Add(p.offset.Scale(p.start + dmath.Mul(float64(piece)+0.5, p.step) - 0.5)))
}

func (p *path) pieceAt(t float64) int { return clamp((t-p.start)/p.step, p.pieces) }
