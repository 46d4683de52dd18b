package grid

// plane is the shape of a universe. Cells are numbered in rows from the top.
type plane struct {
	width, height int
	wrap          bool
}

func (g *plane) inside(p Pos) bool { return uint(p.X) < uint(g.width) && uint(p.Y) < uint(g.height) }

func (g *plane) number(p Pos) int { return p.Y*g.width + p.X }

func (g *plane) pos(cell int) Pos { return Pos{cell % g.width, cell / g.width} }

// confine brings any position inside: round the edges, or as far as the wall.
func (g *plane) confine(p Pos) Pos {
	if g.wrap {
		return Pos{modulo(p.X, g.width), modulo(p.Y, g.height)}
	}
	return Pos{min(max(p.X, 0), g.width-1), min(max(p.Y, 0), g.height-1)}
}

// offset returns the shortest way between two positions. Half way round a wrapped plane it is positive.
func (g *plane) offset(from, to Pos) Pos {
	d := to.Sub(from)
	if g.wrap {
		left, up := (g.width-1)/2, (g.height-1)/2
		d = Pos{modulo(d.X+left, g.width) - left, modulo(d.Y+up, g.height) - up}
	}
	return d
}

func modulo(n, size int) int {
	if uint(n) < uint(size) {
		return n
	}
	if n %= size; n < 0 {
		n += size
	}
	return n
}
