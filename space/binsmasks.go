package space

import (
	"math/bits"

	"github.com/retick/retick/dmath"
)

// A search of the masks reads a bit for every agent. Past this many, lists are faster.
const maxMaskAgents = 1 << 14

// binMasks keeps, for each line between strips, the set of agents below it. A few operations on four
// such sets give the agents in a tight square, already in order, and a short move flips one bit.
type binMasks struct {
	strips
	words int
	// below holds count+1 sets for each axis, and strip says where each agent is.
	below [2][]uint64
	strip [][2]int32
}

func newBinMasks(box Box, radius float64, n int) *binMasks {
	m := &binMasks{strips: newStrips(box, radius, 16, 512), words: (n + 63) / 64, strip: make([][2]int32, n)}
	for axis := range m.below {
		m.below[axis] = make([]uint64, (m.count+1)*m.words)
		everyone := m.set(axis, 1)
		for i := range n {
			everyone[i/64] |= 1 << (i % 64)
		}
		for line := 2; line <= m.count; line++ {
			copy(m.set(axis, line), everyone)
		}
	}
	return m
}

func (m *binMasks) set(axis, line int) []uint64 { return m.below[axis][line*m.words:][:m.words] }

func (m *binMasks) move(i int, to dmath.Vec2) {
	word, bit := i>>6, uint64(1)<<(i&63)
	for axis, now := range [2]int{m.of(to.X), m.of(to.Y)} {
		was := int(m.strip[i][axis])
		m.strip[i][axis] = int32(now)
		for line := min(was, now) + 1; line <= max(was, now); line++ {
			m.below[axis][line*m.words+word] ^= bit
		}
	}
}

func (m *binMasks) around(p dmath.Vec2, found []int32) []int32 {
	firstX, endX := m.span(p.X)
	firstY, endY := m.span(p.Y)
	// A span that goes round is the complement of the one between the same lines.
	flipX, flipY := -uint64(oneIf(firstX >= endX)), -uint64(oneIf(firstY >= endY))
	left, right, bottom, top := m.set(0, firstX), m.set(0, endX), m.set(1, firstY), m.set(1, endY)
	everyone, n := m.set(0, m.count), 0
	for w := range everyone {
		set := (left[w] ^ right[w] ^ flipX) & (bottom[w] ^ top[w] ^ flipY) & everyone[w]
		for ; set != 0; set &= set - 1 {
			found[n] = int32(w<<6 + bits.TrailingZeros64(set))
			n++
		}
	}
	return found[:n]
}
