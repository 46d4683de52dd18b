package sweep

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/retick/retick/internal/core/buildinfo"
	"github.com/retick/retick/internal/core/parallel"
	"github.com/retick/retick/internal/core/state"
	"github.com/retick/retick/sim"
)

const meanPrefix = "mean_"

// Columns that only some studies have, or that can be plotted although they are no metric.
const (
	sampleColumn   = "sample"
	stepColumn     = "step"
	endedColumn    = "ended"
	distanceColumn = "distance"
)

// Result is the row of one run.
type Result struct {
	Run int64
	// Step is the last that was taken, and Hash that state's, unless there is an Error.
	Step     int64
	Hash     uint64
	Error    string
	Warnings string
	// Build is the engine's version, and Program the fingerprint of what made the run.
	Build, Program string
	Cells          []Cell
	// Ended marks a run whose model said that it was done.
	Ended bool
	// Series and Fit hold rows of metrics: at the steps of the study's series, and at those of its target.
	Series, Fit []float64
}

// Cell is one measure of a run. The field that Type names holds its value.
type Cell struct {
	Name  string
	Type  sim.ColumnType
	Float float64
	Int   int64
	Text  string
}

func (c Cell) String() string {
	if c.Type == sim.TextColumn {
		return c.Text
	}
	return sim.Metric{Value: c.Float, IsCount: c.Type == sim.IntColumn, Count: c.Int}.String()
}

// Trial measures one run, whoever steps it.
type Trial struct {
	study   *Study
	run     int64
	step    int64
	said    []string
	metrics sim.Metrics
	sums    []float64
	samples int64
	trace   trace
}

// NewTrial returns the trial of a run whose world is still to be made.
func (s *Study) NewTrial(run int64) *Trial { return &Trial{study: s, run: run} }

// Observe takes note of a state. Call it for state 0 and after every step.
func (t *Trial) Observe(step int64, w sim.World) {
	if t.step = step; step == 0 {
		t.said, t.sums, t.samples, t.trace = warningsOf(w), t.sums[:0], 0, trace{}
	}
	s := t.study
	averaged := s.AverageFrom >= 0 && step >= s.AverageFrom
	seriesRow, fitRow := s.due(step)
	if !averaged && seriesRow < 0 && fitRow < 0 {
		return
	}
	t.metrics = t.metrics[:0]
	w.Metrics(&t.metrics)
	if seriesRow >= 0 {
		t.trace.series = t.trace.note(t.trace.series, seriesRow, s.Series, t.metrics)
	}
	if fitRow >= 0 {
		t.trace.fit = t.trace.note(t.trace.fit, fitRow, s.Target.Metrics, t.metrics)
	}
	if !averaged {
		return
	}
	for i, m := range t.metrics {
		if i == len(t.sums) {
			t.sums = append(t.sums, 0)
		}
		t.sums[i] += m.Value
	}
	t.samples++
}

// Fail returns the row of a run that ended in an error.
func (t *Trial) Fail(cause string) Result {
	return Result{Run: t.run, Step: t.step, Error: cut(cause), Build: buildinfo.String(), Program: thisProgram()}
}

// Finish returns the row of a run that ended at that step, with the caller's own cells.
func (t *Trial) Finish(step int64, w sim.World, own ...Cell) Result {
	t.step = step
	root := w.State()
	plan, err := state.PlanOf(root)
	if err != nil {
		return t.Fail(err.Error())
	}
	fresh := slices.DeleteFunc(warningsOf(w), func(warning string) bool { return slices.Contains(t.said, warning) })
	r := t.Fail("")
	r.Hash, r.Warnings, r.Ended = plan.Hash(root), cut(strings.Join(fresh, "; ")), sim.Done(w)
	t.metrics = t.metrics[:0]
	w.Metrics(&t.metrics)
	r.Cells = make([]Cell, 0, len(t.metrics)+len(t.sums)+len(own))
	for _, m := range t.metrics {
		cell := Cell{Name: t.study.finalName(m.Name), Type: sim.FloatColumn, Float: m.Value}
		if m.IsCount {
			cell.Type, cell.Int = sim.IntColumn, m.Count
		}
		r.Cells = append(r.Cells, cell)
	}
	for i, m := range t.metrics[:min(len(t.sums), len(t.metrics))] {
		r.Cells = append(r.Cells, Cell{Name: meanPrefix + m.Name, Type: sim.FloatColumn, Float: t.sums[i] / float64(t.samples)})
	}
	if err := t.trace.finish(t.study, &r, t.metrics); err != nil {
		return t.Fail(err.Error())
	}
	for _, cell := range own {
		if t.study.reserves(cell.Name) || slices.ContainsFunc(r.Cells, func(c Cell) bool { return c.Name == cell.Name }) {
			return t.Fail(fmt.Sprintf("the results already have a column %.40q; return another name", cell.Name))
		}
		cell.Text = cut(cell.Text)
		r.Cells = append(r.Cells, cell)
	}
	return r
}

// reserves reports whether every row has a column of that name.
func (s *Study) reserves(name string) bool {
	switch name {
	case "run", "replicate", "step", "hash", "warnings", "error", "build":
		return true
	}
	if name == sampleColumn && s.Design != "" || name == distanceColumn && s.Target != nil {
		return true
	}
	for i := range s.Keys {
		if s.Keys[i].Swept && s.Keys[i].Name == name {
			return true
		}
	}
	return slices.ContainsFunc(s.Seeds, func(seed Seed) bool { return seed.Name == name })
}

func (s *Study) finalName(metric string) string {
	if s.reserves(metric) {
		return "final_" + metric
	}
	return metric
}

// Execute makes one run on that many workers and within that many bytes. It reports false if the context ended first.
func (s *Study) Execute(ctx context.Context, run int64, workers int, maxMemory int64) (Result, bool) {
	t := s.NewTrial(run)
	result, err := t.execute(ctx, workers, maxMemory)
	if err != nil {
		return t.Fail(err.Error()), ctx.Err() == nil
	}
	return result, true
}

func (t *Trial) execute(ctx context.Context, workers int, maxMemory int64) (_ Result, err error) {
	defer recoverModel(&err)
	c := t.study.Config(t.run)
	c.Workers, c.MaxMemory = workers, maxMemory
	w, err := t.study.model.New(c)
	for step := int64(0); err == nil; step++ {
		if t.Observe(step, w); step == c.Steps || sim.Done(w) {
			return t.Finish(step, w), nil
		}
		if err = ctx.Err(); err == nil {
			err = w.Step(nil)
		}
	}
	return Result{}, err
}

// recoverModel turns a model's panic into the error of one run. The stack would differ between machines.
func recoverModel(err *error) {
	if cause := recover(); cause != nil {
		if inTask, ok := cause.(*parallel.Panic); ok {
			cause = inTask.Value
		}
		first, _, _ := strings.Cut(fmt.Sprint(cause), "\n")
		*err = fmt.Errorf("the model panicked: %s", first)
	}
}

func warningsOf(w sim.World) []string {
	if warner, ok := w.(sim.Warner); ok {
		return slices.Clone(warner.Warnings())
	}
	return nil
}

// cut keeps a text within what a spreadsheet's cell holds.
func cut(text string) string { return strings.ToValidUTF8(text[:min(len(text), 32000)], "") }
