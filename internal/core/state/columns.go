package state

import (
	"reflect"
	"slices"
	"strings"
	"unsafe"
)

// Columns takes per-agent columns. Each method returns n cells to fill, or none if the column is not wanted.
type Columns interface {
	Floats(name string, n int) []float64
	Ints(name string, n int) []int64
	Uints(name string, n int) []uint64
	Enums(name string, n int, label func(int64) string) []int64
	Texts(name string, n int) []string
}

// AgentIDs offers the column agent_id, if the state has a slice of agents.
func (p *Plan) AgentIDs(root any, dst Columns) {
	if len(p.agents) > 0 {
		p.agents[0].offerIDs(p.pointer(root), dst)
	}
}

// AgentColumns offers a column for each scalar and string in the state's first slice of agents.
func (p *Plan) AgentColumns(root any, dst Columns) {
	if len(p.agents) > 0 {
		p.offerColumns(p.agents[0], p.pointer(root), dst)
	}
}

// Tables names the state's slices of agents that have fields of their own, if there is any but the
// first slice of agents, which is the table "agents" already.
func (p *Plan) Tables() (names []string) {
	further := false
	for i, l := range p.agents {
		if !l.fixed && slices.ContainsFunc(p.stored, func(f *field) bool { return f.in(l) && f.name != l.prefix }) {
			names, further = append(names, l.tableName()), further || i > 0
		}
	}
	if !further {
		return nil
	}
	return names
}

// Table offers the IDs and the columns of one of the Tables.
func (p *Plan) Table(root any, name string, dst Columns) {
	if !slices.Contains(p.Tables(), name) {
		return
	}
	l := p.agents[slices.IndexFunc(p.agents, func(l *level) bool { return l.tableName() == name })]
	l.offerIDs(p.pointer(root), dst)
	p.offerColumns(l, p.pointer(root), dst)
}

func (l *level) tableName() string { return strings.ReplaceAll(l.prefix, ".", "_") }

func (f *field) in(l *level) bool { return len(f.levels) > 0 && f.levels[0] == l }

func (l *level) offerIDs(root unsafe.Pointer, dst Columns) {
	r := l.open(root)
	ids := dst.Ints("agent_id", r.n)
	for i := range ids {
		ids[i] = l.agent(r, i)
	}
}

func (p *Plan) offerColumns(l *level, root unsafe.Pointer, dst Columns) {
	r := l.open(root)
	for _, f := range p.stored {
		if !f.in(l) {
			continue
		}
		name := f.name
		if name != l.prefix {
			name = strings.TrimPrefix(strings.TrimPrefix(name, l.prefix), ".")
		}
		name = strings.ReplaceAll(name, ".", "_")
		switch {
		case len(f.levels) == 2 && f.levels[1].kind == reflect.String:
			cells := dst.Texts(name, r.n)
			for i := range cells {
				cells[i] = f.levels[1].text(r.at(i))
			}
		case len(f.levels) == 1 && (!l.hasID || f.offset != l.id):
			f.offerNumbers(name, r, dst)
		}
	}
}

func (f *field) offerNumbers(name string, r run, dst Columns) {
	for k := range f.width {
		name := name + f.part(k, "_%c", "_%d")
		whole := func(i int) int64 { return f.integer(r.at(i), k) }
		switch {
		case f.isFloat():
			fill(dst.Floats(name, r.n), func(i int) float64 { return f.float(r.at(i), k) })
		case f.kind == reflect.Uint64 || f.kind == reflect.Uint:
			fill(dst.Uints(name, r.n), func(i int) uint64 { return uint64(whole(i)) })
		case f.enum != nil:
			fill(dst.Enums(name, r.n, f.label), whole)
		default:
			fill(dst.Ints(name, r.n), whole)
		}
	}
}

func fill[T any](cells []T, value func(i int) T) {
	for i := range cells {
		cells[i] = value(i)
	}
}
