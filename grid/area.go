package grid

import "math"

// Area is the cells round a centre, the centre included. It ends at a wall and goes on across a
// wrapped edge, and it holds no cell twice, however large it is. A negative radius holds no cell.
type Area struct {
	center Pos
	radius int
	shape  shape
}

type shape uint8

const (
	square shape = iota
	diamond
	circle
)

// At returns the area of one cell.
func At(p Pos) Area { return Area{center: p} }

// Square returns the cells within radius on both axes: the Moore neighbourhood.
func Square(center Pos, radius int) Area { return Area{center, radius, square} }

// Diamond returns the cells within radius steps along the axes: the von Neumann neighbourhood.
func Diamond(center Pos, radius int) Area { return Area{center, radius, diamond} }

// Circle returns the cells within radius in a straight line.
func Circle(center Pos, radius int) Area { return Area{center, radius, circle} }

// maxRadius covers any universe, and its square does not overflow.
const maxRadius = 2 * MaxCells

// holds reports whether the area reaches the cell at that offset from its centre.
func (a Area) holds(d Pos) bool { return abs(d.Y) <= a.radius && abs(d.X) <= a.halfWidth(d.Y) }

// halfWidth returns how far the area reaches to each side, dy rows from its centre.
func (a Area) halfWidth(dy int) int {
	switch a.shape {
	case diamond:
		return a.radius - abs(dy)
	case circle:
		r := min(a.radius, maxRadius)
		return int(math.Sqrt(float64(max(r*r-dy*dy, 0))))
	default:
		return a.radius
	}
}

// A run is n cells side by side, of which the first has that number and that offset from the centre.
type run struct {
	first, n int
	offset   Pos
}

// bounds returns the least and greatest offsets of the cells within reach of a centre on both axes.
func (g *plane) bounds(center Pos, reach int) (lo, hi Pos) {
	lo, hi = Pos{-center.X, -center.Y}, Pos{g.width - 1 - center.X, g.height - 1 - center.Y}
	if g.wrap {
		lo, hi = Pos{-(g.width - 1) / 2, -(g.height - 1) / 2}, Pos{g.width / 2, g.height / 2}
	}
	return Pos{max(lo.X, -reach), max(lo.Y, -reach)}, Pos{min(hi.X, reach), min(hi.Y, reach)}
}

// scan visits an area's cells within reach of its centre on both axes, from the top left, until visit says no.
func (g *plane) scan(a Area, reach int, visit func(run) bool) {
	center := a.center
	if g.wrap {
		center = g.confine(center)
	}
	lo, hi := g.bounds(center, max(min(a.radius, reach), -1))
	for dy := lo.Y; dy <= hi.Y; dy++ {
		half := a.halfWidth(dy)
		dx, last := max(lo.X, -half), min(hi.X, half)
		row := modulo(center.Y+dy, g.height) * g.width
		for dx <= last { // Twice where the row crosses a wrapped edge.
			x := modulo(center.X+dx, g.width)
			n := min(last-dx+1, g.width-x)
			if !visit(run{row + x, n, Pos{dx, dy}}) {
				return
			}
			dx += n
		}
	}
}
