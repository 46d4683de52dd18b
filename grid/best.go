package grid

import (
	"math"

	"github.com/retick/retick/rng"
)

// A contest finds the highest score. Equal ones are settled by lot, and -Inf and NaN never win.
type contest struct {
	score  float64
	lot    rng.Key
	winner int // a row or a cell's number, or -1
}

func newContest() contest { return contest{score: math.Inf(-1), winner: -1} }

func (c *contest) enter(who int, score float64, lot rng.Key) {
	if score > c.score || score == c.score && lot < c.lot {
		*c = contest{score, lot, who}
	}
}

// BestCell returns the cell of an area with the highest score, and of those equally good one at random.
// A score of -Inf or NaN rules a cell out.
func (v *View[P, C, E, G]) BestCell(a Area, score func(p Pos, c C) float64) (Pos, bool) {
	w, best := v.w, newContest()
	w.eachCell(a, func(p Pos, c *C) bool {
		if s := score(p, *c); s >= best.score {
			best.enter(w.number(p), s, v.lot(a.center, int64(w.number(p))))
		}
		return true
	})
	return w.pos(max(best.winner, 0)), best.winner >= 0
}

// BestEntity is as BestCell, for the entities of a kind in an area.
func (v *View[P, C, E, G]) BestEntity(kind Kind, a Area, score func(e Entity[E]) float64) (Entity[E], bool) {
	return copyOf(v.bestEntity(kind, a, score))
}

// BestEntity is as BestCell, for the entities of a kind in an area.
func (u *Universe[P, C, E, G]) BestEntity(kind Kind, a Area, score func(e Entity[E]) float64) (*Entity[E], bool) {
	e := u.bestEntity(kind, a, score)
	return e, e != nil
}

// bestEntity asks for the scores in the order of a search, since a score may draw random numbers.
func (v *View[P, C, E, G]) bestEntity(kind Kind, a Area, score func(e Entity[E]) float64) *Entity[E] {
	best := newContest()
	v.eachNear(kind, a, func(e *Entity[E]) bool {
		best.enter(int(e.row), score(*e), v.lot(a.center, e.id))
		return true
	})
	if best.winner < 0 {
		return nil
	}
	return v.w.row(int32(best.winner))
}

// RandomEmptyIn returns any cell of an area on which no entity stands, if there is one.
func (v *View[P, C, E, G]) RandomEmptyIn(a Area) (Pos, bool) {
	w, best := v.w, newContest()
	counts, lots := w.indexed(&w.everyone).counts, rng.Key(v.Rand().Uint64())
	w.scan(a, a.radius, func(r run) bool {
		for i, n := range counts[r.first:][:r.n] {
			if n == 0 {
				best.enter(r.first+i, 0, lots.At(int64(r.first+i)))
			}
		}
		return true
	})
	return w.pos(max(best.winner, 0)), best.winner >= 0
}
