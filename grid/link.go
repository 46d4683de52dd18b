package grid

import (
	"fmt"
	"iter"
	"math"
	"slices"
)

// Linking says whether a model's entities may be linked, and how.
type Linking uint8

const (
	unlinked Linking = iota
	// Undirected links join two entities alike.
	Undirected
	// Directed links lead from one entity to another.
	Directed
)

// A node is the links of one row, in ID order. An undirected link is kept as one from the lower ID to the higher.
type node struct {
	id  int64 `sim:"agent_id,id"`
	out ends  `sim:",inline"`
	in  ends  `sim:"-"`
}

// An end is the far end of a link.
type end struct {
	id     int64 `sim:"target"`
	weight float64
}

type ends []end

// find returns where the end with that ID is, or belongs.
func (list ends) find(id int64) (at int, found bool) {
	hi := len(list)
	if hi == 0 || list[hi-1].id < id { // Most links are made in order.
		return hi, false
	}
	for at < hi {
		if middle := (at + hi) / 2; list[middle].id < id {
			at = middle + 1
		} else {
			hi = middle
		}
	}
	return at, list[at].id == id
}

func (list *ends) set(e end) (added bool) {
	at, found := list.find(e.id)
	if !found {
		if *list = append(*list, e); at < len(*list)-1 {
			copy((*list)[at+1:], (*list)[at:])
		}
	}
	(*list)[at] = e
	return !found
}

func (list *ends) drop(id int64) (found bool) {
	at, found := list.find(id)
	if found {
		*list = slices.Delete(*list, at, at+1)
	}
	return found
}

// Link links the entities with those IDs, or changes the weight of their link. It does nothing if they
// are the same, or if one is gone. Past [MaxLinks] or the memory limit, the step fails.
func (u *Universe[P, C, E, G]) Link(from, to int64, weight float64) {
	w := u.w
	if a, b := w.pair(from, to); a == nil {
		return
	} else if math.IsNaN(weight) {
		w.fail("the weight of the link from entity %d to %d is NaN", from, to)
	} else if w.roomForLinks(1) {
		w.join(a, b, weight)
	}
}

// Unlink removes a link, if it is there.
func (u *Universe[P, C, E, G]) Unlink(from, to int64) { u.w.part(u.w.pair(from, to)) }

// Link links the entity to another, unless that one is gone by then.
func (t *Turn[P, C, E, G]) Link(to int64, weight float64) { Do(t, linkTo[P, C, E, G]{to, weight}) }

// Unlink removes the entity's link to another, if it is there.
func (t *Turn[P, C, E, G]) Unlink(to int64) { Do(t, unlinkFrom[P, C, E, G]{to}) }

type linkTo[P, C, E, G any] struct {
	id     int64
	weight float64
}

func (a linkTo[P, C, E, G]) Apply(u *Universe[P, C, E, G], self *Entity[E]) {
	u.Link(self.id, a.id, a.weight)
}

type unlinkFrom[P, C, E, G any] struct{ id int64 }

func (a unlinkFrom[P, C, E, G]) Apply(u *Universe[P, C, E, G], self *Entity[E]) {
	u.Unlink(self.id, a.id)
}

// Weight returns the weight of a link, if it is there.
func (v *View[P, C, E, G]) Weight(from, to int64) (weight float64, linked bool) {
	if a, b := v.w.pair(from, to); a != nil {
		if at, found := a.out.find(b.id); found {
			return a.out[at].weight, true
		}
	}
	return 0, false
}

// LinkCount returns how many links there are.
func (v *View[P, C, E, G]) LinkCount() int { return v.w.linkCount }

// Degree returns how many entities Linked would yield.
func (v *View[P, C, E, G]) Degree(id int64) int {
	in, out := v.w.endsOf(id, false)
	return len(in) + len(out)
}

// Linked yields, in ID order, the entities that the one with that ID links to, each with the link's weight.
func (v *View[P, C, E, G]) Linked(id int64) iter.Seq2[Entity[E], float64] { return v.linked(id, false) }

// Incoming is as Linked, for the links that lead to the entity. Of undirected links that is all of them.
func (v *View[P, C, E, G]) Incoming(id int64) iter.Seq2[Entity[E], float64] {
	return v.linked(id, true)
}

// linked is eachLinked written out, so that it compiles into the model's own loop.
func (v *View[P, C, E, G]) linked(id int64, incoming bool) iter.Seq2[Entity[E], float64] {
	return func(yield func(Entity[E], float64) bool) {
		w, start := v.w, len(v.ends)
		for _, end := range v.pushEnds(id, incoming) {
			e := w.guess(end.id)
			if e == nil {
				e = w.search(end.id)
			}
			if e != nil && !yield(*e, end.weight) {
				break
			}
		}
		v.ends = v.ends[:start]
	}
}

