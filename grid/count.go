package grid

// Count returns how many entities Entities would yield.
func (v *View[P, C, E, G]) Count(kind Kind, a Area) int {
	w, g, n := v.w, v.w.group(kind), 0
	if w.isSparse(g, a.radius) {
		v.search(g, a, a.radius, func(*Entity[E], int) { n++ })
		return n
	}
	n = w.sum(w.indexed(g).counts, a)
	if e := v.self; e != nil && !e.gone && (kind == e.kind || kind == Any) &&
		(e.Pos() == a.center && a.radius >= 0 || a.holds(w.offset(a.center, e.Pos()))) {
		n--
	}
	return n
}

// sum adds up the counts of an area's cells.
func (g *plane) sum(counts []int32, a Area) int {
	lo, hi := a.center.Sub(Pos{a.radius, a.radius}), a.center.Add(Pos{a.radius + 1, a.radius + 1})
	if a.shape != square || a.radius > maxRadius || g.wrap && (lo.X < 0 || lo.Y < 0 || hi.X > g.width || hi.Y > g.height) {
		return g.sumRuns(counts, a)
	}
	lo, hi = Pos{max(lo.X, 0), max(lo.Y, 0)}, Pos{min(hi.X, g.width), min(hi.Y, g.height)}
	// Three columns at a time, since a neighbourhood's rows are too short to pay for a loop of their own.
	var n int32
	x, width, end := lo.X, g.width, hi.Y*g.width
	for ; x+3 <= hi.X; x += 3 {
		for i := lo.Y*width + x; i < end; i += width {
			n += counts[i+2] + counts[i+1] + counts[i]
		}
	}
	both := int32(oneIf(x+2 == hi.X))
	for i := lo.Y*width + x; i < end && x < hi.X; i += width {
		n += both*counts[i+1] + counts[i] // The index has a cell to spare.
	}
	return int(n)
}

func (g *plane) sumRuns(counts []int32, a Area) int {
	var n int32
	g.scan(a, a.radius, func(r run) bool {
		for _, count := range counts[r.first:][:r.n] {
			n += count
		}
		return true
	})
	return int(n)
}
