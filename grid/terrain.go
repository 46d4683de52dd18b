package grid

import (
	"math"
	"slices"

	"github.com/retick/retick/dmath"
)

// terrain finds cheapest ways over cells with costs.
type terrain struct {
	plane
	costs     []float64
	goals     []bool
	distances []float64 // to the nearest goal
	stale     bool      // whether a cost or a goal has changed since the distances were measured

	frontier frontier
	trails   []trail // by cell, for a path
	touched  []int32
}

// A trail is the cheapest known way to a cell. The zero value is none.
type trail struct {
	cost  float64
	from  int32
	known bool
}

// terrainBytes is the memory for each cell, with some for the frontier.
const terrainBytes = 48

func newTerrain(g plane) terrain {
	n := g.width * g.height
	return terrain{plane: g, costs: make([]float64, n), goals: make([]bool, n), distances: make([]float64, n)}
}

func (t *terrain) set(cell int, cost float64, goal bool) {
	if t.costs[cell] != cost || t.goals[cell] != goal {
		t.costs[cell], t.goals[cell], t.stale = cost, goal, true
	}
}

// moves returns the neighbour in each [Direction], or -1 where one cannot step to it.
func (t *terrain) moves(cell int) (to [8]int) {
	p := t.pos(cell)
	for way, by := range &directions {
		next := p.Add(by)
		if !t.inside(next) && t.wrap {
			next = t.confine(next)
		}
		if to[way] = t.number(next); !t.inside(next) || t.costs[to[way]] == Blocked {
			to[way] = -1
		}
	}
	for way := 1; way < 8; way += 2 {
		if to[way-1] < 0 || to[(way+1)&7] < 0 {
			to[way] = -1
		}
	}
	return to
}

func (t *terrain) stepCost(way, onto int) float64 {
	return dmath.Mul(t.costs[onto], [2]float64{1, math.Sqrt2}[way&1])
}

// measure is Dijkstra's search, backwards from all the goals.
func (t *terrain) measure() {
	if !t.stale {
		return
	}
	t.stale, t.frontier = false, t.frontier[:0]
	for cell, goal := range t.goals {
		t.distances[cell] = Blocked
		if goal && t.costs[cell] != Blocked {
			t.distances[cell] = 0
			t.frontier.push(lead{0, cell})
		}
	}
	for len(t.frontier) > 0 {
		l := t.frontier.pop()
		if l.cost > t.distances[l.cell] {
			continue
		}
		for way, from := range t.moves(l.cell) {
			if d := l.cost + t.stepCost(way, l.cell); from >= 0 && d < t.distances[from] {
				t.distances[from] = d
				t.frontier.push(lead{d, from})
			}
		}
	}
}

// path is the A* search. No step costs less than its length, so the way over open ground bounds what is left.
func (t *terrain) path(from, to Pos) (cells []Pos, ok bool) {
	if t.trails == nil {
		t.trails = make([]trail, len(t.costs))
	}
	for _, cell := range t.touched {
		t.trails[cell] = trail{}
	}
	t.frontier, t.touched = t.frontier[:0], t.touched[:0]
	bound := func(cell int) float64 {
		d := t.offset(t.pos(cell), to)
		x, y := abs(d.X), abs(d.Y)
		return t.trails[cell].cost + (float64(max(x, y)) + dmath.Mul(math.Sqrt2-1, float64(min(x, y))))
	}
	reach := func(cell, before int, cost float64) {
		if !t.trails[cell].known {
			t.touched = append(t.touched, int32(cell))
		}
		t.trails[cell] = trail{cost, int32(before), true}
		t.frontier.push(lead{bound(cell), cell})
	}
	first, last := t.number(from), t.number(to)
	for reach(first, first, 0); len(t.frontier) > 0; {
		l := t.frontier.pop()
		if l.cell == last {
			for cell := last; cell != first; cell = int(t.trails[cell].from) {
				cells = append(cells, t.pos(cell))
			}
			slices.Reverse(cells)
			return cells, true
		}
		if l.cost > bound(l.cell) {
			continue
		}
		for way, next := range t.moves(l.cell) {
			if next < 0 {
				continue
			}
			const rounding = 1 - 1e-14 // Ways that differ only in the order of their steps are not tried again.
			if cost := t.trails[l.cell].cost + t.stepCost(way, next); !t.trails[next].known || cost < t.trails[next].cost*rounding {
				reach(next, l.cell, cost)
			}
		}
	}
	return nil, false
}

// A lead is a cell from which a search has yet to go on.
type lead struct {
	cost float64
	cell int
}

// frontier is a binary heap with the cheapest lead first. Package heap would allocate for each.
type frontier []lead

func (f *frontier) push(l lead) {
	*f = append(*f, l)
	h, i := *f, len(*f)-1
	for ; i > 0 && l.cost < h[(i-1)/2].cost; i = (i - 1) / 2 {
		h[i] = h[(i-1)/2]
	}
	h[i] = l
}

func (f *frontier) pop() lead {
	h := *f
	first, last, i := h[0], h[len(h)-1], 0
	for child := 1; child < len(h)-1; child = 2*i + 1 {
		if h[child+1].cost < h[child].cost {
			child++
		}
		if last.cost <= h[child].cost {
			break
		}
		h[i], i = h[child], child
	}
	h[i], *f = last, h[:len(h)-1]
	return first
}
