// Package schedules reads the inputs that a run is to get, by step, from a table.
package schedules

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/retick/retick/internal/core/suggest"
	"github.com/retick/retick/internal/files/config"
	"github.com/retick/retick/internal/files/table"
	"github.com/retick/retick/internal/files/textfile"
	"github.com/retick/retick/sim"
)

// inputsTable is a CSV of inputs, with the place of each column that it has, or -1.
type inputsTable struct {
	*table.CSVReader
	model                         sim.Description
	step, kind, key, value, agent int
	args                          map[string][]int // by kind
	keys                          map[int]string   // the columns named after a key
	inputs                        map[int64][]sim.Input
	seen                          map[agentRow]int // its line
	arrays                        []*array
}

type agentRow struct {
	step, agent int64
	kind        string
}

// Read reads a CSV of inputs by step. Its faults are [*sim.ConfigError], all at once.
//
// Beside a step, a row has a key and a value, or cells under live keys' own names, or the arguments
// of one of the model's kinds of input. It needs a kind only where two take the same arguments.
func Read(name string, contents io.Reader, model sim.Description) (map[int64][]sim.Input, error) {
	known := []string{"step", "kind", "key", "value", "agent_id"}
	for _, k := range model.Inputs {
		known = append(known, k.Args...)
	}
	r, err := table.NewCSVReader(name, contents, known)
	if err != nil {
		return nil, err
	}
	t := &inputsTable{CSVReader: r, model: model, inputs: map[int64][]sim.Input{}, seen: map[agentRow]int{}}
	if err := t.findColumns(); err != nil {
		return nil, err
	}
	const mostFaults = 100
	var faults []error
	for len(faults) < mostFaults && r.Next() {
		if err := t.readRow(); err != nil {
			faults = append(faults, err)
		}
	}
	return t.inputs, config.Join(append(faults, cmp.Or(r.Err(), t.addArrays(name)))...)
}

func (t *inputsTable) findColumns() error {
	t.step, t.kind, t.key, t.value = t.Column("step"), t.Column("kind"), t.Column("key"), t.Column("value")
	for _, name := range []string{"agent_id", "agent", "id"} {
		if t.agent = t.Column(name); t.agent >= 0 {
			break
		}
	}
	t.args, t.keys = map[string][]int{}, map[int]string{}
	used := []int{t.step, t.kind, t.key, t.value, t.agent}
	for _, k := range t.model.Inputs {
		for _, arg := range k.Args {
			t.args[k.Name] = append(t.args[k.Name], t.argColumn(k, arg))
		}
		for i := 0; k.PerAgent && len(k.Args) == 0 && t.Column(numbered(k, i)) >= 0; i++ {
			t.args[k.Name] = append(t.args[k.Name], t.Column(numbered(k, i)))
		}
		used = append(used, t.args[k.Name]...)
	}
	var live []string
	for _, p := range t.model.Params {
		if p.Live {
			live = append(live, p.Key)
		}
		if at := t.Column(p.Key); at >= 0 && !slices.Contains(used, at) {
			t.keys[at] = p.Key
		}
	}
	for at, name := range t.Header { // The cells of a table are keys too, as in scout.speed_limit.
		if p, err := t.model.Param(table.ColumnName(name)); err == nil && t.keys[at] == "" && strings.Contains(p.Key, ".") {
			t.keys[at] = p.Key
		}
	}
	for i, name := range t.Header {
		if at := t.Column(textfile.Name(name)); at >= 0 && at != i && (slices.Contains(used, at) || t.keys[at] != "") {
			return t.Errorf("columns %d and %d are both %.40q", at+1, i+1, name)
		}
		if textfile.Garbled(table.ColumnName(name)) && slices.Contains(live, table.ColumnName(strings.ReplaceAll(name, "\ufffd", ""))) {
			return t.Errorf("column %d: %.40q %s", i+1, name, textfile.NotUTF8)
		}
		// Unused columns are allowed, but passing over a misspelt key would quietly change a result.
		if hint := suggest.Hint(textfile.Name(name), live); hint != "" && strings.Contains(name, "_") && t.keys[i] == "" && !slices.Contains(used, i) {
			return t.Errorf("column %d: %.40q is not a key%s", i+1, name, hint)
		}
	}
	if t.step < 0 {
		return t.Errorf("there is no column step")
	}
	return t.findArrays()
}

