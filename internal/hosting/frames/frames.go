// Package frames reads a range of time from a run: a folder with one Parquet part for each logged step.
//
// It picks the parts by the step in their names, and decodes only the columns asked for. Of the
// parts out of range it reads at most one footer, to learn how long a step lasts.
package frames

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/retick/retick/internal/core/suggest"
	"github.com/retick/retick/sim"
)

// ErrNoColumn marks a query for a column that the run lacks.
var ErrNoColumn = errors.New("unknown column")

// Part is the file of one step.
type Part struct {
	Name string
	Step int64
}

// List returns a run's parts in step order.
func List(run fs.FS) ([]Part, error) {
	entries, err := fs.ReadDir(run, ".")
	var parts []Part
	for _, entry := range entries {
		stem, ok := strings.CutSuffix(entry.Name(), ".parquet")
		step, err := strconv.ParseInt(stem[len(strings.TrimRight(stem, "0123456789")):], 10, 64)
		if ok && err == nil && entry.Type().IsRegular() && stem[0] != '.' && stem[0] != '_' {
			parts = append(parts, Part{entry.Name(), step})
		}
	}
	slices.SortFunc(parts, func(a, b Part) int { return cmp.Compare(a.Step, b.Step) })
	return parts, err
}

// Slice is some columns of a run, over a range of time.
type Slice struct {
	// Columns holds the names and types, with no cells.
	Columns []sim.Column
	// BytesRead counts what has been read from the parts so far.
	BytesRead int64

	run         fs.FS
	parts       []Part
	stepSeconds float64
}

// Select picks the rows whose timestamp lies in [from, to], give or take half a step. No names means all columns.
func Select(run fs.FS, from, to float64, names []string) (*Slice, error) {
	parts, err := List(run)
	if err != nil {
		return nil, err
	}
	// A run of step 0 alone does not tell how long a step is, and gets no slack.
	s := &Slice{run: run, stepSeconds: 1e-300}
	if len(parts) == 0 {
		return s, nil
	}
	if err := s.survey(parts); err != nil {
		return nil, err
	}
	// Each bound goes to the nearest step, and a tie goes inwards: 0.5 to 2.5 is steps 1 and 2.
	const tie = 1e-9
	first, last := math.Ceil(from/s.stepSeconds-0.5+tie), math.Floor(to/s.stepSeconds+0.5-tie)
	s.parts = slices.DeleteFunc(parts, func(p Part) bool { return float64(p.Step) < first || float64(p.Step) > last })
	return s, s.keep(names)
}

// survey learns the columns and the length of a step from the last part that can be read. The
// very last may be one that is still being written.
func (s *Slice) survey(parts []Part) (err error) {
	const tries = 3
	for i := len(parts) - 1; i >= max(len(parts)-tries, 0); i-- {
		var f *partFile
		if f, err = s.open(parts[i]); err != nil {
			continue
		}
		s.Columns = f.columns()
		if parts[i].Step > 0 && f.timestamp > 0 {
			s.stepSeconds = f.timestamp / float64(parts[i].Step)
		}
		f.close()
		if f.NumRows() > 0 {
			return nil
		}
		return s.surveyBefore(parts[:i])
	}
	return err
}

// surveyBefore finds a part with rows in a run whose agents died out, since an empty part has no timestamp.
func (s *Slice) surveyBefore(parts []Part) error {
	for _, part := range parts {
		if part.Step == 0 {
			continue
		}
		f, err := s.open(part)
		if err != nil {
			return err
		}
		f.close()
		if f.NumRows() > 0 {
			s.stepSeconds = f.timestamp / float64(part.Step)
			break
		}
	}
	return nil
}

func (s *Slice) keep(names []string) error {
	if len(names) == 0 {
		return nil
	}
	all := make([]string, len(s.Columns))
	for i, c := range s.Columns {
		all[i] = c.Name
	}
	var kept []sim.Column
	for i, name := range names {
		at := slices.Index(all, name)
		if at < 0 {
			return fmt.Errorf("%w %.80q: the run has %s%s", ErrNoColumn, name, strings.Join(all, ", "), suggest.Hint(name, all))
		}
		if !slices.Contains(names[:i], name) {
			kept = append(kept, s.Columns[at])
		}
	}
	s.Columns = kept
	return nil
}

// Each calls yield with the rows in order, a batch at a time. The batch is reused.
func (s *Slice) Each(yield func(batch []sim.Column) error) error {
	batch := slices.Clone(s.Columns)
	for _, part := range s.parts {
		f, err := s.open(part)
		if err != nil {
			return err
		}
		if f.NumRows() > 0 && math.Abs(f.timestamp/s.stepSeconds-float64(part.Step)) > 0.5 {
			err = fmt.Errorf("%s: its timestamp %g does not fit the step in its name", part.Name, f.timestamp)
		} else {
			err = f.decode(batch, yield)
		}
		f.close()
		if err != nil {
			return err
		}
	}
	return nil
}
