// Package export writes the tables and metrics of a world as it runs, or of a timeline's history.
package export

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/retick/retick/internal/files/table"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/timeline"
)

// Options say what to write. From and To are inclusive.
type Options struct {
	// Path, unless empty, gets the rows of the Table at each step.
	Path   string
	Format table.Format
	// Table and MaxBytes are those of [Output].
	Table    string
	MaxBytes int64
	// MetricsPath, unless empty, gets a CSV row of metrics for each step.
	MetricsPath string
	Force       bool

	// From and To are the branch's first and last steps if nil, and Every is 1 if zero.
	From, To *int64
	Every    int64
	// Columns are written after timestamp and what names a row. None means the agents' positions, or all of another table.
	Columns []string
	// Each, unless nil, is called after each step is written. Its error ends the export.
	Each func(done, total int64) error
}

// ErrRange marks steps that the branch does not have.
var ErrRange = errors.New("wrong range of steps")

// Steps returns the first and last step of the export, or an error that is [ErrRange].
func (o Options) Steps(tl *timeline.Timeline) (from, to int64, err error) {
	b := tl.Branch()
	from, to = *cmp.Or(o.From, new(tl.First())), *cmp.Or(o.To, &b.End)
	switch {
	case o.Every < 0:
		err = fmt.Errorf("%w: every is %d, and must be at least 1", ErrRange, o.Every)
	case min(from, to) < tl.First() || max(from, to) > b.End:
		err = fmt.Errorf("%w: %d to %d, where branch %q has %d to %d", ErrRange, from, to, b.Name, tl.First(), b.End)
	case from > to:
		err = fmt.Errorf("%w: from %d is after to %d", ErrRange, from, to)
	}
	return from, to, err
}

// Output returns the table, for a logger that is called only at the steps to write.
func (o Options) Output() Output {
	out := Output{Path: o.Path, Format: o.Format, Force: o.Force, Table: o.Table, MaxBytes: o.MaxBytes}
	if len(o.Columns) > 0 {
		out.Only, out.Columns = true, o.Columns
	}
	return out
}

// Run writes steps of the branch that tl is on, and moves tl. A wrong table or column is a *sim.ConfigError.
// Of a recording that cannot be replayed, it writes those of the steps that have a keyframe.
func Run(ctx context.Context, tl *timeline.Timeline, o Options) error {
	from, to, err := o.Steps(tl)
	if err != nil {
		return err
	}
	every, total := max(o.Every, 1), int64(0)
	for i := range (to-from)/every + 1 {
		if tl.Reachable(from + i*every) {
			total++
		}
	}
	if total == 0 {
		return fmt.Errorf("%w: none of those from %d to %d has a state that this build can read", ErrRange, from, to)
	}
	next := from
	return o.write(total, func() (int64, sim.World, error) {
		for !tl.Reachable(next) {
			next += every
		}
		err := tl.Seek(ctx, next, nil)
		next += every
		return tl.Current(), tl.World(), err
	})
}

// write exports that many states, which it asks for in order. The files appear only once they are
// whole, so after an error any earlier ones are as they were.
func (o Options) write(total int64, next func() (step int64, w sim.World, err error)) (err error) {
	var rows *Logger
	var metrics *MetricsLogger
	var drafts []table.FileWriter
	defer func() {
		for _, d := range drafts {
			err = errors.Join(err, d.Discard())
		}
	}()
	draft := func(path string, format table.Format) (table.FileWriter, error) {
		d, err := table.CreateDraft(path, cmp.Or(format, table.CSV), o.Force)
		if err == nil {
			drafts = append(drafts, d)
		}
		return d, err
	}
	for i := range total {
		step, w, err := next()
		if err == nil && i == 0 && o.Path != "" {
			if rows, err = planLogger(o.Output(), w); err == nil {
				rows.writer, err = draft(o.Path, o.Format)
			}
		}
		if err == nil && i == 0 && o.MetricsPath != "" {
			metrics = new(MetricsLogger)
			metrics.writer, err = draft(o.MetricsPath, table.CSV)
		}
		if err == nil {
			err = errors.Join(rows.Log(step, w), metrics.Log(step, w))
		}
		if err == nil && o.Each != nil {
			err = o.Each(i+1, total)
		}
		if err != nil {
			return err
		}
	}
	if empty := rows.Warnings("output_table"); empty != nil && (o.From == nil || *o.From == 0) { // Later, all may have died.
		return &sim.ConfigError{Key: "output_table", Cause: empty[0]}
	}
	if err := rows.Close(); err != nil {
		return err
	}
	return metrics.Close()
}