// agentArg is the argument by which an input that is not per-agent names its agent.
const agentArg = "agent"

func (t *inputsTable) argColumn(k sim.InputKind, arg string) int {
	switch at := t.Column(arg); {
	case at >= 0:
		return at
	case arg == agentArg && t.isEvent(k):
		return t.agent
	case k.PerAgent && len(k.Args) == 1: // As in a column transmit.
		return t.Column(k.Name)
	}
	return -1
}

// isEvent reports whether k is one of several kinds that name an agent, as fail and place do. A cell
// with an agent's ID then says nothing about a row's kind.
func (t *inputsTable) isEvent(k sim.InputKind) bool {
	return slices.Contains(k.Args, agentArg) && slices.ContainsFunc(t.model.Inputs, func(other sim.InputKind) bool {
		return other.Name != k.Name && slices.Contains(other.Args, agentArg)
	})
}

// eventOfRow returns the event that a row with no other input must be, by the arguments beside its agent.
func (t *inputsTable) eventOfRow() (kinds []sim.InputKind) {
	for _, k := range t.model.Inputs {
		blank := func(column int) bool { return t.Text(column) == "" }
		if t.isEvent(k) && len(k.Args) > 1 && !slices.ContainsFunc(t.args[k.Name], blank) {
			kinds = append(kinds, k)
		}
	}
	if len(kinds) > 1 {
		return nil
	}
	return kinds
}

func (t *inputsTable) anyFilled(columns []int) bool {
	return slices.ContainsFunc(columns, func(column int) bool { return t.Text(column) != "" })
}

func (t *inputsTable) numbers(columns []int) (values []float64, err error) {
	for _, column := range columns {
		v, err := t.Number(column)
		if err != nil {
			return nil, err
		}
		values = append(values, v)
	}
	return values, nil
}

// agentOfRow refuses an agent that has been given that already in this step.
func (t *inputsTable) agentOfRow(step int64, what string) (int64, error) {
	agent, err := t.whole(t.agent)
	if err != nil {
		return 0, err
	}
	row := agentRow{step, agent, what}
	if line := t.seen[row]; line != 0 {
		return 0, t.Errorf("agent %d already has %.80s at step %d, on line %d", agent, what, step, line)
	}
	t.seen[row] = t.Line
	return agent, nil
}

// numbered names the ith argument of a kind that names none: message_0 for "messages".
func numbered(k sim.InputKind, i int) string {
	return strings.TrimSuffix(k.Name, "s") + "_" + strconv.Itoa(i)
}

func (t *inputsTable) whole(column int) (int64, error) {
	v, err := t.Number(column)
	if err == nil && (v < 0 || v != math.Floor(v) || v > 1<<53) {
		err = t.Errorf("column %s: %.40q is not a whole number from 0 up", t.Header[column], t.Text(column))
	}
	return int64(v), err
}

func (t *inputsTable) readRow() error {
	step, err := t.whole(t.step)
	if err != nil {
		return err
	}
	named := textfile.Name(t.Text(t.kind))
	kinds, err := t.kindsOfRow(named)
	if err != nil {
		return err
	}
	sets, err := t.sets(named == sim.SetKind)
	if err != nil {
		return err
	}
	remembers, err := t.readArrays(step)
	if err != nil {
		return err
	}
	if remembers {
		kinds = slices.DeleteFunc(kinds, func(k sim.InputKind) bool { return k.Name == memoryKind })
	} else if len(kinds)+len(sets) == 0 {
		if kinds = t.eventOfRow(); len(kinds) == 0 {
			return t.Errorf("the row has no input: give a key and a value%s", t.otherKinds())
		}
	}
	t.inputs[step] = append(t.inputs[step], sets...)
	for _, k := range kinds {
		if err := t.add(step, k); err != nil {
			return err
		}
	}
	return nil
}

