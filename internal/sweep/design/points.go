package design

import (
	"math/bits"

	"github.com/retick/retick/rng"
)

// MaxSobolKeys is how many ranges a Sobol design may have.
const MaxSobolKeys = 32

// Column gives one key's place in each row of a design, between 0 and 1 and never at either.
type Column func(row int64) float64

// centre returns the middle of one of 2³² equal stretches.
func centre(stretch uint32) float64 { return (float64(stretch) + 0.5) / (1 << 32) }

// Latin returns a key's column of a Latin hypercube: each of that many equal stretches holds one row.
func Latin(seed int64, key string, rows int64) Column {
	root := rng.NewKey(seed).For("latin hypercube").For(key)
	order := make([]int32, rows)
	for i := range order {
		order[i] = int32(i)
	}
	rng.Shuffle(root.For("order").Stream(), order)
	return func(row int64) float64 {
		return (float64(order[row]) + float64(centre(uint32(root.At(row).Stream().Uint64()>>32)))) / float64(rows)
	}
}

// BlockRows returns how many rows Saltelli's scheme has for each sample.
func BlockRows(keys int) int64 { return int64(keys) + 2 }

// Saltelli returns a key's column in Saltelli's scheme. Each sample is two independent points, A and B,
// and its rows are A, then A with each key in turn taken from B, and then B. That is SALib's order.
func Saltelli(seed int64, key, keys int) Column {
	root := rng.NewKey(seed).For("sobol")
	a, b := newDimension(key), newDimension(keys+key)
	return func(row int64) float64 {
		sample, place := uint32(row/BlockRows(keys)), int(row%BlockRows(keys))
		if place == key+1 || place == keys+1 {
			return centre(scramble(root.At(int64(keys+key)), b.at(sample)))
		}
		return centre(scramble(root.At(int64(key)), a.at(sample)))
	}
}

// dimension holds the direction numbers of one coordinate of Sobol's sequence, as binary fractions.
type dimension [32]uint32

func newDimension(number int) (d dimension) {
	for i := range d {
		d[i] = 1 << (31 - i)
	}
	if number == 0 {
		return d
	}
	polynomial, first := joeKuo[number-1][0], joeKuo[number-1][1:]
	degree := len(first)
	for i := range d {
		if i < degree {
			d[i] *= first[i]
			continue
		}
		d[i] = d[i-degree] >> degree
		for back := 1; back <= degree; back++ {
			d[i] ^= d[i-back] * (polynomial >> (degree - back) & 1)
		}
	}
	return d
}

func (d *dimension) at(index uint32) (x uint32) {
	for ; index != 0; index &= index - 1 {
		x ^= d[bits.TrailingZeros32(index)]
	}
	return x
}

// scramble is Owen's: a draw that depends on the bits before it flips each bit. The points stay as
// evenly spread, and each becomes uniform, so that the estimates have no bias.
func scramble(key rng.Key, x uint32) uint32 {
	scrambled := x
	for bit := range 32 {
		before := (1<<32 | int64(x)) >> (32 - bit)
		scrambled ^= uint32(key.At(before).Stream().Uint64()>>63) << (31 - bit)
	}
	return scrambled
}
