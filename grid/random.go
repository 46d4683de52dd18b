package grid

import (
	"math/bits"

	"github.com/retick/retick/dmath"
	"github.com/retick/retick/internal/kit/kernel"
	"github.com/retick/retick/rng"
)

// Rand returns the draws of this entity or cell, in this phase of this step. They follow from the
// seed alone, whatever others draw. Further calls go on with the same stream.
func (v *View[P, C, E, G]) Rand() *rng.Stream {
	if b := &v.band; b.drawnX != b.x {
		b.drawnX, v.stream = b.x, streamOf(b.key, int64(b.x))
	}
	return &v.stream
}

// Rand is as [View.Rand].
func (t *Turn[P, C, E, G]) Rand() *rng.Stream { return &t.stream }

// Rand is as [View.Rand].
func (u *Universe[P, C, E, G]) Rand() *rng.Stream { return &u.stream }

// keyOf returns the key of the entity with that ID, or of the cell with that number. Every draw is
// hashed, so an odd stride is enough to part the streams, and one that is not used costs nothing.
func keyOf(phase rng.Key, subject int64) rng.Key { return phase + rng.Key(subject)*subjectStride }

const subjectStride = 0xf1357aea2e62a9c5

// streamOf stands outside generic code, where the compiler may not inline Stream and would allocate.
func streamOf(phase rng.Key, subject int64) rng.Stream { return *keyOf(phase, subject).Stream() }

// shuffle puts rows in a random order. Each draw serves twice, for a bias under 2⁻⁶⁴ times the rows squared.
func shuffle(rows []int32, key rng.Key) {
	r := key.Stream()
	for i := len(rows) - 1; i > 0; i -= 2 {
		j, rest := bits.Mul64(r.Uint64(), uint64(i+1))
		k, _ := bits.Mul64(rest, uint64(i))
		rows[i], rows[j] = rows[j], rows[i]
		rows[i-1], rows[k] = rows[k], rows[i-1]
	}
}

// RandomPos returns any cell, all being equally likely.
func (v *View[P, C, E, G]) RandomPos() Pos {
	r := v.Rand()
	return Pos{r.IntN(v.w.width), r.IntN(v.w.height)}
}

// RandomEmpty returns any cell on which no entity stands, if there is one.
func (v *View[P, C, E, G]) RandomEmpty() (Pos, bool) {
	w := v.w
	counts := w.indexed(&w.everyone).counts[:len(w.cells)]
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

// lot returns the number that ranks an entity or a cell among those equally near to a centre.
// It is no draw from the stream, so a search changes nothing, and no two things have the same.
func (v *View[P, C, E, G]) lot(center Pos, thing int64) rng.Key {
	seeker := int64(-1)
	if v.self != nil {
		seeker = v.self.id
	}
	return lotOf(v.key, seeker, center, thing)
}

func lotOf(key rng.Key, seeker int64, center Pos, thing int64) rng.Key {
	return (key.At(seeker) ^ rng.Key(center.X<<32^center.Y)*subjectStride).At(thing)
}

// inlined is never called. Generic code is compiled in the model's package, which can inline a
// function of a package that it does not import only if this package has inlined it too.
func inlined(r *rng.Stream, v dmath.Vec2) (int, int, float64, float64) {
	return kernel.OneIf(r.Chance(0.5)), r.IntN(2), r.Range(0, 1), v.Add(v).Sub(v).Scale(2).Div(2).Dot(v)
}

var _ = inlined
