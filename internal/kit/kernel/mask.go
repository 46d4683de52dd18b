package kernel

import (
	"iter"
	"math/bits"
)

// BatchSize keeps a batch, and what is made from it, in the first-level cache.
const BatchSize = 512

// Mask has a bit for each element of a batch.
//
// Kernels clear bits and leave the elements where they are. Packing them as it went would make each
// store's address wait for the arithmetic, and on CPUs that do not let loads pass such a store,
// which is usual in a cloud, nothing would overlap.
type Mask [BatchSize / 64]uint64

// Count returns the number of bits set.
func (m *Mask) Count() int {
	n := 0
	for _, word := range m {
		n += bits.OnesCount64(word)
	}
	return n
}

// All yields the index of each bit that is set, ascending. Bits may be cleared meanwhile.
func (m *Mask) All() iter.Seq[int] {
	return func(yield func(int) bool) {
		for k, word := range m {
			for ; word != 0; word &= word - 1 {
				if !yield(64*k + bits.TrailingZeros64(word)) {
					return
				}
			}
		}
	}
}

// Has reports whether bit i is set.
func (m *Mask) Has(i int) bool { return m[i>>6]>>(i&63)&1 != 0 }

// ClearIf clears bit i if drop is true, without a branch.
func (m *Mask) ClearIf(i int, drop bool) { m[i>>6] &^= uint64(OneIf(drop)) << (i & 63) }

// Remove clears the bits that another mask has.
func (m *Mask) Remove(other *Mask) {
	for k := range m {
		m[k] &^= other[k]
	}
}
