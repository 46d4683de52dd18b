package export

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/retick/retick/internal/core/suggest"
	"github.com/retick/retick/internal/files/table"
	"github.com/retick/retick/sim"
)

// Output says how a table of a world is logged.
type Output struct {
	// Path is empty for no output.
	Path   string
	Format table.Format
	// Table names the world's table. Empty means the agents, or else the first that it has.
	Table string
	// MaxBytes bounds the rows of one step, before they are built. Zero is no bound.
	MaxBytes int64
	// Every is the number of steps from one logged step to the next.
	Every int64
	// Columns adds to timestamp, agent_id and the positions. "all" stands for every column, and a
	// name such as "velocity" for its _x, _y and _z. With Only, they take the place of the positions.
	Columns []string
	Only    bool
	Force   bool
	// CallerColumns lets Log take columns of the caller's own. Columns may then name them, or the
	// second call of Log shows them: the first step's rows are held back until then.
	CallerColumns bool
}

// Logger writes the rows of one of a world's tables at each logged step. A nil Logger writes nothing.
type Logger struct {
	writer table.FileWriter
	// used is set once Log is called.
	used  bool
	table string
	every int64
	rows  sim.Rows
	// batch has the table's columns, in order. Of those, own are the caller's and clock the logger's.
	batch      []sim.Column
	own, clock []string
	// While open, the caller may still add columns, and held is the batch of heldStep, if any.
	open     bool
	held     []sim.Column
	heldStep int64
	times    []float64
	steps    []int64
	// others names the world's further tables, for as long as the table was not asked for and had no row.
	others []string
}

// NewLogger checks the columns against a world and creates the output. It returns nil if there is no Path.
func NewLogger(out Output, w sim.World) (*Logger, error) {
	if out.Path == "" {
		return nil, nil
	}
	l, err := planLogger(out, w)
	if err == nil {
		l.writer, err = table.Create(out.Path, cmp.Or(out.Format, table.CSV), out.Force)
	}
	if err != nil {
		return nil, err
	}
	return l, nil
}

// planLogger returns a logger that still needs its writer.
func planLogger(out Output, w sim.World) (*Logger, error) {
	l := &Logger{table: out.Table, every: max(out.Every, 1), open: out.CallerColumns, rows: sim.Rows{MaxBytes: out.MaxBytes}}
	tables := sim.Tables(w)
	switch {
	case l.table != "":
		if i := slices.IndexFunc(tables, func(name string) bool { return strings.EqualFold(name, l.table) }); i >= 0 && !slices.Contains(tables, l.table) {
			l.table = tables[i]
		}
	case len(tables) == 0:
		return nil, sim.BadKey("output_path", "this model has no table of agents to write; use --metrics or --record")
	default:
		l.table, l.others = tables[0], tables[1:]
	}
	offered := sim.Rows{Want: []string{}}
	if err := sim.Tabulate(w, l.table, &offered); errors.Is(err, sim.ErrNoTable) {
		return nil, sim.BadKey("output_table", "%v", err)
	} else if err != nil {
		return nil, err
	}
	return l, l.choose(out, &offered)
}

// identities are the columns that say what a row is about. A table has the first set that it offers.
var identities = [][]string{{"agent_id"}, {"sender", "receiver"}, {"source", "target"}, {"from", "to"}, {"position_x", "position_y"}}

func (l *Logger) choose(out Output, offered *sim.Rows) error {
	has := func(name string) bool { _, ok := offered.Column(name); return ok }
	l.clock = slices.DeleteFunc([]string{"timestamp", "step"}, func(name string) bool { return l.table != "agents" && has(name) })
	all := slices.Clone(l.clock)
	for _, c := range offered.Columns {
		all = append(all, c.Name)
	}
	names := []string{"timestamp"}
	if i := slices.IndexFunc(identities, func(set []string) bool { return has(set[0]) && has(set[len(set)-1]) }); i >= 0 {
		names = append(names, identities[i]...)
	}
	switch {
	case l.table != "agents" && len(out.Columns) == 0:
		names = append(names[:1], all[len(l.clock):]...)
	case l.table == "agents" && !out.Only:
		names = append(names, expand("position", all)...)
	}
	var faults []error
	for _, typed := range out.Columns {
		found := expand(typed, all)
		switch {
		case len(found) > 0:
		case out.CallerColumns:
			found, l.own = []string{typed}, append(l.own, typed)
		default:
			faults = append(faults, sim.BadKey("output_columns", "there is no column %.40q, only %.2000s%s", typed, strings.Join(all, ", "), suggest.Hint(typed, all)))
		}
		names = append(names, found...)
	}
	for _, name := range names {
		if !slices.Contains(l.rows.Want, name) {
			l.rows.Want, l.batch = append(l.rows.Want, name), append(l.batch, sim.Column{Name: name, Type: sim.FloatColumn})
		}
	}
	l.rows.Want = append(l.rows.Want, offered.Columns[0].Name) // It gives the number of rows.
	return errors.Join(faults...)
}

