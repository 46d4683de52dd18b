package sweep

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/retick/retick/sim"
)

func numbersOf(t *testing.T, column string) (values []float64) {
	t.Helper()
	for cell := range strings.FieldsSeq(column) {
		v, err := strconv.ParseFloat(cell, 64)
		must(t, err)
		values = append(values, v)
	}
	return values
}

func completeNoting(t *testing.T, text, dir string) (columns map[string]string, warnings string) {
	t.Helper()
	s, err := readText(text, 1, "")
	must(t, err)
	results, warnings := finish(t, s, dir, 0, Resume{})
	return columnsOf(t, results), warnings
}

func TestATableRunsItsRowsAsGiven(t *testing.T) {
	got, _ := completeNoting(t, "design: t.csv\nlimit: [50, 60]\n--\nnote;Slope;steps\na;2,5;2\nb;1;3\nc;2,5;2\n", t.TempDir())
	if rows := fmt.Sprint(got["sample"], "; ", got["limit"], "; ", got["height"]); rows != "0 0 1 1 2 2; 50.0 60.0 50.0 60.0 50.0 60.0; 5.0 5.0 3.0 3.0 5.0 5.0" {
		t.Error(rows)
	}
}

func TestALatinHypercube(t *testing.T) {
	got, _ := completeNoting(t, "design: lhs\nsamples: 8\nslope: log_uniform(0.25, 64)\nsteps: uniform(1, 4)\nplot_y: height", t.TempDir())
	slopes, steps := numbersOf(t, got["slope"]), numbersOf(t, got["step"])
	for i, slope := range slices.Sorted(slices.Values(slopes)) {
		if math.Floor(math.Log2(slope)) != float64(i-2) {
			t.Errorf("the slopes %v are not one to an octave", slopes)
		}
	}
	if slices.Sort(steps); fmt.Sprint(steps) != "[1 1 2 2 3 3 4 4]" {
		t.Errorf("the steps are %v", steps)
	}
}

// The height is slope × steps. For independent factors with means m and variances v, the first explains v₁m₂² of v₁v₂ + v₁m₂² + v₂m₁².
func TestSobolRanksKeys(t *testing.T) {
	dir := t.TempDir()
	const text = "design: sobol\nsamples: 256\nslope: uniform(0, 2)\nsteps: uniform(1, 3)\nlimit: uniform(5, 9)\nplot_y: height\ntrouble: ['', bad]"
	_, warnings := completeNoting(t, text, dir)
	got := columnsOf(t, string(readFile(t, dir, sensitivityFile)))
	if !strings.HasPrefix(got["metric"], "height height height final_slope") || strings.Contains(got["trouble"], "bad") {
		t.Fatalf("got %v", got)
	}
	const alone1, alone2, both = 4.0 / 3, 2.0 / 3, 2.0 / 9
	for name, want := range map[string][]float64{"s1": {alone1, alone2, 0}, "st": {alone1 + both, alone2 + both, 0}} {
		for i, index := range numbersOf(t, got[name])[:3] {
			if math.Abs(index-want[i]/(alone1+alone2+both)) > 0.04 {
				t.Errorf("%s of key %d is %v", name, i, index)
			}
		}
	}
	if !strings.Contains(warnings, "at trouble bad, no sensitivity can be given where") {
		t.Errorf("the warnings are %s", warnings)
	}
}

func TestTheDistanceIgnoresUnits(t *testing.T) {
	// The heights have a deviation of 2. The slope never moves, so its scale is a tenth of 2.
	got, _ := completeNoting(t, "steps: 3\nslope: [2, 3]\ntarget: t.csv\n--\nstep,slope,height\n3,,6\n1,2,2\n", t.TempDir())
	want := math.Sqrt(((1.5*1.5+0.5*0.5)/2 + 5*5) / 2)
	if distances := numbersOf(t, got["distance"]); distances[0] != 0 || math.Abs(distances[1]-want) > 1e-12 {
		t.Errorf("the distances are %v, want 0 and %v", distances, want)
	}
}

func TestAFitTellsOnlyTheKeysThatMatter(t *testing.T) {
	const rest = "steps: 2\nreplicates: 3\nsamples: 100\nlimit: uniform(20, 90)\nceiling: [1000, 2000]\ntarget: t.csv\n--\nstep,height\n1,4\n2,7\n"
	for design, want := range map[string]string{
		"lhs\nslope: uniform(0, 10)\n": "limit ceiling", "sobol\nslope: uniform(0, 10)\n": "limit ceiling", "lhs\nslope: uniform(5, 10)\n": "limit ceiling slope",
	} {
		_, warnings := completeNoting(t, "design: "+design+rest, t.TempDir())
		for _, key := range []string{"limit", "ceiling", "slope"} {
			if strings.Contains(warnings, key) != strings.Contains(want, key) {
				t.Errorf("%q: the warnings are %s", design, warnings)
			}
		}
	}
}

func TestRunsStopWhereTheModelEnds(t *testing.T) {
	dir := t.TempDir()
	const text = "steps: 6\nceiling: 9\nslope: [1, 3]\naverage_from: 4\nseries: height\nseries_every: 2\nplot_y: step\ntarget: t.csv\n--\nstep,height\n6,9"
	got, warnings := completeNoting(t, text, dir)
	if rows := fmt.Sprint(got["step"], "; ", got["ended"], "; ", got["mean_height"], "; ", numbersOf(t, got["distance"])[1]); rows != "6 3; 0 1; 5.0 ; 0" {
		t.Error(rows)
	}
	if !strings.Contains(warnings, "1 runs stopped before average_from") {
		t.Errorf("the warnings are %s", warnings)
	}
	series, err := parquet.ReadFile[struct {
		Run    int64   `parquet:"run"`
		Step   int64   `parquet:"step"`
		Height float64 `parquet:"height"`
	}](filepath.Join(dir, seriesFile))
	if must(t, err); fmt.Sprint(series) != "[{0 0 0} {0 2 2} {0 4 4} {0 6 6} {1 0 0} {1 2 6}]" {
		t.Errorf("the series are %v", series)
	}
}

func TestAModelsOwnKeyWins(t *testing.T) {
	type params struct{ Target float64 }
	model := sim.Define(sim.Definition[params, struct{}]{
		Name: "aim", Step: func(*sim.Context[params], *struct{}) error { return nil },
		Metrics: func(c *sim.Context[params], _ *struct{}, m *sim.Metrics) { m.Float("aim", c.Params.Target) },
	})
	s, err := readFor(model, "steps: 1\ntarget: [10, 12]\nstudy_target: t.csv\n--\nstep,aim\n0,10", "")
	must(t, err)
	if results, _ := finish(t, s, t.TempDir(), 0, Resume{}); columnsOf(t, results)["distance"] != "0.0 2.0" {
		t.Error(results)
	}
}

func TestARunThatOutgrowsItsShareOfMemoryIsMadeAgain(t *testing.T) {
	const text = "steps: 1\nappetite: [1, 300000, 1000000, 2000000]"
	want := complete(t, text, t.TempDir(), 1, Resume{})
	if got := complete(t, text, t.TempDir(), 4, Resume{}); got != want || strings.Count(got, "max-memory") != 1 {
		t.Errorf("on 4 cores:\n%s", got)
	}
}
