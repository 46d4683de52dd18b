package grid

import (
	"math"

	"github.com/retick/retick/dmath"
)

// LinkRandom links each pair of entities of a kind with the same chance, so that the mean degree is as
// given: the graph of Erdős and Rényi.
//
// Like the other generators, it adds links of weight 1 to those that there are, and in a [Directed] model
// it makes each link both ways. A degree below 0, or above the number of other entities, fails the step.
func (u *Universe[P, C, E, G]) LinkRandom(kind Kind, degree float64) {
	rows, edges, ok := u.beginNetwork(kind, degree)
	if !ok {
		return
	}
	// Batagelj and Brandes: draw how many pairs to skip, so that the time follows the links and not the pairs.
	n, r := len(rows), u.Rand()
	chance := degree / float64(n-1)
	meanSkip := -1 / dmath.Log(1-chance)
	if chance < 1e-8 { // 1 - chance has lost its digits.
		meanSkip = 1 / chance
	}
	for a, b := 1, -1; a < n; {
		skip := r.Exponential(meanSkip)
		if !(skip < float64(n*n)) {
			break
		}
		for b += 1 + int(skip); b >= a && a < n; a++ {
			b -= a
		}
		if a < n {
			edges = append(edges, edge{rows[b], rows[a], 1})
		}
	}
	u.w.joinAll(edges, true)
}

// LinkSmallWorld links the entities of a kind in a ring by ID, each to its nearest on both sides, and then
// gives each link a new far end with the chance rewire: the graph of Watts and Strogatz.
// A degree that is not an even number is met on average.
func (u *Universe[P, C, E, G]) LinkSmallWorld(kind Kind, degree, rewire float64) {
	rows, edges, ok := u.beginNetwork(kind, degree)
	if !ok {
		return
	}
	n, r := len(rows), u.Rand()
	size := int(degree/2) + 1
	lattice, degrees, block := make([]ends, n), make([]int, n), make(ends, n*size) // by place in the ring
	for a := range lattice {
		lattice[a] = block[a*size:][:0:size]
	}
	linked := func(a, b int) bool {
		_, ab := lattice[a].find(int64(b))
		_, ba := lattice[b].find(int64(a))
		return ab || ba
	}
	for a := range n {
		for apart := range u.halfOf(degree) {
			if b := (a + apart + 1) % n; !linked(a, b) {
				lattice[a].set(end{id: int64(b)})
				edges = append(edges, edge{int32(a), int32(b), 1})
				degrees[a]++
				degrees[b]++
			}
		}
	}
	for i, e := range edges {
		a, b := int(e.from), int(e.to)
		if r.Chance(rewire) && degrees[a] < n-1 {
			for b == a || linked(a, b) {
				b = r.IntN(n)
			}
			lattice[a].drop(int64(e.to))
			lattice[a].set(end{id: int64(b)})
			degrees[e.to]--
			degrees[b]++
		}
		edges[i].from, edges[i].to = rows[a], rows[b]
	}
	u.w.joinAll(edges, true)
}

// LinkScaleFree takes the entities of a kind in ID order, and links each to degree/2 earlier ones, picked
// in proportion to the links that they have: the preferential attachment of Barabási and Albert.
// A degree that is not an even number is met on average.
func (u *Universe[P, C, E, G]) LinkScaleFree(kind Kind, degree float64) {
	rows, edges, ok := u.beginNetwork(kind, degree)
	if !ok {
		return
	}
	r, pickedBy := u.Rand(), make([]int32, len(rows))
	for a := int32(1); int(a) < len(rows); a++ {
		earlier := edges // Either end of a random link is an entity picked by its degree.
		for range min(u.halfOf(degree), int(a)) {
			b := int32(0)
			for again := len(earlier) > 0; again; again = pickedBy[b] == a {
				pick := r.IntN(2 * len(earlier))
				b = [2]int32{earlier[pick/2].from, earlier[pick/2].to}[pick%2]
			}
			pickedBy[b], edges = a, append(edges, edge{b, a, 1})
		}
	}
	for i, e := range edges {
		edges[i].from, edges[i].to = rows[e.from], rows[e.to]
	}
	u.w.joinAll(edges, true)
}

// halfOf returns a whole number whose mean is half the degree.
func (u *Universe[P, C, E, G]) halfOf(degree float64) int {
	whole, part := math.Modf(dmath.Mul(degree, 0.5))
	if part > 0 && u.Rand().Chance(part) {
		whole++
	}
	return int(whole)
}

// An edge is a link that is yet to be made, between two rows.
type edge struct {
	from, to int32
	weight   float64
}

// beginNetwork returns the living rows of a kind and room for their links, if there are any to make.
func (u *Universe[P, C, E, G]) beginNetwork(kind Kind, degree float64) (rows []int32, edges []edge, ok bool) {
	w := u.w
	w.needLinks()
	rows = w.livingRows(kind)
	if !(degree >= 0) || len(rows) > 0 && degree > float64(len(rows)-1) {
		w.fail("%d entities cannot have a mean degree of %v", len(rows), degree)
	}
	links := dmath.Int(float64(len(rows)) * degree / 2)
	if w.fault != nil || len(rows) == 0 || degree == 0 || !w.roomForLinks(links*w.copies()) {
		return nil, nil, false
	}
	return rows, make([]edge, 0, links+links/32+16), true
}

func (p *population[E]) livingRows(kind Kind) []int32 {
	rows := make([]int32, 0, p.group(kind).alive)
	for _, row := range p.group(kind).rows {
		if !p.row(row).gone {
			rows = append(rows, row)
		}
	}
	return rows
}

// copies is how many links it takes to join two entities both ways.
func (p *population[E]) copies() int {
	if p.linking == Directed {
		return 2
	}
	return 1
}

// joinAll makes many links. Lists that are still empty get their room in one block.
func (w *world[P, C, E, G]) joinAll(edges []edge, bothWays bool) {
	if bothWays && w.linking == Directed {
		for _, e := range edges {
			edges = append(edges, edge{e.to, e.from, e.weight})
		}
	}
	if !w.roomForLinks(len(edges)) {
		return
	}
	sizes := make([]struct{ in, out int32 }, len(w.nodes))
	for i := range edges {
		e := &edges[i]
		if w.linking == Undirected && w.nodes[e.from].id > w.nodes[e.to].id {
			e.from, e.to = e.to, e.from
		}
		sizes[e.from].out++
		sizes[e.to].in++
	}
	block := make(ends, 2*len(edges))
	reserve := func(list *ends, n int32) {
		if len(*list) == 0 && n > 0 {
			*list, block = block[:0:n], block[n:]
		}
	}
	for row, size := range sizes {
		reserve(&w.nodes[row].in, size.in)
		reserve(&w.nodes[row].out, size.out)
	}
	for _, e := range edges {
		w.join(&w.nodes[e.from], &w.nodes[e.to], e.weight)
	}
}
