package space

import (
	"github.com/retick/retick/dmath"
	"github.com/retick/retick/internal/kit/kernel"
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
	found []uint64
	// The last agent to move is filed only at the next move, and until then is in every search.
	// So a search need not wait for the long sums that lead to its new position.
	last   int
	lastAt dmath.Vec2
}

func newBinMasks(box Box, radius float64, n int) *binMasks {
	m := &binMasks{strips: newStrips(box, radius, 12, 512), words: (n + 63) / 64, strip: make([][2]int32, n)}
	m.found = make([]uint64, m.words)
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
	last, x, y := m.last, m.of(m.lastAt.X), m.of(m.lastAt.Y)
	m.last = i
	m.lastAt = to
	strip := &m.strip[last]
	m.cross(m.below[0], last, int(strip[0]), x)
	m.cross(m.below[1], last, int(strip[1]), y)
	strip[0], strip[1] = int32(x), int32(y)
}

// cross flips an agent's bit for each line between two strips. Most moves cross one line or none,
// and which of the two cannot be predicted, so that takes no branch.
func (m *binMasks) cross(below []uint64, i, was, now int) {
	first, last := min(was, now)+1, max(was, now)
	below[first*m.words+i>>6] ^= uint64(kernel.OneIf(was != now)) << (i & 63)
	for line := first + 1; line <= last; line++ {
		below[line*m.words+i>>6] ^= 1 << (i & 63)
	}
}

// around returns a set with at least the agents near agent i, who is at p, and without that agent.
func (m *binMasks) around(i int, p dmath.Vec2) []uint64 {
	firstX, endX := m.span(p.X)
	firstY, endY := m.span(p.Y)
	// A span that goes round is the complement of the one between the same lines.
	flipX, flipY := -uint64(kernel.OneIf(firstX >= endX)), -uint64(kernel.OneIf(firstY >= endY))
	found, n := m.found, len(m.found)
	left, right := m.below[0][firstX*n:][:n], m.below[0][endX*n:][:n]
	bottom, top := m.below[1][firstY*n:][:n], m.below[1][endY*n:][:n]
	for w := range found {
		found[w] = (left[w] ^ right[w] ^ flipX) & (bottom[w] ^ top[w] ^ flipY)
	}
	found[n-1] &= ^uint64(0) >> (-len(m.strip) & 63)
	found[m.last>>6] |= 1 << (m.last & 63)
	found[i>>6] &^= 1 << (i & 63)
	return found
}