// Linked is as [View.Linked]. It yields those that were linked at its start, and are not yet gone.
func (u *Universe[P, C, E, G]) Linked(id int64) iter.Seq2[*Entity[E], float64] {
	return func(yield func(*Entity[E], float64) bool) { u.eachLinked(id, false, yield) }
}

// Incoming is as [View.Incoming]. It yields those that were linked at its start, and are not yet gone.
func (u *Universe[P, C, E, G]) Incoming(id int64) iter.Seq2[*Entity[E], float64] {
	return func(yield func(*Entity[E], float64) bool) { u.eachLinked(id, true, yield) }
}

// pushEnds copies an entity's ends onto the view's stack, so that a loop over them may link and unlink.
func (v *View[P, C, E, G]) pushEnds(id int64, incoming bool) ends {
	start := len(v.ends)
	in, out := v.w.endsOf(id, incoming)
	v.ends = append(append(v.ends, in...), out...)
	return v.ends[start:]
}

func (v *View[P, C, E, G]) eachLinked(id int64, incoming bool, yield func(*Entity[E], float64) bool) {
	start := len(v.ends)
	for _, end := range v.pushEnds(id, incoming) {
		if e := v.w.find(end.id); e != nil && !yield(e, end.weight) {
			break
		}
	}
	v.ends = v.ends[:start]
}

// nodeOf returns the node of the living entity with that ID, or nil.
func (p *population[E]) nodeOf(id int64) *node {
	p.needLinks()
	if e := p.find(id); e != nil {
		return &p.nodes[e.row]
	}
	return nil
}

func (p *population[E]) needLinks() {
	if p.linking == unlinked {
		panic("grid: entities have links only in a model that sets Links")
	}
}

// endsOf returns the lists that make up an entity's outgoing or incoming links, in ID order.
func (p *population[E]) endsOf(id int64, incoming bool) (in, out ends) {
	switch n := p.nodeOf(id); {
	case n == nil:
		return nil, nil
	case p.linking == Undirected:
		return n.in, n.out
	case incoming:
		return n.in, nil
	default:
		return nil, n.out
	}
}

// pair returns the nodes from and to which a link would be kept, or two nils if there can be none.
func (p *population[E]) pair(from, to int64) (a, b *node) {
	if a, b = p.nodeOf(from), p.nodeOf(to); a == nil || b == nil || a == b {
		return nil, nil
	}
	return p.orient(a, b)
}

func (p *population[E]) orient(a, b *node) (from, to *node) {
	if p.linking == Undirected && a.id > b.id {
		return b, a
	}
	return a, b
}

func (p *population[E]) join(from, to *node, weight float64) {
	to.in.set(end{from.id, weight})
	if from.out.set(end{to.id, weight}) {
		p.linkCount++
	}
}

func (p *population[E]) part(from, to *node) {
	if from != nil && from.out.drop(to.id) {
		to.in.drop(from.id)
		p.linkCount--
	}
}

// isolate removes all the links of a row.
func (p *population[E]) isolate(row int32) {
	n := &p.nodes[row]
	for _, e := range n.out {
		p.nodeOf(e.id).in.drop(n.id)
	}
	for _, e := range n.in {
		p.nodeOf(e.id).out.drop(n.id)
	}
	p.linkCount -= len(n.out) + len(n.in)
	n.out, n.in = nil, nil
}

// restoreLinks validates links that were loaded, and rebuilds the lists of those that come in.
func (w *world[P, C, E, G]) restoreLinks() error {
	if linked := w.linking != unlinked; linked && len(w.nodes) != len(w.rows) || !linked && len(w.nodes) > 0 {
		return fmt.Errorf("%d of the %d entities have lists of links, which does not fit the model's Links", len(w.nodes), len(w.rows))
	}
	w.linkCount = 0
	if len(w.nodes) == 0 {
		return nil
	}
	incoming, total := make([]int32, len(w.nodes)), 0
	for i, n := range w.nodes {
		if n.id != w.rows[i].id {
			return fmt.Errorf("the links of entity %d are under the ID %d", w.rows[i].id, n.id)
		}
		last := int64(-1)
		if w.linking == Undirected {
			last = n.id
		}
		for _, end := range n.out {
			to := w.find(end.id)
			if to == nil || end.id <= last || end.id == n.id || math.IsNaN(end.weight) {
				return fmt.Errorf("the link from entity %d to %d is out of order, leads to nobody else, or weighs NaN", n.id, end.id)
			}
			incoming[to.row]++
			last, total = end.id, total+1
		}
	}
	if !w.roomForLinks(total) {
		return w.fault
	}
	block := make(ends, total)
	for i, n := range incoming {
		w.nodes[i].in, block = block[:0:n], block[n:]
	}
	for _, n := range w.nodes {
		for _, e := range n.out {
			to := w.nodeOf(e.id)
			to.in = append(to.in, end{n.id, e.weight})
		}
	}
	w.linkCount = total
	return nil
}
