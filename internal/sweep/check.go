package sweep

import (
	"math"
	"slices"
	"strconv"

	"github.com/retick/retick/internal/files/config"
	"github.com/retick/retick/sim"
)

const (
	// maxProbes is how many values of one key, or rows of the design, get a world made before the study starts.
	maxProbes   = 16
	maxWarnings = 10
)

// lengths returns the steps of the shortest run and of the longest.
func (r *reader) lengths() (least, most int64) {
	steps := r.key("steps")
	if steps.Range != nil {
		return int64(steps.Range.Low), int64(steps.Range.High)
	}
	least = math.MaxInt64
	for _, value := range steps.Values {
		n, _ := strconv.ParseInt(value, 10, 64) // The value is canonical.
		least, most = min(least, n), max(most, n)
	}
	return least, most
}

func (r *reader) checkSize() {
	_, set := r.settings["steps"]
	if r.key("steps") != nil {
		if least, _ := r.lengths(); r.AverageFrom > least {
			r.fault("average_from", "%d is after the last step, %d", r.AverageFrom, least)
		}
	} else if !set && (r.Design != tableDesign || r.Samples > 0) {
		r.fault("steps", "the key is missing; say how long each run is")
	}
	if _, err := r.model.Describe().Param("steps"); err == nil {
		r.warn("in a sweep, steps is the length of a run, so the model's own key steps keeps its default; rename that key to set it")
	}
	if r.Runs() > maxRuns {
		longest := r.at("replicates")
		if lists := r.keysWhere((*Key).listed); lists != nil {
			longest = r.at(slices.MaxFunc(lists, func(a, b *Key) int { return len(a.Values) - len(b.Values) }).Name)
		}
		r.faultAt(longest, "a study may have at most %d runs; shorten the lists or lower replicates", maxRuns)
	}
}

// checkPoints has the model check every point. It makes worlds of only the few that differ from the
// first in one key, which shows the faults of input files, the warnings and the metrics.
func (r *reader) checkPoints() {
	reported := map[string]bool{}
	rowRuns := r.combinations() * r.Replicates
	fail := func(run int64, err error) {
		if reported[err.Error()] {
			return
		}
		suffix := ""
		if point := describe(r.sweptKeys(), run); point != "" {
			suffix = " (with " + point + ")"
		}
		reported[err.Error()] = true
		r.locate(err, suffix, func(key string) config.Setting {
			if k := r.key(key); k != nil && k.Rows != nil {
				return r.pointAt(key, run/rowRuns)
			}
			return r.at(key)
		})
	}
	estimator, estimates := r.model.(sim.Estimator)
	var metrics []string
	for run, runs := int64(0), r.Runs(); run < runs && len(reported) < maxWarnings; run += r.Replicates {
		c := r.unseeded(run)
		var bytes int64
		var err error
		if estimates {
			bytes, err = estimator.EstimateMemory(c)
		}
		r.worldBytes = max(r.worldBytes, bytes)
		// Over the limit, only New words the refusal.
		if err == nil && (!estimates || r.isProbe(run, run/rowRuns) || r.MaxMemory > 0 && bytes > r.MaxMemory) {
			err = r.probe(c, &metrics)
		}
		if err != nil {
			fail(run, err)
		}
	}
	if len(r.faults) == 0 {
		least, most := r.lengths()
		r.readTarget(metrics, least)
		r.readSeries(metrics, most)
	}
	if len(r.faults) == 0 {
		r.checkFigure(metrics)
	}
}

func (r *reader) isProbe(run, row int64) bool {
	changed, early := int(min(row, 1)), row < maxProbes
	for i := range r.Keys {
		switch k := &r.Keys[i]; {
		case k.Range != nil:
		case k.Rows != nil: // A row that is the first to name a file, or to choose a word, may bring faults and metrics.
			early = early || k.kind == sim.TextColumn && !k.Own && k.Rows[row] < maxProbes && slices.Index(k.Rows, k.Rows[row]) == int(row)
		case k.choice(run) >= maxProbes && k.Files == nil, k.Own && k.choice(run) > 0:
			return false
		default:
			changed += min(k.choice(run), 1)
		}
	}
	return early && changed <= 1
}

// probe makes a world, and adds to metrics the names that it does not have yet.
func (r *reader) probe(c sim.Config, metrics *[]string) (err error) {
	defer recoverModel(&err)
	w, err := r.model.New(c)
	if err != nil {
		return err
	}
	for _, warning := range warningsOf(w) {
		r.warn("%s", warning)
	}
	var own sim.Metrics
	w.Metrics(&own)
	for _, m := range own {
		if !slices.Contains(*metrics, m.Name) {
			*metrics = append(*metrics, m.Name)
		}
	}
	return nil
}

func (r *reader) checkFigure(metrics []string) {
	measures := []string{stepColumn, endedColumn}
	if r.Target != nil {
		measures = append(measures, distanceColumn)
	}
	for _, name := range metrics {
		if measures = append(measures, r.finalName(name)); r.AverageFrom >= 0 {
			measures = append(measures, meanPrefix+name)
		}
	}
	if r.measures = measures; r.Driven {
		measures = nil // The caller may add any column.
	}
	r.locate(r.figure.Check(r.axes(), r.sampledAxes(), measures), "", r.at)
}
