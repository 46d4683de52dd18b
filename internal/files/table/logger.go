package table

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/retick/retick/internal/core/suggest"
	"github.com/retick/retick/sim"
)

// Output says how a world's agents are logged.
type Output struct {
	// Path is empty for no output.
	Path   string
	Format Format
	// Table names the world's table. Empty means the agents.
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

// Logger writes a row for each agent at each logged step. A nil Logger writes nothing.
type Logger struct {
	writer Writer
	every  int64
	rows   sim.Rows
	// batch has the table's columns, in order, and own says which of them are the caller's.
	batch []sim.Column
	own   []string
	// While open, the caller may still add columns, and held is the batch of heldStep, if any.
	open     bool
	held     []sim.Column
	heldStep int64
	times    []float64
	steps    []int64
}

// NewLogger checks the columns against a world and creates the output. It returns nil if there is no Path.
func NewLogger(out Output, w sim.World) (*Logger, error) {
	if out.Path == "" {
		return nil, nil
	}
	l := &Logger{every: max(out.Every, 1), open: out.CallerColumns}
	err := l.choose(out, w)
	if err == nil {
		l.writer, err = Create(out.Path, cmp.Or(out.Format, CSV), out.Force)
	}
	if err != nil {
		return nil, err
	}
	return l, nil
}

func (l *Logger) choose(out Output, w sim.World) error {
	offered := sim.Rows{Want: []string{}}
	if t, ok := w.(sim.Tabulator); ok {
		t.Tabulate("agents", &offered)
	}
	if len(offered.Columns) == 0 {
		return sim.BadKey("output_path", "this model has no table of agents to write; use --metrics or --record")
	}
	all := []string{"timestamp", "step"}
	for _, c := range offered.Columns {
		all = append(all, c.Name)
	}
	names := []string{"timestamp", "agent_id"}
	var faults []error
	if !out.Only {
		names = slices.Concat(expand("timestamp", all), expand("agent_id", all), expand("position", all))
	}
	for _, typed := range out.Columns {
		found := expand(typed, all)
		switch {
		case len(found) > 0:
		case out.CallerColumns:
			found, l.own = []string{typed}, append(l.own, typed)
		default:
			faults = append(faults, sim.BadKey("output_columns", "there is no column %.40q, only %s%s", typed, strings.Join(all, ", "), suggest.Hint(typed, all)))
		}
		names = append(names, found...)
	}
	for _, name := range names {
		if !slices.Contains(l.rows.Want, name) {
			l.rows.Want, l.batch = append(l.rows.Want, name), append(l.batch, sim.Column{Name: name, Type: sim.FloatColumn})
		}
	}
	l.rows.Want = append(l.rows.Want, "agent_id")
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

// Log writes the world's agents if the step is due. Call it at every step, from the first.
// Own columns need [Output.CallerColumns]. In a step that does not give one, its cells are empty.
func (l *Logger) Log(step int64, w sim.World, own ...sim.Column) error {
	if l == nil {
		return nil
	}
	if err := l.Admit(own); err != nil {
		return err
	}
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
	l.rows.Reset()
	if t, ok := w.(sim.Tabulator); ok {
		t.Tabulate("agents", &l.rows)
	}
	seconds := 1.0
	if t, ok := w.(sim.Timed); ok {
		seconds = t.StepSeconds()
	}
	n, err := CountRows(l.rows.Columns)
	for i, c := range l.batch {
		found, _ := l.rows.Column(c.Name)
		switch {
		case c.Name == "timestamp":
			l.times = repeat(l.times, float64(step)*seconds, n)
			found = sim.Column{Type: sim.FloatColumn, Floats: l.times}
		case c.Name == "step":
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
	if w, ok := l.writer.(*csvFile); ok && err == nil {
		w.flush()
		err = w.err
	}
	return err
}

// Close finishes the output.
func (l *Logger) Close() error {
	if l == nil {
		return nil
	}
	return errors.Join(l.release(), l.writer.Close())
}
