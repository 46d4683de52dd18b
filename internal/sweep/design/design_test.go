package design

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/retick/retick/internal/testkit/validation"
)

func isStratified(values []float64) bool {
	for i, v := range slices.Sorted(slices.Values(values)) {
		if int(v*float64(len(values))) != i {
			return false
		}
	}
	return true
}

func TestEachStretchHoldsOneSample(t *testing.T) {
	const rows = 256
	for key := range MaxSobolKeys {
		latin, sobol := Latin(1, fmt.Sprint(key), rows), Saltelli(1, key, MaxSobolKeys)
		var columns [3][]float64
		for row := range int64(rows) {
			first := row * BlockRows(MaxSobolKeys)
			for i, v := range []float64{latin(row), sobol(first), sobol(first + MaxSobolKeys + 1)} {
				columns[i] = append(columns[i], v)
			}
		}
		if !isStratified(columns[0]) || !isStratified(columns[1]) || !isStratified(columns[2]) {
			t.Errorf("key %d leaves a stretch empty", key)
		}
	}
}

// These are scipy.stats.qmc.Sobol's unscrambled point 1000, which it reaches by that number's Gray code.
func TestSobolsSequence(t *testing.T) {
	for number, want := range map[int]float64{0: 0.2197265625, 1: 0.0966796875, 2: 0.5185546875, 7: 0.8994140625, 20: 0.5224609375, 63: 0.4462890625} {
		d := newDimension(number)
		if got := float64(d.at(1000^1000>>1)) / (1 << 32); got != want {
			t.Errorf("dimension %d gives %v, want %v", number, got, want)
		}
	}
}

func TestRanges(t *testing.T) {
	for _, c := range []struct {
		text  string
		whole bool
		want  string
	}{
		{"uniform(−1, 3)", false, "-1 0 1 3"},
		{"Uniform (1,4)", true, "1 2 3 4"},
		{"log_uniform(1, 1e4)", false, "1 10 100 1e+04"},
		{"loguniform(1, 29)", true, "1 2 5 29"},
	} {
		r, err := ParseRange(c.text, c.whole)
		if got := fmt.Sprintf("%.3g %.3g %.3g %.3g", r.At(0), r.At(0.25), r.At(0.5), r.At(1)); err != nil || got != c.want {
			t.Errorf("%s gives %s, %v", c.text, got, err)
		}
	}
}

func FuzzParseRange(f *testing.F) {
	f.Add("log_uniform(1e-300, 1e300)", false, 0.5)
	f.Add("uniform(-3, 4)", true, 0.99)
	f.Fuzz(func(t *testing.T, text string, whole bool, u float64) {
		r, err := ParseRange(text, whole)
		if err != nil || !(u > 0 && u < 1) {
			return
		}
		if again, err := ParseRange(r.String(), whole); again != r || err != nil || !(r.At(u) >= r.Low && r.At(u) <= r.High) {
			t.Fatalf("%v reads back as %v, %v, and gives %v", r, again, err, r.At(u))
		}
	})
}

func ishigami(samples int64, a, b float64) (y []float64) {
	span := Range{Low: -math.Pi, High: math.Pi}
	columns := []Column{Saltelli(0, 0, 3), Saltelli(0, 1, 3), Saltelli(0, 2, 3)}
	for row := range samples * BlockRows(3) {
		x := func(key int) float64 { return span.At(columns[key](row)) }
		y = append(y, math.Sin(x(0))*(1+b*math.Pow(x(2), 4))+a*math.Pow(math.Sin(x(1)), 2))
	}
	return y
}

func TestValidSobolIndices(t *testing.T) {
	for _, c := range [][2]float64{{7, 0.1}, {5, 0.05}} {
		a, b, pi4 := c[0], c[1], math.Pow(math.Pi, 4)
		v1, v2, v13 := (1+b*pi4/5)*(1+b*pi4/5)/2, a*a/8, 8*b*b*pi4*pi4/225
		indices, _, err := Indices(ishigami(8192, a, b), 3)
		if err != nil {
			t.Fatal(err)
		}
		for key, want := range [][2]float64{{v1, v1 + v13}, {v2, v2}, {0, v13}} {
			for i, got := range []Estimate{indices[key].First, indices[key].Total} {
				what := fmt.Sprintf("Ishigami's function, a %v, b %v: %s index of x%d, from 8,192 samples", a, b, [...]string{"first-order", "total"}[i], key+1)
				share := want[i] / (v1 + v2 + v13)
				if a == 7 {
					validation.Studies.Near(t, what, got.Value, share, 0.01)
				}
				if share < got.Low || share > got.High || got.High-got.Low > 0.08 {
					t.Errorf("%s is %v, want %v", what, got, share)
				}
			}
		}
	}
}

func TestOutputsWithoutIndices(t *testing.T) {
	if _, _, err := Indices(slices.Repeat([]float64{0.3, 0.1 + 0.2, math.Nextafter(0.3, 1)}, 10), 1); !errors.Is(err, ErrConstant) {
		t.Errorf("a constant gave %v", err)
	}
	y := ishigami(20, 7, 0.1)
	for lost := 1; lost <= 3; lost++ {
		y[5*lost+2] = math.NaN()
		if indices, used, err := Indices(y, 3); used != 20-lost || (err != nil) != (lost == 3) || err == nil && math.IsNaN(indices[0].First.Value) {
			t.Errorf("with %d samples lost: %v, %d, %v", lost, indices, used, err)
		}
	}
}
