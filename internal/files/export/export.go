// Package export writes the tables and metrics of a world as it runs, or of a timeline's history.
package export

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/retick/retick/internal/files/table"
	"github.com/retick/retick/timeline"
)

// Options say what to write. From and To are inclusive.
type Options struct {
	// Path, unless empty, gets a row for each agent at each step.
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
	// Columns are written after timestamp and agent_id. None means the positions.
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

// Output returns the table of agents, for a logger that is called only at the steps to write.
func (o Options) Output() Output {
	out := Output{Path: o.Path, Format: o.Format, Force: o.Force, Table: o.Table, MaxBytes: o.MaxBytes}
	if len(o.Columns) > 0 {
		out.Only, out.Columns = true, append([]string{"timestamp", "agent_id"}, o.Columns...)
	}
	return out
}

// Run writes steps of the branch that tl is on, and moves tl. A wrong column is a *sim.ConfigError.
func Run(ctx context.Context, tl *timeline.Timeline, o Options) (err error) {
	from, to, err := o.Steps(tl)
	if err != nil {
		return err
	}
	if err := tl.Seek(ctx, from, nil); err != nil {
		return err
	}
	agents, err := NewLogger(o.Output(), tl.World())
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, agents.Close()) }()
	metrics, err := NewMetricsLogger(o.MetricsPath, o.Force)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, metrics.Close()) }()

	every := max(o.Every, 1)
	total := (to-from)/every + 1
	for i := range total {
		step := from + i*every
		if err := tl.Seek(ctx, step, nil); err != nil {
			return err
		}
		err := errors.Join(agents.Log(step, tl.World()), metrics.Log(step, tl.World()))
		if err == nil && o.Each != nil {
			err = o.Each(i+1, total)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
