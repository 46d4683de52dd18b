package sweep

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"sync"

	"github.com/retick/retick/internal/files/atomicfile"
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
// Audit the folder first, since other programs may have added to it meanwhile.
func (f *Folder) Finish() (Summary, error) {
	summary := Summary{Runs: f.Study.Runs(), Warnings: append([]string{}, f.audit.warnings...)}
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
	page, err := f.writeTables(x)
	if err != nil {
		return summary, err
	}
	var figureErr error
	var drawing sync.WaitGroup
	if page.HasFigure() {
		drawing.Go(func() { figureErr = atomicfile.Write(filepath.Join(f.dir, figureFile), replacing, page.WritePNG) })
	}
	summary.Results, summary.Report = filepath.Join(f.dir, csvFile), filepath.Join(f.dir, reportFile)
	summary.Warnings = append(summary.Warnings, page.Notes()...)
	err = atomicfile.Write(summary.Report, replacing, page.WriteHTML)
	drawing.Wait()
	return summary, cmp.Or(err, figureErr)
}

// writeTables reads every result once, for all the tables and the report.
func (f *Folder) writeTables(x *index) (page *report.Report, err error) {
	s := f.Study
	drafts := map[string]table.FileWriter{}
	defer func() {
		for _, d := range drafts {
			if err == nil {
				err = d.Close()
			}
			err = errors.Join(err, d.Discard())
		}
	}()
	for _, name := range s.products() {
		if format := table.Format(filepath.Ext(name)[1:]); format == table.CSV || format == table.Parquet {
			d, err := table.CreateDraft(filepath.Join(f.dir, name), format, true)
			if err != nil {
				return nil, err
			}
			drafts[name] = d
		}
	}
	measures := measuresOf(x)
	marksEnd := x.ended && !s.reserves(endedColumn) && !slices.ContainsFunc(measures, func(c Cell) bool { return c.Name == endedColumn })
	if marksEnd {
		measures = slices.Insert(measures, 0, Cell{Name: endedColumn, Type: sim.IntColumn})
	}
	b, outline := newBatch(s, measures), s.outline(measures, x.ended)
	page = report.New(outline)
	outputs, series := newOutputs(s, outline.Measures), seriesTable{study: s, out: drafts[seriesFile]}
	sinks := []func(int64, []sim.Column) error{page.Write, drafts[csvFile].Write, drafts[parquetFile].Write}
	unaveraged := 0
	for run := range s.Runs() {
		r, err := x.read(run)
		if err != nil {
			return nil, err
		}
		if marksEnd && r.Error == "" {
			r.Cells = append(r.Cells, endedCell(r.Ended))
		}
		if r.Error == "" && r.Step < s.AverageFrom {
			unaveraged++
		}
		if b.rows == batchRows || !b.fits(r) {
			err = b.flush(sinks)
		}
		if err = cmp.Or(err, series.add(r)); err != nil {
			return nil, err
		}
		b.add(r)
		outputs.add(r)
		page.AddTrace(s.traceOf(r))
	}
	if unaveraged > 0 {
		page.Note(fmt.Sprintf("%d runs stopped before average_from, so the mean_ columns are those of the other runs alone", unaveraged))
	}
	return page, cmp.Or(b.flush(sinks), series.flush(), outputs.rank(page, drafts[sensitivityFile]))
}

func endedCell(ended bool) Cell {
	if ended {
		return Cell{Name: endedColumn, Type: sim.IntColumn, Int: 1, Float: 1}
	}
	return Cell{Name: endedColumn, Type: sim.IntColumn}
}

// number returns a result's measure of that name, or NaN.
func (r Result) number(name string) float64 {
	if i := slices.IndexFunc(r.Cells, func(c Cell) bool { return c.Name == name && c.Type != sim.TextColumn }); i >= 0 {
		return r.Cells[i].Float
	}
	if name == stepColumn && r.Error == "" {
		return float64(r.Step)
	}
	return math.NaN()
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

// seriesTable writes a row for each run and kept step.
type seriesTable struct {
	study   *Study
	out     table.Writer
	columns []sim.Column
}

func (t *seriesTable) add(r Result) error {
	s := t.study
	if s.Series == nil {
		return nil
	}
	if t.columns == nil {
		t.columns = []sim.Column{{Name: "run", Type: sim.IntColumn}, {Name: stepColumn, Type: sim.IntColumn}}
		for _, name := range s.Series {
			if name == "run" || name == stepColumn {
				name = "metric_" + name
			}
			t.columns = append(t.columns, sim.Column{Name: name, Type: sim.FloatColumn})
		}
	}
	runs, steps := &t.columns[0].Ints, &t.columns[1].Ints
	for row := range len(r.Series) / len(s.Series) {
		*runs, *steps = append(*runs, r.Run), append(*steps, int64(row)*s.SeriesEvery)
		for i := range s.Series {
			c := &t.columns[2+i]
			c.Floats = append(c.Floats, r.Series[row*len(s.Series)+i])
		}
	}
	if len(*runs) < batchRows {
		return nil
	}
	return t.flush()
}

func (t *seriesTable) flush() error {
	if t.columns == nil {
		return nil
	}
	err := t.out.Write(0, t.columns)
	for i := range t.columns {
		t.columns[i].Ints, t.columns[i].Floats = t.columns[i].Ints[:0], t.columns[i].Floats[:0]
	}
	return err
}
