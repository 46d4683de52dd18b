package sweep

import (
	"slices"
	"strconv"

	"github.com/retick/retick/sim"
)

const (
	// maxProbes is how many values of one key get a world made before the study starts.
	maxProbes   = 16
	maxWarnings = 10
)

func (r *reader) checkSize() {
	if _, set := r.settings["steps"]; !set {
		r.fault("steps", "the key is missing; say how long each run is")
	}
	steps, _ := r.key("steps")
	for _, value := range steps.Values {
		if n, _ := strconv.ParseInt(value, 10, 64); r.AverageFrom > n {
			r.fault("average_from", "%d is after the last step, %d", r.AverageFrom, n)
		}
	}
	if r.Runs() > maxRuns {
		longest := slices.MaxFunc(r.Keys, func(a, b Key) int { return len(a.Values) - len(b.Values) })
		r.fault(longest.Name, "a study may have at most %d runs; shorten the lists or lower replicates", maxRuns)
	}
}

// checkPoints has the model check every combination of values. It makes worlds of only the few that
// differ from the first in one key, which shows the faults of input files and the warnings.
func (r *reader) checkPoints() {
	reported := map[string]bool{}
	fail := func(run int64, err error) {
		if !reported[err.Error()] {
			suffix := ""
			if point := r.describe(run); point != "" {
				suffix = " (with " + point + ")"
			}
			reported[err.Error()] = true
			r.locate(err, suffix)
		}
	}
	estimator, estimates := r.model.(sim.Estimator)
	var choices []int
	var metrics sim.Metrics
	for run := int64(0); run < r.Runs() && len(reported) < maxWarnings; run += r.Replicates {
		c := r.unseeded(run)
		var bytes int64
		var err error
		if estimates {
			bytes, err = estimator.EstimateMemory(c)
		}
		r.worldBytes, choices = max(r.worldBytes, bytes), r.choices(choices[:0], run)
		// Over the limit, only New words the refusal.
		if err == nil && (!estimates || r.isProbe(choices) || r.MaxMemory > 0 && bytes > r.MaxMemory) {
			err = r.probe(c, &metrics)
		}
		if err != nil {
			fail(run, err)
		}
	}
	if len(r.faults) == 0 {
		r.checkFigure(metrics)
	}
}

func (r *reader) isProbe(choices []int) bool {
	changed := 0
	for i, choice := range choices {
		if choice >= maxProbes && r.Keys[i].Files == nil {
			return false
		}
		changed += min(choice, 1)
	}
	return changed <= 1
}

// probe makes a world, and adds to metrics those that it does not have yet.
func (r *reader) probe(c sim.Config, metrics *sim.Metrics) (err error) {
	defer recoverModel(&err)
	w, err := r.model.New(c)
	if err != nil {
		return err
	}
	for _, warning := range warningsOf(w) {
		if len(r.Warnings) < maxWarnings && !slices.Contains(r.Warnings, warning) {
			r.Warnings = append(r.Warnings, warning)
		}
	}
	var own sim.Metrics
	w.Metrics(&own)
	for _, m := range own {
		if _, known := metrics.Get(m.Name); !known {
			*metrics = append(*metrics, m)
		}
	}
	return nil
}

func (r *reader) checkFigure(metrics sim.Metrics) {
	var measures []string
	for _, m := range metrics {
		if measures = append(measures, r.finalName(m.Name)); r.AverageFrom >= 0 {
			measures = append(measures, meanPrefix+m.Name)
		}
	}
	if r.Driven {
		measures = nil // The caller may add any column.
	}
	r.locate(r.figure.Check(r.axes(), measures), "")
}
