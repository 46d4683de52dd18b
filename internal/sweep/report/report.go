// Package report makes a study's page, in one file: plots of means with confidence intervals, the
// bands of series, the ranking of keys, and the runs that fit the data best.
//
// It reads the rows as they stream by, and keeps only the points that it will show.
package report

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/retick/retick/rng"
	"github.com/retick/retick/sim"
)

// Outline is what a report knows before the rows.
type Outline struct {
	Model string
	// Settings holds each key and its value.
	Settings [][2]string
	Warnings []string
	// Rows come with the design varying slowest, then each of the Axes, and replicates fastest.
	Design     Design
	Axes       []Axis
	Replicates int64
	// Measures names the columns that hold numbers.
	Measures []string
	Figure   Figure
	Driven   bool
	// Series names the metrics that traces hold at every SeriesEvery steps.
	Series      []string
	SeriesEvery int64
	Target      *Target
}

// Axis is a key with a list of values.
type Axis struct {
	Name, Unit string
	Values     []string
	Numeric    bool
	// Seed marks a key that stands for chance, and so has no value to find.
	Seed bool
}

func (a Axis) label() string {
	if a.Unit == "" || strings.HasSuffix(a.Name, "_"+a.Unit) {
		return a.Name
	}
	return a.Name + " (" + a.Unit + ")"
}

// Report gathers a study's rows.
type Report struct {
	Outline
	// keys holds the Axes and then the design's keys.
	keys  []key
	views []view
	// headline is how many of the first measures the figure shows.
	headline int
	// points holds those that are shown, by number, and first the measures of each replicate of point 0.
	points map[int64]*point
	first  [][]float64

	runs               int64
	failures, warnings remarks
	builds, notes      []string

	bands    bands
	rankings []Ranking
	// best holds the runs nearest to the target, in order, and unmeasured counts those without a distance.
	best       []Trace
	unmeasured int
}

// point is one combination of the swept values.
type point struct {
	number int64
	// measures is in the order of Measures, and changes holds the headline's differences from point 0.
	measures, changes []sample
}

// remarks counts the runs that have a text, and keeps the first few.
type remarks struct {
	Count int64
	First []remark
}

type remark struct {
	Run  int64
	Text string
}

func (r *remarks) add(run int64, text string) {
	if text == "" {
		return
	}
	if r.Count++; len(r.First) < 20 {
		r.First = append(r.First, remark{run, text})
	}
}

// New returns a report with no rows.
func New(o Outline) *Report {
	r := &Report{Outline: o, points: map[int64]*point{}}
	if err := o.Figure.Check(o.Axes, o.Design.Keys, append([]string{}, o.Measures...)); err != nil {
		r.Figure, r.notes = Figure{}, strings.Split(err.Error(), "\n")
	}
	r.keys = r.listKeys()
	r.bands = bands{grouping: r.group(), stride: 1, draws: rng.NewKey(0).For("bands").Stream()}
	leading := slices.Clone(r.Figure.Y)
	if r.headline = len(leading); r.isTradeOff() {
		leading = append(leading, r.Figure.X)
	}
	r.Measures = slices.Concat(leading, slices.DeleteFunc(slices.Clone(o.Measures), func(name string) bool { return slices.Contains(leading, name) }))
	r.views = r.planViews()
	show := func(number int64) {
		r.points[number] = &point{number, make([]sample, len(r.Measures)), make([]sample, r.headline)}
	}
	for number := range min(r.pointCount(), maxTableRows) {
		if number == 0 || r.Design.Keys == nil {
			show(number)
		}
	}
	for _, v := range r.views {
		for _, s := range v.series {
			for _, number := range s.points {
				show(number)
			}
		}
	}
	return r
}

// Write takes the next rows of the results table.
func (r *Report) Write(_ int64, columns []sim.Column) error {
	table := sim.Rows{Columns: columns}
	column := func(name string) sim.Column {
		c, _ := table.Column(name)
		return c
	}
	summands := make([][]sim.Column, len(r.Measures))
	for i, measure := range r.Measures {
		for _, name := range terms(measure, func(name string) bool { return column(name).Name != "" }) {
			summands[i] = append(summands[i], column(name))
		}
	}
	errs, warnings, builds := column("error").Texts, column("warnings").Texts, column("build").Texts
	values := make([]float64, len(r.Measures))
	for row, run := range column("run").Ints {
		r.runs++
		r.failures.add(run, errs[row])
		r.warnings.add(run, warnings[row])
		if !slices.Contains(r.builds, builds[row]) {
			r.builds = append(r.builds, builds[row])
		}
		if p := r.points[run/r.Replicates]; p != nil {
			for i := range values {
				values[i] = sumAt(summands[i], row)
			}
			r.add(p, run%r.Replicates, values)
		}
	}
	return nil
}

func sumAt(columns []sim.Column, row int) (sum float64) {
	for i := range columns {
		switch c := &columns[i]; {
		case len(c.Floats) > 0:
			sum += c.Floats[row]
		case len(c.Ints) > 0:
			sum += float64(c.Ints[row])
		default:
			return math.NaN()
		}
	}
	return sum
}

func (r *Report) add(p *point, replicate int64, values []float64) {
	for i, v := range values {
		p.measures[i].add(v)
	}
	if p.number == 0 && r.headline > 0 {
		r.first = append(r.first, slices.Clone(values[:r.headline]))
	}
	for i := range p.changes {
		p.changes[i].add(values[i] - r.first[replicate][i])
	}
}

// Note adds to the Notes.
func (r *Report) Note(text string) { r.notes = append(r.notes, text) }

// Notes returns what the user should hear at once.
func (r *Report) Notes() []string {
	notes := slices.Concat(r.notes, r.fitNotes())
	for i, kind := range []remarks{r.failures, r.warnings} {
		if kind.Count > 0 {
			verb := [...]string{"failed", "ended with a warning"}[i]
			notes = append(notes, fmt.Sprintf("%d of %d runs %s; run %d: %.300s", kind.Count, r.runs, verb, kind.First[0].Run, kind.First[0].Text))
		}
	}
	if len(r.builds) > 1 {
		notes = append(notes, "the runs come from several builds: "+strings.Join(r.builds, ", "))
	}
	return notes
}
