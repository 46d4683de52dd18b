package grid

import "github.com/retick/retick/rng"

// Rand returns the draws of this entity or cell, in this phase of this step. They follow from the
// seed alone, whatever others draw. Further calls go on with the same stream.
func (v *View[P, C, E, G]) Rand() *rng.Stream {
	if v.drawn != v.subject {
		v.drawn, v.stream = v.subject, streamOf(v.key, v.subject)
	}
	return &v.stream
}

// streamOf stands outside generic code, where the compiler may not inline the calls and would allocate.
func streamOf(key rng.Key, subject int64) rng.Stream { return *key.At(subject).Stream() }

// RandomPos returns any cell, all being equally likely.
func (v *View[P, C, E, G]) RandomPos() Pos {
	r := v.Rand()
	return Pos{r.IntN(v.w.width), r.IntN(v.w.height)}
}

// RandomEmpty returns any cell on which no entity stands, if there is one.
func (v *View[P, C, E, G]) RandomEmpty() (Pos, bool) {
	w := v.w
	counts := w.indexed(&w.everyone).counts
	for range 64 + len(counts)/16 { // Beyond that, counting the empty cells is as quick.
		if p := v.RandomPos(); counts[w.number(p)] == 0 {
			return p, true
		}
	}
	pick, seen := 0, 0
	for cell, n := range counts {
		if n == 0 {
			if seen++; v.Rand().IntN(seen) == 0 {
				pick = cell
			}
		}
	}
	return w.pos(pick), seen > 0
}

// lot returns the number that ranks an entity or a cell among those equally near. It is no draw
// from the stream, so a search changes nothing, and no two things have the same.
func (v *View[P, C, E, G]) lot(thing int64) rng.Key { return v.key.At(^v.subject).At(thing) }
