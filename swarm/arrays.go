package swarm

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/retick/retick/sim"
)

const (
	maxArrays    = 256
	maxArrayName = 64
	// widestRow is the most numbers an agent may have in an array whose columns join the table "agents".
	widestRow = 256
)

// An array is memory that an outside controller keeps in the state. The engine never reads it.
type array struct {
	Name string
	// Type is the caller's name for the numbers and then the shape, as in float64[8,3].
	Type string
	// An array with a row for each agent is kept in Columns, so that a diff can name the agent. Any other is in Cells.
	Columns []arrayColumn
	Cells   []float64
}

type arrayColumn struct {
	Cells []float64 `sim:",agents"`
}

// layoutOf returns how many numbers an array of that type has, and how many in each row if there is a row for each of n agents.
func layoutOf(typ string, n int) (size, width int, err error) {
	_, shape, opened := strings.Cut(typ, "[")
	shape, closed := strings.CutSuffix(shape, "]")
	if !opened || !closed || len(typ) > 256 {
		return 0, 0, fmt.Errorf("%.40q is not a type such as float64[8,3]", typ)
	}
	size, rows := 1, 0
	for axis, text := range strings.FieldsFunc(shape, func(r rune) bool { return r == ',' || r == ' ' }) {
		length, err := strconv.ParseUint(text, 10, 31)
		if size *= int(length); err != nil || size >= 1<<31 {
			return 0, 0, fmt.Errorf("%.40q is not a shape that an array can have", typ)
		}
		if axis == 0 {
			rows = int(length)
		}
	}
	if rows == n {
		width = size / n
	}
	return size, width, nil
}

func checkArrayName(name string) error {
	odd := func(r rune) bool { return r != '_' && (r < '0' || r > '9') && (r|0x20 < 'a' || r|0x20 > 'z') }
	if name == "" || len(name) > maxArrayName || strings.ContainsFunc(name, odd) {
		return fmt.Errorf("the name %.80q is not 1 to %d letters, digits and underscores", name, maxArrayName)
	}
	return nil
}

func (e *engine) findArray(name string) (place int, found bool) {
	return slices.BinarySearchFunc(e.Arrays, name, func(a array, name string) int { return cmp.Compare(a.Name, name) })
}

func (a *array) size() int {
	if len(a.Columns) > 0 {
		return len(a.Columns) * len(a.Columns[0].Cells)
	}
	return len(a.Cells)
}

// at returns a number by its place in the caller's order, in which the last axis runs fastest.
func (a *array) at(i int) float64 {
	if width := len(a.Columns); width > 0 {
		return a.Columns[i%width].Cells[i/width]
	}
	return a.Cells[i]
}

// checkArrays checks a step's inputs of the kind "memory", and asks for the room that they need.
func (e *engine) checkArrays(inputs []sim.Input) error {
	count, numbers := len(e.Arrays), 0
	for _, in := range inputs {
		if in.Kind != "memory" {
			continue
		}
		size, err := 0, checkArrayName(in.Key)
		if err == nil && in.Value != "" {
			size, _, err = layoutOf(in.Value, e.n)
		}
		if err != nil {
			return err
		}
		if len(in.Args) != size || len(in.Agents) > 0 {
			return fmt.Errorf("%s is given whole, as %d numbers, and got %d", in.Key, size, len(in.Args))
		}
		if i, found := e.findArray(in.Key); found {
			numbers += max(size-e.Arrays[i].size(), 0)
		} else if in.Value != "" {
			count, numbers = count+1, numbers+size
		}
	}
	if count > maxArrays {
		return fmt.Errorf("a swarm keeps at most %d arrays", maxArrays)
	}
	return e.makeArrayRoom(numbers)
}

// makeArrayRoom counts the arrays' memory, with that many numbers more.
func (e *engine) makeArrayRoom(numbers int) error {
	for i := range e.Arrays {
		numbers += e.Arrays[i].size()
	}
	if more := 8*int64(numbers) - e.arrayBytes; more > 0 {
		if err := e.insist(func(e *engine) error { return e.room("the size of the memory arrays")(more) }); err != nil {
			return err
		}
		e.arrayBytes += more
	}
	return nil
}

// keepArray applies an input that checkArrays has passed. One without a type removes its array.
func (e *engine) keepArray(in sim.Input) {
	i, found := e.findArray(in.Key)
	if in.Value == "" {
		if found {
			e.Arrays = slices.Delete(e.Arrays, i, i+1)
		}
		return
	}
	if !found {
		e.Arrays = slices.Insert(e.Arrays, i, array{Name: in.Key})
	}
	a := &e.Arrays[i]
	if a.Type != in.Value {
		*a = array{Name: in.Key, Type: in.Value}
		if _, width, _ := layoutOf(in.Value, e.n); width > 0 && width <= widestRow {
			a.Columns = make([]arrayColumn, width)
		}
	}
	if len(a.Columns) == 0 {
		a.Cells = append(a.Cells[:0], in.Args...)
	}
	for k := range a.Columns {
		column := slices.Grow(a.Columns[k].Cells[:0], e.n)[:e.n]
		for agent := range column {
			column[agent] = in.Args[agent*len(a.Columns)+k]
		}
		a.Columns[k].Cells = column
	}
}

// restoredArrays validates the arrays of a state that was loaded.
func (e *engine) restoredArrays() error {
	for i := range e.Arrays {
		a := &e.Arrays[i]
		size, width, err := layoutOf(a.Type, e.n)
		if err := errors.Join(err, checkArrayName(a.Name)); err != nil {
			return fmt.Errorf("memory: %w", err)
		}
		if width > widestRow {
			width = 0
		}
		if i > 0 && e.Arrays[i-1].Name >= a.Name || len(a.Columns) != width || len(a.Cells) != size-width*e.n ||
			slices.ContainsFunc(a.Columns, func(c arrayColumn) bool { return len(c.Cells) != e.n }) {
			return fmt.Errorf("memory: the array %s is out of order, or is not a %s", a.Name, a.Type)
		}
	}
	return e.makeArrayRoom(0)
}

// offerArrays adds the arrays that have a row for each agent to the table "agents".
func (e *engine) offerArrays(rows *sim.Rows) {
	for _, a := range e.Arrays {
		for k, column := range a.Columns {
			name := "memory_" + a.Name
			if len(a.Columns) > 1 {
				name += "_" + strconv.Itoa(k)
			}
			copy(rows.Floats(name, e.n), column.Cells)
		}
	}
}

// tabulateArrays has a row for each number of each array.
func (e *engine) tabulateArrays(rows *sim.Rows) {
	n := 0
	for i := range e.Arrays {
		n += e.Arrays[i].size()
	}
	n = e.fitRows(rows, "memory", n, 5)
	names, agents, indexes, values := rows.Texts("name", n), rows.Ints("agent_id", n), rows.Ints("index", n), rows.Floats("value", n)
	for next, row := 0, 0; row < n; next++ {
		a := &e.Arrays[next]
		size, width, _ := layoutOf(a.Type, e.n)
		for i := range size {
			agent, index := -1, i
			if width > 0 {
				agent, index = i/width, i%width
			}
			put(names, row, a.Name)
			put(agents, row, int64(agent))
			put(indexes, row, int64(index))
			put(values, row, a.at(i))
			row++
		}
	}
}
