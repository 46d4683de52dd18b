package grid

import (
	"slices"
	"sync/atomic"

	"github.com/retick/retick/internal/kit/kernel"
)

// index finds a group's entities by cell. It is built when a search first needs it and kept up
// until rows move, so a kind that nobody looks for moves for free.
//
// The order within a cell depends on that history, so no result may depend on it.
type index struct {
	fresh  atomic.Bool
	heads  []int32 // by cell: the first link, or 0; one further cell holds the removed
	counts []int32 // by cell
	links  []link  // by row, plus 1; link 0 takes the writes that would need a branch
}

type link struct{ prev, next, cell int32 }

// link adds a newborn, if the index is being kept up.
func (ix *index) link(row int32, cell int) {
	if !ix.fresh.Load() {
		return
	}
	if n := int(row) + 2; n > len(ix.links) {
		ix.links = append(ix.links, make([]link, n-len(ix.links))...)
	}
	ix.push(row, cell)
}

func (ix *index) push(row int32, cell int) {
	head := ix.heads[cell]
	ix.links[row+1] = link{next: head, cell: int32(cell)}
	ix.links[head].prev = row + 1
	ix.heads[cell] = row + 1
	ix.counts[cell]++
}

func (ix *index) unlink(row int32) {
	l := ix.links[row+1]
	ix.links[l.next].prev = l.prev
	ix.links[l.prev].next = l.next
	head := ix.heads[l.cell]
	if l.prev == 0 {
		head = l.next
	}
	ix.heads[l.cell] = head
	ix.counts[l.cell]--
}

func (ix *index) relink(row int32, cell int) {
	ix.unlink(row)
	ix.push(row, cell)
}

// empty makes the index hold nothing, at a cost in proportion to the rows that it held.
func (ix *index) empty(cells, rows int) {
	switch {
	case ix.heads == nil:
		ix.heads, ix.counts = make([]int32, cells+1), make([]int32, cells+1)
	case cells < 16*len(ix.links):
		clear(ix.heads)
		clear(ix.counts)
	default:
		for _, l := range ix.links {
			ix.heads[l.cell], ix.counts[l.cell] = 0, 0
		}
	}
	ix.links = slices.Grow(ix.links[:0], rows+1)[:rows+1]
}

// indexed returns a group's index, up to date. Parallel readers may all call it.
func (p *population[E]) indexed(g *group) *index {
	if !g.fresh.Load() {
		p.reindex(g)
	}
	return &g.index
}

func (p *population[E]) reindex(g *group) {
	p.indexing.Lock()
	defer p.indexing.Unlock()
	if g.fresh.Load() {
		return
	}
	cells := p.width * p.height
	g.empty(cells, p.total())
	heads, counts, links, width := g.heads[:cells+1], g.counts[:cells+1], g.links, p.width
	for _, row := range g.rows { // This is push, without loading each slice again.
		e := p.row(row)
		cell := int(e.y)*width + int(e.x)
		cell += (cells - cell) * kernel.OneIf(e.gone)
		head := heads[cell]
		links[row+1] = link{next: head, cell: int32(cell)}
		heads[cell] = row + 1
		counts[cell]++
		links[head].prev = row + 1
	}
	for k := range p.kinds {
		p.tracked[k] = p.tracked[k] || g == &p.kinds[k] || g == &p.everyone
	}
	g.fresh.Store(true)
}

func (p *population[E]) dropIndexes() {
	clear(p.tracked[:])
	p.everyone.fresh.Store(false)
	for k := range p.kinds {
		p.kinds[k].fresh.Store(false)
	}
}
