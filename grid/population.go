package grid

import (
	"fmt"
	"slices"
	"sort"
	"sync"

	"github.com/retick/retick/internal/kit/kernel"
)

// population holds the entities as rows in ID order. Within a step no row moves: the removed are
// only marked, and newborns that do not fit go to the spill. So pointers and row numbers hold until settle.
type population[E any] struct {
	rows   []Entity[E] `sim:"entities,agents"`
	nextID int64
	places []placed `sim:",optional"`      // by row, in a continuous model
	nodes  []node   `sim:"links,optional"` // by row, in a model with links

	options  `sim:"-"`
	plane    `sim:"-"`
	spill    []*[spillRows]Entity[E] `sim:"-"`
	spilled  int                     `sim:"-"`
	everyone group                   `sim:"-"`
	kinds    []group                 `sim:"-"`
	tracked  [256]bool               `sim:"-"` // by kind: whether any index holds its entities
	sorted   []int32                 `sim:"-"`
	indexing sync.Mutex              `sim:"-"`
}

// options is what a model has opted in to, with the caches that only those need.
type options struct {
	extended   bool // whether there is any
	continuous bool
	linking    Linking
	linkCount  int
	newborns   map[int64]birth // by ID, under Lineage
}

const spillRows = 256

// A group is the entities of one kind, or of all.
type group struct {
	rows   []int32 // ascending, with those removed in this step
	adults int     // how many of the rows there were when the step began
	alive  int
	index
}

func (p *population[E]) total() int { return len(p.rows) + p.spilled }

func (p *population[E]) row(i int32) *Entity[E] {
	if uint(i) < uint(len(p.rows)) {
		return &p.rows[i]
	}
	n := uint(i) - uint(len(p.rows))
	return &p.spill[n/spillRows][n%spillRows]
}

func (p *population[E]) group(kind Kind) *group {
	if kind == Any {
		return &p.everyone
	}
	if uint(kind) >= uint(len(p.kinds)) {
		panic(kindError(kind))
	}
	return &p.kinds[kind]
}

type kindError Kind

func (k kindError) Error() string {
	return fmt.Sprintf("grid: kind %d is not one of the definition's Kinds", k)
}

// find returns the living entity with that ID, or nil.
func (p *population[E]) find(id int64) *Entity[E] {
	if e := p.guess(id); e != nil {
		return e
	}
	return p.search(id)
}

// guess is find for as long as no earlier row has been removed, which in many models is for ever.
func (p *population[E]) guess(id int64) *Entity[E] {
	if uint64(id) < uint64(len(p.rows)) {
		if e := &p.rows[id]; e.id == id && !e.gone {
			return e
		}
	}
	return nil
}

func (p *population[E]) search(id int64) *Entity[E] {
	n := p.total()
	if len(p.newborns) > 0 { // Those are not yet in order.
		if b, ok := p.newborns[id]; ok && !p.row(b.row).gone {
			return p.row(b.row)
		}
		n = p.everyone.adults
	}
	i := sort.Search(n, func(i int) bool { return p.row(int32(i)).id >= id })
	if i == n || p.row(int32(i)).id != id || p.row(int32(i)).gone {
		return nil
	}
	return p.row(int32(i))
}

// add makes a row for a newborn on a cell inside the plane, and leaves its State to the caller.
func (p *population[E]) add(kind Kind, at Pos) *Entity[E] {
	if uint(kind) >= uint(len(p.kinds)) {
		panic(kindError(kind))
	}
	i := int32(p.total())
	if len(p.rows) < cap(p.rows) {
		p.rows = p.rows[:len(p.rows)+1]
	} else if p.spilled++; p.spilled > len(p.spill)*spillRows {
		p.spill = append(p.spill, new([spillRows]Entity[E]))
	}
	e := p.row(i)
	e.id, e.x, e.y, e.row, e.kind, e.gone = p.nextID, int32(at.X), int32(at.Y), i, kind, false
	p.nextID++
	g := &p.kinds[kind]
	g.join(i)
	p.everyone.join(i)
	if p.tracked[uint8(kind)] {
		g.link(i, p.number(at))
		p.everyone.link(i, p.number(at))
	}
	return e
}

func (g *group) join(row int32) {
	g.rows = append(g.rows, row)
	g.alive++
}

// holds reports whether e is a row, and not a copy of one.
func (p *population[E]) holds(e *Entity[E]) bool {
	return uint(e.row) < uint(len(p.rows)) && e == &p.rows[e.row]
}

// living returns the living entity that e is or is a copy of, or nil.
func (p *population[E]) living(e *Entity[E]) *Entity[E] {
	switch {
	case e.gone:
		return nil
	case uint(e.row) < uint(len(p.rows)) && p.rows[e.row].id == e.id && !p.rows[e.row].gone:
		return &p.rows[e.row]
	}
	return p.find(e.id)
}

