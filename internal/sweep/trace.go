package sweep

import (
	"fmt"
	"math"
	"slices"

	"github.com/retick/retick/sim"
)

// trace holds what a run's metrics were on its way: its series, and its values at the target's steps.
type trace struct {
	// series has a row for every SeriesEvery steps, and fit one for each of the target's moments that has come.
	series, fit []float64
	// skipped is set once a driver has jumped over a step that was to be noted.
	skipped bool
}

// due returns the rows of the series and of the fit that a step fills, or -1.
func (s *Study) due(step int64) (seriesRow, fitRow int) {
	seriesRow, fitRow = -1, -1
	if s.Series != nil && step%s.SeriesEvery == 0 {
		seriesRow = int(min(step/s.SeriesEvery, maxKeptValues+1))
	}
	if s.Target != nil {
		if at, found := slices.BinarySearch(s.Target.moments, step); found {
			fitRow = at
		}
	}
	return seriesRow, fitRow
}

// note writes a row of those metrics, and drops any later rows, which are of a future that a driver has left.
func (t *trace) note(rows []float64, row int, names []string, metrics sim.Metrics) []float64 {
	if len(rows) < row*len(names) || row*len(names) > maxKeptValues {
		t.skipped = true
		return rows
	}
	rows = rows[:row*len(names)]
	for _, name := range names {
		m, known := metrics.Get(name)
		if !known {
			m.Value = math.NaN()
		}
		rows = append(rows, m.Value)
	}
	return rows
}

// finish hands the trace to the result of a run that ended with those metrics.
func (t *trace) finish(s *Study, r *Result, metrics sim.Metrics) error {
	if t.skipped {
		return fmt.Errorf("the run jumped over steps whose metrics the study keeps, or kept over %d values", maxKeptValues)
	}
	if s.Series != nil {
		r.Series = t.series[:min(int64(len(t.series)), (r.Step/s.SeriesEvery+1)*int64(len(s.Series)))]
	}
	if s.Target == nil {
		return nil
	}
	for row, moment := range s.Target.moments {
		switch {
		case moment <= r.Step && len(t.fit) > row*len(s.Target.Metrics):
		case moment > r.Step && r.Ended: // A world that has ended stays as it is.
			t.fit = t.note(t.fit, row, s.Target.Metrics, metrics)
		default:
			return fmt.Errorf("the run stopped at step %d, and the target has data at step %d", r.Step, moment)
		}
	}
	r.Fit = t.fit
	r.Cells = append(r.Cells, Cell{Name: distanceColumn, Type: sim.FloatColumn, Float: s.Target.distance(t.fit)})
	return nil
}
