package report

import (
	"fmt"
	"image/png"
	"math"
	"strconv"
	"strings"
	"testing"

	"github.com/retick/retick/sim"
)

func TestConfidenceIntervals(t *testing.T) {
	for freedom, want := range map[int64]float64{1: 12.706, 10: 2.228, 11: 2.201, 20: 2.086, 120: 1.980} { // Printed tables.
		if got := studentT(freedom); math.Abs(got-want) > 0.001 {
			t.Errorf("t(%d) is %v, want %v", freedom, got, want)
		}
	}
	var s sample
	for _, v := range []float64{1, 2, math.NaN(), 3, 4, 5} {
		s.add(v)
	}
	if want := 2.776 * math.Sqrt(2.5/5); s.mean != 3 || math.Abs(s.margin()-want) > 0.001 {
		t.Errorf("got %v, want 3 ± %v", s, want)
	}
}

func axis(name string, n int) Axis {
	a := Axis{Name: name, Numeric: true}
	for i := range n {
		a.Values = append(a.Values, strconv.Itoa(i))
	}
	return a
}

// filled returns a report on the measures cost and gain.
func filled(t *testing.T, o Outline, cost, gain []float64) *Report {
	o.Measures = []string{"cost", "gain"}
	var rows sim.Rows
	runs := rows.Ints("run", len(cost))
	for i := range runs {
		runs[i] = int64(i)
	}
	copy(rows.Floats("cost", len(cost)), cost)
	copy(rows.Floats("gain", len(cost)), gain)
	for _, name := range []string{"error", "warnings", "build"} {
		rows.Texts(name, len(cost))
	}
	r := New(o)
	if err := r.Write(0, rows.Columns); err != nil {
		t.Fatal(err)
	}
	return r
}

func TestTheFrontierIsWhatNothingBeats(t *testing.T) {
	o := Outline{Axes: []Axis{axis("a", 6)}, Replicates: 1, Figure: Figure{X: "cost", Y: []string{"gain"}}}
	var frontier []int64
	for _, m := range filled(t, o, []float64{3, 1, 2, 2, 4, 5}, []float64{4, 1, 3, 5, 5, 6}).figure()[0].(chart).curves[0].marks {
		if m.joined {
			frontier = append(frontier, m.point)
		}
	}
	if fmt.Sprint(frontier) != "[1 3 5]" {
		t.Errorf("got %v", frontier)
	}
}

func TestPairingRemovesWhatReplicatesShare(t *testing.T) {
	o := Outline{Axes: []Axis{axis("a", 2)}, Replicates: 3, Figure: Figure{Y: []string{"gain + cost"}}}
	p := filled(t, o, []float64{0, 0, 0, 1, 1, 1}, []float64{10, 50, 90, 11, 51, 91}).points[1]
	if got := fmt.Sprint(p.measures[0], "; ", p.changes[0]); got != "52 ± 99; 2" {
		t.Error(got)
	}
}

func TestAHugeStudyKeepsFewPoints(t *testing.T) {
	r := New(Outline{Axes: []Axis{axis("a", 1000), axis("b", 100), axis("c", 100)}, Replicates: 1})
	if len(r.points) > 1000 || len(r.views) != 3 || !strings.Contains(fmt.Sprint(r.views[0].caption), "b is held at 0") {
		t.Errorf("%d points in %d views: %v", len(r.points), len(r.views), r.views[0].caption)
	}
}

func TestAwkwardNumbersDraw(t *testing.T) {
	for _, gain := range [][]float64{{0, 0}, {-1, 1e-320}, {1, 1 + 1e-15}, {1e300, 1}, {math.Inf(1), 2}, {1e-300, 1e90}, {1e-99, 1e99}} {
		for _, log := range []bool{false, true} {
			r := filled(t, Outline{Axes: []Axis{axis("a", 2)}, Replicates: 1, Figure: Figure{Y: []string{"gain"}, LogY: log}}, gain, gain)
			var page strings.Builder
			if err := r.WriteHTML(&page); err != nil || strings.Contains(page.String(), "NaN") || !log && !strings.Contains(page.String(), `href="#p1"`) {
				t.Errorf("%v, log %v: %v", gain, log, err)
			}
		}
	}
}

func TestTheFigureIsAPicture(t *testing.T) {
	o := Outline{Axes: []Axis{axis("a", 2), axis("b", 2)}, Replicates: 1, Figure: Figure{Y: []string{"gain", "cost"}}}
	var out strings.Builder
	if err := filled(t, o, []float64{1, 2, 3, 4}, []float64{4, 3, 2, 1}).WritePNG(&out); err != nil {
		t.Fatal(err)
	}
	if size, err := png.DecodeConfig(strings.NewReader(out.String())); err != nil || size.Width < 2*size.Height {
		t.Errorf("two panels gave %+v, %v", size, err)
	}
}
