package state

import (
	"fmt"
	"reflect"
	"strings"
	"unsafe"
)

// Columns takes per-agent columns. Each method returns n cells to fill, or none if the column is not wanted.
type Columns interface {
	Floats(name string, n int) []float64
	Ints(name string, n int) []int64
	Texts(name string, n int) []string
}

// AgentIDs offers the column agent_id, if the state has a slice of agents.
func (p *Plan) AgentIDs(root any, dst Columns) {
	if p.agents == nil {
		return
	}
	r := p.agents.open(p.pointer(root))
	ids := dst.Ints("agent_id", r.n)
	for i := range ids {
		ids[i] = p.agents.agent(r, i)
	}
}

// AgentColumns offers a column for each scalar and string in the state's first slice of agents.
func (p *Plan) AgentColumns(root any, dst Columns) {
	for _, f := range p.stored {
		if len(f.levels) == 0 || f.levels[0] != p.agents {
			continue
		}
		r := p.agents.open(p.pointer(root))
		name := f.name
		if name != p.agents.prefix {
			name = strings.TrimPrefix(strings.TrimPrefix(name, p.agents.prefix), ".")
		}
		name = strings.ReplaceAll(name, ".", "_")
		switch {
		case len(f.levels) == 2 && f.typ == "[]string":
			cells := dst.Texts(name, r.n)
			for i := range cells {
				cells[i] = f.levels[1].text(r.at(i))
			}
		case len(f.levels) == 1 && (!p.agents.hasID || f.offset != p.agents.id):
			f.offerNumbers(name, r, dst)
		}
	}
}

func (f *field) offerNumbers(name string, r run, dst Columns) {
	for k := range f.width {
		name := name + f.part(k, "_%c", "_%d")
		if f.isFloat() {
			cells := dst.Floats(name, r.n)
			for i := range cells {
				cells[i] = f.float(r.at(i), k)
			}
			continue
		}
		cells := dst.Ints(name, r.n)
		for i := range cells {
			cells[i] = f.integer(r.at(i), k)
		}
	}
}

// LiveValues returns the present value of each key that may change during a run, as config text.
func (p *Plan) LiveValues(root any) map[string]string {
	values := map[string]string{}
	for _, f := range p.stored {
		if f.key != "" {
			values[f.key] = f.format(p.pointer(root))
		}
	}
	return values
}

func (f *field) format(root unsafe.Pointer) string {
	if len(f.levels) == 1 && f.levels[0].kind == reflect.String {
		return f.levels[0].text(root)
	}
	return fmt.Sprint(f.value(root, 0))
}
