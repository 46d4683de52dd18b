package sweep

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"

	"github.com/retick/retick/internal/files/table"
	"github.com/retick/retick/internal/sweep/report"
	"github.com/retick/retick/sim"
)

const batchRows = 4096

// Summary is how far a study has come.
type Summary struct {
	Runs   int64 `json:"runs"`
	Done   int64 `json:"done"`
	Failed int64 `json:"failed"`
	// Results and Report are the paths of results.csv and report.html. They are empty until all runs are done.
	Results string `json:"results"`
	Report  string `json:"report"`
	// Warnings tells of the runs that failed or warned.
	Warnings []string `json:"warnings"`
}

// Finish closes the journal and, if every run is done, writes the tables and the report.
func (f *Folder) Finish() (Summary, error) {
	summary := Summary{Runs: f.Study.Runs(), Warnings: []string{}}
	if err := f.Close(); err != nil {
		return summary, err
	}
	x, err := f.scan()
	defer x.close()
	for run := range summary.Runs {
		if x.done(run) {
			summary.Done++
		}
		if x.failed(run) {
			summary.Failed++
		}
	}
	if err != nil || summary.Done < summary.Runs {
		return summary, err
	}
	measures := measuresOf(x)
	page := report.New(f.outline(measures))
	if err := f.writeTables(x, newBatch(f.Study, measures), page); err != nil {
		return summary, err
	}
	var figureErr error
	var drawing sync.WaitGroup
	if len(f.Study.figure.Y) > 0 && page.HasFigure() {
		drawing.Go(func() { figureErr = replace(filepath.Join(f.dir, figureFile), page.WritePNG) })
	}
	summary.Results, summary.Report = filepath.Join(f.dir, csvFile), filepath.Join(f.dir, reportFile)
	summary.Warnings = append(summary.Warnings, page.Notes()...)
	err = replace(summary.Report, page.WriteHTML)
	drawing.Wait()
	return summary, cmp.Or(err, figureErr)
}

func (f *Folder) writeTables(x *index, b *batch, page *report.Report) (err error) {
	sinks := []func(int64, []sim.Column) error{page.Write}
	for name, format := range map[string]table.Format{csvFile: table.CSV, parquetFile: table.Parquet} {
		path := filepath.Join(f.dir, name)
		scratch := scratchName(path)
		w, createErr := table.Create(scratch, format, false)
		if createErr != nil {
			return createErr
		}
		defer func() {
			if err = cmp.Or(err, w.Close()); err == nil {
				err = os.Rename(scratch, path)
			}
			_ = os.Remove(scratch) // It is gone unless something failed.
		}()
		sinks = append(sinks, w.Write)
	}
	for run := range f.Study.Runs() {
		r, err := x.read(run)
		if err == nil && (b.rows == batchRows || !b.fits(r)) {
			err = b.flush(sinks)
		}
		if err != nil {
			return err
		}
		b.add(r)
	}
	return b.flush(sinks)
}

func (b *batch) flush(sinks []func(int64, []sim.Column) error) error {
	defer b.reset()
	errs := make([]error, len(sinks))
	var group sync.WaitGroup
	for i, write := range sinks {
		group.Go(func() { errs[i] = write(0, b.columns) })
	}
	group.Wait()
	return errors.Join(errs...)
}

func (s *Study) axes() []report.Axis {
	var axes []report.Axis
	for _, k := range s.Keys {
		if k.Swept {
			p, _ := s.model.Describe().Param(k.Name)
			axes = append(axes, report.Axis{Name: k.Name, Unit: p.Unit, Values: k.Values, Numeric: s.columnType(k.Name) != sim.TextColumn})
		}
	}
	return axes
}

func (f *Folder) outline(measures []Cell) report.Outline {
	s := f.Study
	o := report.Outline{
		Model: fmt.Sprintf("%s, revision %d", s.Model, s.Revision), Axes: s.axes(), Replicates: s.Replicates,
		Figure: s.figure, Driven: s.Driven, Warnings: s.Warnings,
	}
	for _, m := range slices.DeleteFunc(slices.Clone(measures), func(c Cell) bool { return c.Type == sim.TextColumn }) {
		o.Measures = append(o.Measures, m.Name)
	}
	o.Settings = append(o.Settings, [2]string{"model", s.Model}, [2]string{"replicates", strconv.FormatInt(s.Replicates, 10)})
	if s.AverageFrom >= 0 {
		o.Settings = append(o.Settings, [2]string{"average_from", strconv.FormatInt(s.AverageFrom, 10)})
	}
	for _, k := range s.Keys {
		o.Settings = append(o.Settings, [2]string{k.Name, k.String()})
	}
	return o
}
