package state

import (
	"bytes"
	"cmp"
	"reflect"
	"sort"
	"unsafe"
)

// Difference is the first place at which one field differs between two states.
type Difference struct {
	Field string // with ".x" or "[2]" for a part of a vector or array, or " (length)"
	Index []int  // in each slice or array around the field, outermost first
	Agent int64  // -1 if the value is no agent's
	A, B  any    // bool, int64, uint64, float64 or string
	// Only is "A" or "B" where the difference is that Agent exists in that state alone.
	Only string
	// Cell is x and y where the value is a grid cell's.
	Cell []int
	// Labels names A and B where their type has a String method.
	Labels []string
}

// Diff returns a Difference for each field that is not the same bit for bit, in name order.
// Rows that have IDs are paired by them, and only the field of the IDs tells of a row without a pair.
func (p *Plan) Diff(a, b any) []Difference {
	var all []Difference
	for _, f := range p.stored {
		d := Difference{Field: f.name, Agent: -1}
		if f.differ(p.pointer(a), p.pointer(b), 0, &d) {
			if len(d.Index) > 0 && f.levels[0].cells {
				d.Cell = cellOf(a, d.Index[0])
			}
			all = append(all, d)
		}
	}
	return all
}

func cellOf(root any, number int) []int {
	if defined, ok := root.(interface{ Own() any }); ok {
		root = defined.Own()
	}
	if g, ok := root.(interface{ GridWidth() int }); ok && g.GridWidth() > 0 {
		return []int{number % g.GridWidth(), number / g.GridWidth()}
	}
	return nil
}

func (f *field) differ(a, b unsafe.Pointer, depth int, d *Difference) bool {
	if depth == len(f.levels) {
		size := f.size / f.width
		for k := range f.width {
			at := f.offset + uintptr(k*size)
			if !bytes.Equal(bytesAt(a, at, size), bytesAt(b, at, size)) {
				d.Field += f.part(k, ".%c", "[%d]")
				d.A, d.B = f.value(a, k), f.value(b, k)
				if f.enum != nil {
					d.Labels = []string{f.label(f.integer(a, k)), f.label(f.integer(b, k))}
				}
				return true
			}
		}
		return false
	}
	l := f.levels[depth]
	if l.kind == reflect.String {
		d.A, d.B = l.text(a), l.text(b)
		return d.A != d.B
	}
	ra, rb := l.open(a), l.open(b)
	if n := ra.n * f.size; depth == len(f.levels)-1 && !l.ring && int(l.stride) == f.size && ra.n == rb.n &&
		bytes.Equal(bytesAt(ra.data, 0, n), bytesAt(rb.data, 0, n)) {
		return false
	}
	if l.hasID && !l.sameAgents(ra, rb) {
		return f.differByID(ra, rb, depth, d)
	}
	for i := range min(ra.n, rb.n) {
		if f.differ(ra.at(i), rb.at(i), depth+1, d) {
			d.Index = append([]int{i}, d.Index...)
			if l.agents || l.hasID {
				d.Agent = l.agent(ra, i)
			}
			return true
		}
	}
	if ra.n == rb.n {
		return false
	}
	d.Field += " (length)"
	d.A, d.B = int64(ra.n), int64(rb.n)
	if longer := ra; l.agents {
		if rb.n > ra.n {
			longer = rb
		}
		d.Agent = l.agent(longer, min(ra.n, rb.n))
	}
	return true
}

func (l *level) sameAgents(a, b run) bool {
	for i := range min(a.n, b.n) {
		if l.agent(a, i) != l.agent(b, i) {
			return false
		}
	}
	return a.n == b.n
}

// differByID compares rows that do not line up.
func (f *field) differByID(a, b run, depth int, d *Difference) bool {
	l := f.levels[depth]
	if depth == len(f.levels)-1 && f.offset == l.id {
		l.firstUnpaired(a, b, d)
		return true
	}
	inB := l.finder(b)
	for i := range a.n {
		if j, paired := inB(l.agent(a, i)); paired && f.differ(a.at(i), b.at(j), depth+1, d) {
			d.Index, d.Agent = append([]int{i}, d.Index...), l.agent(a, i)
			return true
		}
	}
	return false
}

// firstUnpaired finds the lowest ID that one side lacks.
func (l *level) firstUnpaired(a, b run, d *Difference) {
	for side, rows := range [][2]run{{a, b}, {b, a}} {
		inOther := l.finder(rows[1])
		for i := range rows[0].n {
			id := l.agent(rows[0], i)
			if _, paired := inOther(id); !paired && (d.Only == "" || id < d.Agent) {
				d.Index, d.Agent, d.Only, d.A, d.B = []int{i}, id, "AB"[side:side+1], side == 0, side == 1
			}
		}
	}
	if d.Only == "" {
		d.Field += " (order)"
		d.A, d.B = int64(a.n), int64(b.n)
	}
}

// finder returns a look-up from an ID to its row. Tables and grids keep their rows in ID order, and need no map.
func (l *level) finder(r run) func(id int64) (row int, found bool) {
	sorted := true
	for i := 1; i < r.n && sorted; i++ {
		sorted = l.agent(r, i-1) < l.agent(r, i)
	}
	if sorted {
		return func(id int64) (int, bool) {
			return sort.Find(r.n, func(i int) int { return cmp.Compare(id, l.agent(r, i)) })
		}
	}
	rows := make(map[int64]int, r.n)
	for i := range r.n {
		rows[l.agent(r, i)] = i
	}
	return func(id int64) (int, bool) {
		row, found := rows[id]
		return row, found
	}
}

func (l *level) agent(r run, i int) int64 {
	if l.hasID {
		return *(*int64)(unsafe.Add(r.at(i), l.id))
	}
	return int64(i)
}