func (p *population[E]) remove(e *Entity[E]) {
	if !p.holds(e) {
		e = p.living(e)
	}
	if e == nil || e.gone {
		return
	}
	if p.linking != unlinked {
		p.isolate(e.row)
	}
	g := &p.kinds[e.kind]
	e.gone = true
	g.alive--
	p.everyone.alive--
	if g.fresh.Load() {
		g.unlink(e.row)
	}
	if p.everyone.fresh.Load() {
		p.everyone.unlink(e.row)
	}
}

func (p *population[E]) move(e *Entity[E], to Pos) {
	if e = p.living(e); e == nil {
		return
	}
	if !p.inside(to) {
		to = p.confine(to)
	}
	if p.continuous {
		p.shift(e, to)
	}
	p.put(e, to)
}

// put moves a living row to a cell inside the plane.
func (p *population[E]) put(e *Entity[E], to Pos) {
	e.x, e.y = int32(to.X), int32(to.Y)
	if g := &p.kinds[e.kind]; g.fresh.Load() {
		g.relink(e.row, p.number(to))
	}
	if g := &p.everyone; g.fresh.Load() {
		g.relink(e.row, p.number(to))
	}
}

// settle ends a step: it closes the gaps that the removed left, and lets the newborns act.
func (p *population[E]) settle() {
	if p.spilled > 0 {
		p.rows = slices.Grow(p.rows, p.spilled+p.total()/2)
		for i, chunk := range p.spill {
			p.rows = append(p.rows, chunk[:min(p.spilled-i*spillRows, spillRows)]...)
		}
		p.spill, p.spilled = nil, 0
	}
	born := len(p.newborns) > 0
	if born {
		p.sortNewborns()
	}
	if born || p.everyone.alive < len(p.rows) {
		p.places, p.nodes = survivors(p.places, p.rows), survivors(p.nodes, p.rows)
		p.compact()
	}
	p.everyone.adults = len(p.rows)
	for k := range p.kinds {
		p.kinds[k].adults = len(p.kinds[k].rows)
	}
}

// survivors drops the removed from a list that goes by row, or is empty.
func survivors[T, E any](list []T, rows []Entity[E]) []T {
	kept := list[:0]
	for i := range list {
		if !rows[i].gone {
			kept = append(kept, list[i])
		}
	}
	clear(list[len(kept):])
	return kept
}

// compact drops the removed rows. Who died is unpredictable, so it does not branch on that.
func (p *population[E]) compact() {
	var next [256]int32 // by kind: where its next row goes in sorted
	n := 0
	for k := range p.kinds {
		next[k] = int32(n)
		n += p.kinds[k].alive + 1 // Room for a last write that is not kept.
	}
	p.sorted = slices.Grow(p.sorted[:0], n)[:n]
	rows, sorted, kept := p.rows, p.sorted, int32(0)
	for i := range rows {
		e := &rows[i]
		at, keep := &next[uint8(e.kind)], int32(kernel.OneIf(!e.gone))
		sorted[*at] = kept
		*at += keep
		to := &rows[kept]
		*to = *e
		to.row = kept
		kept += keep
	}
	p.rows, p.everyone.rows = rows[:kept], p.everyone.rows[:kept]
	for k := range p.kinds {
		g := &p.kinds[k]
		g.rows = append(g.rows[:0], sorted[int(next[k])-g.alive:next[k]]...)
	}
	p.dropIndexes()
}

// restored validates rows that were loaded, and rebuilds the groups.
func (p *population[E]) restored() error {
	p.spill, p.spilled = nil, 0
	p.dropIndexes()
	clear(p.newborns)
	for kind := Any; int(kind) < len(p.kinds); kind++ {
		g := p.group(kind)
		g.rows, g.alive = g.rows[:0], 0
	}
	if p.nextID < 0 || p.nextID > maxID || len(p.rows) > MaxEntities {
		return fmt.Errorf("there are %d entities and the next ID is %d", len(p.rows), p.nextID)
	}
	last := int64(-1)
	for i := range p.rows {
		e := &p.rows[i]
		switch {
		case e.id <= last || e.id >= p.nextID:
			return fmt.Errorf("entity %d is out of order, or not below the next ID, %d", e.id, p.nextID)
		case uint(e.kind) >= uint(len(p.kinds)):
			return fmt.Errorf("entity %d is of kind %d, which the model does not have", e.id, e.kind)
		case !p.inside(e.Pos()):
			return fmt.Errorf("entity %d is at (%d, %d), outside the %d by %d grid", e.id, e.x, e.y, p.width, p.height)
		}
		last, e.row, e.gone = e.id, int32(i), false
		p.kinds[e.kind].join(e.row)
		p.everyone.join(e.row)
	}
	p.settle()
	return p.checkPlaces()
}