// expand returns the columns that a typed name stands for.
func expand(typed string, all []string) []string {
	typed = strings.ToLower(typed)
	typed = cmp.Or(map[string]string{"velocities": "velocity", "positions": "position"}[typed], typed)
	if slices.Contains(all, typed) {
		return []string{typed}
	}
	return slices.DeleteFunc(slices.Clone(all), func(name string) bool {
		return typed != "all" && name != typed+"_x" && name != typed+"_y" && name != typed+"_z"
	})
}

// Log writes the world's rows if the step is due. Call it at every step, from the first.
// Own columns need [Output.CallerColumns]. In a step that does not give one, its cells are empty.
func (l *Logger) Log(step int64, w sim.World, own ...sim.Column) error {
	if l == nil {
		return nil
	}
	if err := l.Admit(own); err != nil {
		return err
	}
	l.used = true
	first := l.open && l.held == nil
	if !first {
		if err := l.release(); err != nil {
			return err
		}
	}
	if step%l.every != 0 {
		return nil
	}
	if err := l.fill(step, w, own); err != nil {
		return err
	}
	if !first {
		return l.writer.Write(step, l.batch)
	}
	l.held, l.heldStep, l.rows.Columns, l.times, l.steps = slices.Clone(l.batch), step, nil, nil, nil
	return nil
}

// Admit returns the error that Log would for the names of these columns, so that a caller can
// refuse a step before taking it.
func (l *Logger) Admit(own []sim.Column) error {
	if l == nil {
		return nil
	}
	for _, c := range own {
		at := slices.IndexFunc(l.batch, func(b sim.Column) bool { return b.Name == c.Name })
		switch {
		case at >= 0 && !slices.Contains(l.own, c.Name):
			return fmt.Errorf("the column %.40q is the engine's; choose another name", c.Name)
		case at >= 0:
			l.batch[at].Type = c.Type
		case !l.open:
			return fmt.Errorf("the output has no column %.40q; give it in the first step, or name it in output_columns", c.Name)
		default:
			l.own, l.batch = append(l.own, c.Name), append(l.batch, sim.Column{Name: c.Name, Type: c.Type})
		}
	}
	return nil
}

// release fixes the columns, and writes the step that was held back.
func (l *Logger) release() error {
	held := l.held
	if l.open, l.held = false, nil; held == nil {
		return nil
	}
	for i, c := range l.batch {
		if i == len(held) {
			held = append(held, sim.Column{Name: c.Name})
		}
		if held[i].Len() == 0 {
			held[i].Type = c.Type
		}
	}
	return l.writer.Write(l.heldStep, held)
}

func (l *Logger) fill(step int64, w sim.World, own []sim.Column) error {
	if err := sim.Tabulate(w, l.table, &l.rows); err != nil {
		return fmt.Errorf("step %d: %w", step, err)
	}
	seconds := 1.0
	if t, ok := w.(sim.Timed); ok {
		seconds = t.StepSeconds()
	}
	n, err := table.CountRows(l.rows.Columns)
	if n > 0 {
		l.others = nil
	}
	for i, c := range l.batch {
		found, _ := l.rows.Column(c.Name)
		switch clock := slices.Contains(l.clock, c.Name); {
		case clock && c.Name == "timestamp":
			l.times = repeat(l.times, float64(step)*seconds, n)
			found = sim.Column{Type: sim.FloatColumn, Floats: l.times}
		case clock:
			l.steps = repeat(l.steps, step, n)
			found = sim.Column{Type: sim.IntColumn, Ints: l.steps}
		case slices.Contains(l.own, c.Name):
			found, _ = (&sim.Rows{Columns: own}).Column(c.Name)
		}
		found.Name, found.Type = c.Name, cmp.Or(found.Type, c.Type)
		l.batch[i] = found
	}
	return err
}

func repeat[T any](cells []T, value T, n int) []T {
	cells = slices.Grow(cells[:0], n)[:n]
	for i := range cells {
		cells[i] = value
	}
	return cells
}

// Flush hands the CSV rows so far to the operating system. Parts never wait.
func (l *Logger) Flush() error {
	if l == nil {
		return nil
	}
	err := l.release()
	if w, ok := l.writer.(interface{ Flush() error }); ok && err == nil {
		err = w.Flush()
	}
	return err
}

// Warnings tells, once all steps are logged, of an output that is only a header. option is how the user names a table.
func (l *Logger) Warnings(option string) []string {
	if l == nil || len(l.others) == 0 {
		return nil
	}
	return []string{fmt.Sprintf("the table %s has no rows in these steps; with %s, choose %s", l.table, option, strings.Join(l.others, " or "))}
}

// Close finishes the output. A run that failed before its first step leaves any earlier output as it was.
func (l *Logger) Close() error {
	if l == nil {
		return nil
	}
	if !l.used {
		return l.writer.Discard()
	}
	return errors.Join(l.release(), l.writer.Close())
}