func (t *inputsTable) otherKinds() (text string) {
	for _, k := range t.model.Inputs {
		args := k.Args
		if k.PerAgent && len(args) == 0 {
			args = []string{numbered(k, 0), "..."}
		}
		if k.PerAgent && len(k.Args) == 0 && k.Name == memoryKind {
			args = []string{"memory_NAME"}
		}
		if k.PerAgent {
			args = append([]string{"agent_id"}, args...)
		}
		text += fmt.Sprintf(", or the kind %s (%s)", k.Name, strings.Join(args, ", "))
	}
	return text
}

// kindsOfRow returns the kind that the row names, or else those that it has arguments for.
func (t *inputsTable) kindsOfRow(named string) (kinds []sim.InputKind, err error) {
	for _, k := range t.model.Inputs {
		filled := t.anyFilled(t.args[k.Name]) && !t.isEvent(k)
		if named != textfile.Name(k.Name) && (named != "" || !filled) {
			continue
		}
		for _, other := range kinds {
			if slices.ContainsFunc(k.Args, func(arg string) bool { return slices.Contains(other.Args, arg) }) {
				return nil, t.Errorf("the row could be %s or %s; say which in a column kind", other.Name, k.Name)
			}
		}
		kinds = append(kinds, k)
	}
	if len(kinds) == 0 && named != "" && named != sim.SetKind {
		return nil, t.Errorf("column kind: %v", t.model.CheckInput(sim.Input{Kind: named}))
	}
	return kinds, nil
}

func (t *inputsTable) sets(wanted bool) (sets []sim.Input, err error) {
	for column := range t.Header {
		key := t.keys[column]
		switch {
		case column == t.value && (wanted || t.Text(t.key)+t.Text(t.value) != ""):
			if key = textfile.Name(t.Text(t.key)); key == "" {
				return nil, t.Errorf("the row has a value but no key; name it in a column key")
			}
		case key == "" || t.Text(column) == "":
			continue
		}
		in, err := t.set(key, column)
		if err != nil {
			return nil, err
		}
		sets = append(sets, in)
	}
	if t.value < 0 && t.Text(t.key) != "" {
		return nil, t.Errorf("there is a column key, but no column value")
	}
	return sets, nil
}

func (t *inputsTable) set(key string, column int) (sim.Input, error) {
	value := t.Text(column)
	p, _ := t.model.Param(key) // Change reports an unknown key.
	if _, notPlain := strconv.ParseInt(value, 10, 64); notPlain != nil && (p.Type == sim.FloatParam || p.Type == sim.IntParam) {
		v, err := t.Number(column)
		if err != nil {
			return sim.Input{}, err
		}
		value = strconv.FormatFloat(v, 'g', -1, 64)
	}
	in, err := config.Change(t.model, key, value)
	if err != nil {
		return in, t.Errorf("%v", err)
	}
	return in, nil
}

// add appends the row's input of one kind. A step's rows of a per-agent kind make one input.
func (t *inputsTable) add(step int64, k sim.InputKind) error {
	in := sim.Input{Kind: k.Name}
	if i := slices.Index(t.args[k.Name], -1); i >= 0 {
		return t.Errorf("%s needs a column %s", k.Name, k.Args[i])
	}
	var err error
	if in.Args, err = t.numbers(t.args[k.Name]); err != nil {
		return err
	}
	list := t.inputs[step]
	if !k.PerAgent {
		t.inputs[step] = append(list, in)
		return nil
	}
	if t.agent < 0 || len(in.Args) == 0 {
		return t.Errorf("a column is missing: give a key and a value%s", t.otherKinds())
	}
	agent, err := t.agentOfRow(step, k.Name)
	if err != nil {
		return err
	}
	at := slices.IndexFunc(list, func(other sim.Input) bool { return other.Kind == k.Name })
	if at < 0 {
		at, list = len(list), append(list, sim.Input{Kind: k.Name})
	}
	list[at].Args, list[at].Agents = append(list[at].Args, in.Args...), append(list[at].Agents, agent)
	t.inputs[step] = list
	return nil
}
