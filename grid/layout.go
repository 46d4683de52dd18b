package grid

import (
	"math"

	"github.com/retick/retick/dmath"
)

// LayOutRing moves the entities of a kind onto a circle, clockwise from its top in ID order.
func (u *Universe[P, C, E, G]) LayOutRing(kind Kind) {
	rows := u.w.livingRows(kind)
	way, by := dmath.Vec2{Y: -1}, direction(360/float64(len(rows)))
	for _, row := range rows {
		u.w.layOut(row, way)
		way = rotate(way, by)
	}
}

// LayOutSprings moves the entities of a kind so that linked ones lie near each other, and all fill the
// grid. It is the method of Fruchterman and Reingold, from a random start. About 100 rounds will do.
func (u *Universe[P, C, E, G]) LayOutSprings(kind Kind, rounds int) {
	w := u.w
	w.needLinks()
	rows := w.livingRows(kind)
	if len(rows) == 0 {
		return
	}
	springs := w.edgesAmong(rows)
	at, push := make([]dmath.Vec2, len(rows)), make([]dmath.Vec2, len(rows))
	side := math.Sqrt(float64(len(rows))) // Neighbours then lie about 1 apart.
	for i := range at {
		at[i] = dmath.Vec2{X: u.Rand().Range(-side, side), Y: u.Rand().Range(-side, side)}
	}
	for round := range rounds {
		const gravity = 3 // It holds in those that have no links.
		for i := range push {
			push[i] = at[i].Scale(-gravity)
		}
		u.repel(at, push)
		for _, s := range springs {
			d := at[s.to].Sub(at[s.from])
			pull := d.Scale(d.Len())
			push[s.from], push[s.to] = push[s.from].Add(pull), push[s.to].Sub(pull)
		}
		left := float64(rounds-round) / float64(rounds)
		stride := side / 4 * left * left
		for i := range at {
			at[i] = at[i].Add(push[i].Unit().Scale(min(push[i].Len(), stride)))
		}
	}
	lo, hi := at[0], at[0]
	for _, p := range at {
		lo, hi = dmath.Vec2{X: min(lo.X, p.X), Y: min(lo.Y, p.Y)}, dmath.Vec2{X: max(hi.X, p.X), Y: max(hi.Y, p.Y)}
	}
	middle, scale := lo.Add(hi).Scale(0.5), 2/max(hi.X-lo.X, hi.Y-lo.Y, 1)
	for i, row := range rows {
		w.layOut(row, at[i].Sub(middle).Scale(scale))
	}
}

// repel pushes all points apart. Among many, a sample of the pairs stands for the rest.
func (u *Universe[P, C, E, G]) repel(at, push []dmath.Vec2) {
	n := len(at)
	partners := min(n/2, max(250_000/n, 4))
	strength := float64(n/2) / float64(partners)
	for k := range partners {
		apart := k + 1
		if partners < n/2 {
			apart = 1 + u.Rand().IntN(n-1)
		}
		for i, j := 0, apart; i < n; i, j = i+1, j+1 {
			if j == n {
				j = 0
			}
			d := at[i].Sub(at[j])
			d = d.Scale(strength / (d.Dot(d) + 1e-4))
			push[i], push[j] = push[i].Add(d), push[j].Sub(d)
		}
	}
}

// edgesAmong returns the links between some rows, with their ends as indexes into those.
func (p *population[E]) edgesAmong(rows []int32) (edges []edge) {
	number := make([]int32, len(p.nodes)) // from 1
	for i, row := range rows {
		number[row] = int32(i + 1)
	}
	for i, row := range rows {
		for _, end := range p.nodes[row].out {
			if to := number[p.find(end.id).row]; to > 0 {
				edges = append(edges, edge{from: int32(i), to: to - 1})
			}
		}
	}
	return edges
}

// layOut moves a row to a point of the square from -1 to 1, which is fitted into the grid with a margin.
func (w *world[P, C, E, G]) layOut(row int32, to dmath.Vec2) {
	at := dmath.Vec2{X: float64(w.width), Y: float64(w.height)}.Scale(0.5).Add(to.Scale(0.47 * float64(min(w.width, w.height))))
	if w.continuous {
		w.glide(w.row(row), at)
	} else {
		w.move(w.row(row), cellUnder(at))
	}
}
