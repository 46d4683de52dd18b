package grid

// Count returns how many entities Entities would yield.
func (v *View[P, C, E, G]) Count(kind Kind, a Area) int {
	w, g := v.w, v.w.group(kind)
	if !g.fresh.Load() {
		if w.isSparse(g, a.radius) {
			return v.countOneByOne(g, a)
		}
		w.reindex(g)
	}
	n, ok := w.sumSmallSquare(g.counts, a)
	switch {
	case ok:
	case w.isSparse(g, a.radius):
		return v.countOneByOne(g, a)
	default:
		n = w.sum(g.counts, a)
	}
	if e := v.self; e != nil && !e.gone && (kind == Any || kind == e.kind) &&
		(e.Pos().Sub(a.center).isZero() && a.radius >= 0 || a.holds(w.offset(a.center, e.Pos()))) {
		n--
	}
	return int(n)
}

func (v *View[P, C, E, G]) countOneByOne(g *group, a Area) (n int) {
	v.search(g, a, a.radius, func(*Entity[E], int) { n++ })
	return n
}

// sumSmallSquare is sum for the commonest neighbourhoods, whose rows are too short to pay for a
// loop. It declines any other area, and one that meets an edge.
func (g *plane) sumSmallSquare(counts []int32, a Area) (n int32, ok bool) {
	r, p, width := a.radius, a.center, g.width
	if a.shape != square || r < 1 || r > 2 || p.X < r || p.Y < r || p.X >= width-r || p.Y >= g.height-r {
		return 0, false
	}
	first := (p.Y-r)*width + p.X - r
	if r == 1 {
		row := func(i int) int32 { return counts[i+2] + counts[i+1] + counts[i] }
		return row(first) + row(first+width) + row(first+2*width), true
	}
	row := func(i int) int32 {
		c := counts[i : i+5 : i+5]
		return c[0] + c[1] + c[2] + c[3] + c[4]
	}
	return row(first) + row(first+width) + row(first+2*width) + row(first+3*width) + row(first+4*width), true
}

// sum adds up the counts of an area's cells.
func (g *plane) sum(counts []int32, a Area) (n int32) {
	g.scan(a, a.radius, func(r run) bool {
		for _, count := range counts[r.first:][:r.n] {
			n += count
		}
		return true
	})
	return n
}
