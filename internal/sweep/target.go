package sweep

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/retick/retick/internal/core/suggest"
	"github.com/retick/retick/internal/files/table"
	"github.com/retick/retick/internal/files/textfile"
	"github.com/retick/retick/sim"
)

// maxKeptValues bounds a run's series, and its values at the target's steps, so that both fit in a record.
const maxKeptValues = 500_000

// target is the data that a study's runs are measured against.
type target struct {
	// Steps has an entry for each row of the data, and may repeat. Values has a column for each of the Metrics.
	Steps   []int64   `json:"steps"`
	Metrics []string  `json:"metrics"`
	Values  []numbers `json:"values"`

	// moments holds the steps in order, each once, and scales the size of an error that counts as 1.
	moments []int64
	scales  []float64
}

func (t *target) isSound() bool {
	return len(t.Steps) > 0 && len(t.Metrics) > 0 && len(t.Values) == len(t.Metrics) &&
		!slices.ContainsFunc(t.Values, func(column numbers) bool { return len(column) != len(t.Steps) })
}

func (t *target) prepare() {
	t.moments, t.scales = slices.Compact(slices.Sorted(slices.Values(t.Steps))), nil
	for _, column := range t.Values {
		t.scales = append(t.scales, scaleOf(slices.DeleteFunc(slices.Clone(column), math.IsNaN)))
	}
}

// scaleOf returns the data's standard deviation, but at least a tenth of their mean: a metric that hardly
// moves would otherwise outweigh all the others. Data that are all 0 have the scale 1.
func scaleOf(data []float64) float64 {
	var size, mean, variance float64
	for _, v := range data {
		size = max(size, math.Abs(v))
	}
	if size == 0 {
		return 1
	}
	n := float64(len(data))
	for _, v := range data {
		mean += v / size / n
	}
	for _, v := range data {
		variance += (v/size - mean) * (v/size - mean) / n
	}
	return size * max(math.Sqrt(variance), math.Abs(mean)/10)
}

// distance returns the root of the mean over the metrics of their mean squared errors, each in units
// of its scale. fit has a row of the metrics for each of the moments.
func (t *target) distance(fit []float64) float64 {
	total := 0.0
	for m, column := range t.Values {
		var squares, n float64
		for row, observed := range column {
			if !math.IsNaN(observed) {
				moment, _ := slices.BinarySearch(t.moments, t.Steps[row])
				miss := (fit[moment*len(t.Metrics)+m] - observed) / t.scales[m]
				squares, n = squares+float64(miss*miss), n+1
			}
		}
		total += squares / n
	}
	return math.Sqrt(total / float64(len(t.Values)))
}

// readTarget reads the data, for runs that have those metrics and at least that many steps.
func (r *reader) readTarget(metrics []string, steps int64) {
	s, set := r.later["target"]
	if !set {
		return
	}
	want := table.Wanted{Columns: [][]string{{"step"}}, Blanks: true, Others: func(typed string) (string, bool, error) {
		hint := suggest.Hint(table.ColumnName(typed), metrics)
		if slices.ContainsFunc(metrics, func(name string) bool { return suggest.Slip(table.ColumnName(typed), name) }) {
			return "", false, fmt.Errorf("%.40q is not a metric of %s%s", typed, r.Model, hint)
		}
		r.warn("the target's column %.40q is no metric of %s, and counts for nothing%s", typed, r.Model, hint)
		return "", false, nil
	}}
	for _, name := range metrics {
		if name != "step" {
			want.Columns = append(want.Columns, []string{name})
		}
	}
	file, err := r.files.ReadTable(s, want)
	if err != nil {
		r.faults = append(r.faults, err)
		return
	}
	if file.Columns[0].Name != "step" {
		r.faultAt(s, "%s has no column step", file.Name)
		return
	}
	t := new(target)
	for row, step := range file.Columns[0].Floats {
		if !(step >= 0 && step <= float64(steps)) || step != math.Floor(step) {
			cause := fmt.Sprintf("column step: each cell must be a whole number from 0 to the last step, %d; this is %v", steps, step)
			r.faults = append(r.faults, &sim.ConfigError{File: file.Name, Line: file.Lines[row], Cause: cause})
			return
		}
		t.Steps = append(t.Steps, int64(step))
	}
	for _, c := range file.Columns[1:] {
		if slices.ContainsFunc(c.Floats, func(v float64) bool { return !math.IsNaN(v) }) {
			t.Metrics, t.Values = append(t.Metrics, c.Name), append(t.Values, c.Floats)
		} else {
			r.warn("the target's column %s is empty, and counts for nothing", c.Name)
		}
	}
	switch {
	case len(t.Metrics) == 0:
		r.faultAt(s, "%s has no values of any metric; %s has %s", file.Name, r.Model, strings.Join(metrics, ", "))
	case len(t.Metrics)*len(t.Steps) > maxKeptValues:
		r.faultAt(s, "the data may have at most %d cells; keep fewer steps", maxKeptValues)
	default:
		t.prepare()
		r.Target = t
	}
}

// readSeries checks the key series, for runs that have those metrics and at most that many steps.
func (r *reader) readSeries(metrics []string, steps int64) {
	s, set := r.later["series"]
	every, spaced := r.later["series_every"]
	if !set {
		if spaced {
			r.faultAt(every, "the key series is missing; name the metrics to keep")
		}
		return
	}
	if r.SeriesEvery = 1; spaced {
		_, _ = fmt.Sscan(every.Value, &r.SeriesEvery) // The value is canonical.
	}
	for typed := range strings.SplitSeq(s.Value, ",") {
		name := textfile.Trim(typed)
		if !slices.Contains(metrics, name) {
			name = textfile.Name(name)
		}
		if !slices.Contains(metrics, name) {
			r.faultAt(s, "%.40q is not a metric of %s%s", name, r.Model, suggest.Hint(name, metrics))
		} else if !slices.Contains(r.Series, name) {
			r.Series = append(r.Series, name)
		}
	}
	if (steps/r.SeriesEvery+1)*int64(len(r.Series)) > maxKeptValues {
		r.faultAt(s, "a run may keep at most %d values; raise series_every", maxKeptValues)
	}
}
