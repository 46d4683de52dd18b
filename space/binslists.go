package space

import (
	"math"
	"slices"

	"github.com/retick/retick/dmath"
	"github.com/retick/retick/internal/kit/kernel"
)

// binLists keeps a ring of agents for each cell, so a search costs the same in a world of any size.
type binLists struct {
	strips
	// The first agents links are the agents', and each of the rest heads a cell's ring.
	agents int
	links  []binLink
	found  []int
}

type binLink struct{ next, previous int32 }

func newBinLists(box Box, radius float64, n int) *binLists {
	l := &binLists{strips: newStrips(box, radius, 2, int(math.Sqrt(float64(n)))), agents: n, found: make([]int, 0, n)}
	l.links = make([]binLink, n+l.count*l.count)
	for i := range l.links {
		l.links[i] = binLink{int32(i), int32(i)}
	}
	return l
}

func (l *binLists) head(x, y int) int32 { return int32(l.agents + y*l.count + x) }

func (l *binLists) move(i int, to dmath.Vec2) {
	links, head := l.links, l.head(l.of(to.X), l.of(to.Y))
	old := links[i]
	links[old.previous].next, links[old.next].previous = old.next, old.previous
	first := links[head].next
	links[i] = binLink{first, head}
	links[first].previous, links[head].next = int32(i), int32(i)
}

// around returns, in ascending order, at least the agents that are near p.
func (l *binLists) around(p dmath.Vec2) []int {
	firstX, endX := l.span(p.X)
	firstY, endY := l.span(p.Y)
	endX, endY = endX+l.count*kernel.OneIf(firstX >= endX), endY+l.count*kernel.OneIf(firstY >= endY)
	found := l.found
	for y := firstY; y < endY; y++ {
		for x := firstX; x < endX; x++ {
			head := l.head(x-l.count*kernel.OneIf(x >= l.count), y-l.count*kernel.OneIf(y >= l.count))
			for i := l.links[head].next; i != head; i = l.links[i].next {
				found = append(found, int(i))
			}
		}
	}
	slices.Sort(found)
	return found
}
