package schedules

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/retick/retick/internal/files/table"
	"github.com/retick/retick/sim"
)

// memoryKind is the input that stores an outside controller's named array. A table gives one in the
// columns that export writes for it: memory_NAME, or memory_NAME_0, memory_NAME_1 and so on.
const memoryKind = "memory"

// An array is the columns of one name, and the rows that were read from them.
type array struct {
	name    string
	columns []int
	flat    bool                          // its one column has no number
	rows    map[int64]map[int64][]float64 // by step and agent
}

func (t *inputsTable) findArrays() error {
	if !slices.ContainsFunc(t.model.Inputs, func(k sim.InputKind) bool { return k.Name == memoryKind && k.PerAgent && len(k.Args) == 0 }) {
		return nil
	}
	parts := map[string]map[int]int{} // by name and number, which is -1 if there is none
	for at, header := range t.Header {
		// An array's name keeps its letter case, unless the whole header was restyled, as in "Memory Sum".
		if header = strings.TrimSpace(header); !strings.HasPrefix(header, memoryKind+"_") {
			header = table.ColumnName(header)
		}
		name, found := strings.CutPrefix(header, memoryKind+"_")
		if _, err := strconv.Atoi(name); !found || err == nil || t.keys[at] != "" {
			continue
		}
		number := -1
		if cut := strings.LastIndexByte(name, '_'); cut > 0 {
			if n, err := strconv.ParseUint(name[cut+1:], 10, 16); err == nil {
				name, number = name[:cut], int(n)
			}
		}
		if parts[name] == nil {
			parts[name] = map[int]int{}
		}
		if other, taken := parts[name][number]; taken {
			return t.Errorf("columns %d and %d are both %.40q", other+1, at+1, header)
		}
		parts[name][number] = at
	}
	for _, name := range slices.Sorted(maps.Keys(parts)) {
		a := &array{name: name, rows: map[int64]map[int64][]float64{}}
		for i, number := range slices.Sorted(maps.Keys(parts[name])) {
			if a.flat = number < 0; number != i && (!a.flat || len(parts[name]) > 1) {
				return t.Errorf("the columns of the array %.40q must be numbered from 0, with no gap", name)
			}
			a.columns = append(a.columns, parts[name][number])
		}
		t.arrays = append(t.arrays, a)
	}
	return nil
}

// readArrays takes the row's cells of each array, and reports whether it has any.
func (t *inputsTable) readArrays(step int64) (some bool, err error) {
	for _, a := range t.arrays {
		if !t.anyFilled(a.columns) {
			continue
		}
		if t.agent < 0 {
			return false, t.Errorf("memory_%.40s needs a column agent_id", a.name)
		}
		agent, err := t.agentOfRow(step, memoryKind+"_"+a.name)
		if err != nil {
			return false, err
		}
		if a.rows[step] == nil {
			a.rows[step] = map[int64][]float64{}
		}
		if a.rows[step][agent], err = t.numbers(a.columns); err != nil {
			return false, err
		}
		some = true
	}
	return some, nil
}

// addArrays makes an input of each array at each step. An array is stored whole, so it can have no gap.
func (t *inputsTable) addArrays(file string) (err error) {
	for _, a := range t.arrays {
		for _, step := range slices.Sorted(maps.Keys(a.rows)) {
			rows := a.rows[step]
			in := sim.Input{Kind: memoryKind, Key: a.name, Value: fmt.Sprintf("float64[%d,%d]", len(rows), len(a.columns))}
			if a.flat {
				in.Value = fmt.Sprintf("float64[%d]", len(rows))
			}
			for agent := range int64(len(rows)) {
				if in.Args = append(in.Args, rows[agent]...); rows[agent] == nil {
					err = cmp.Or(err, error(&sim.ConfigError{File: file, Cause: fmt.Sprintf(
						"memory_%.40s has no row for agent %d at step %d; give every agent's", a.name, agent, step)}))
				}
			}
			t.inputs[step] = append(t.inputs[step], in)
		}
	}
	return err
}
