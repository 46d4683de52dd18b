package rng_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/retick/retick/dmath"
	"github.com/retick/retick/internal/kit/radio"
	"github.com/retick/retick/internal/testkit/validation"
	"github.com/retick/retick/rng"
)

const samples = 200_000

// correlation of independent series has a standard error of 1/sqrt(samples), which is 0.0022.
func correlation(pair func(i int64) (x, y float64)) float64 {
	var sx, sy, sxx, syy, sxy float64
	for i := range int64(samples) {
		x, y := pair(i)
		sx, sy, sxx, syy, sxy = sx+x, sy+y, sxx+x*x, syy+y*y, sxy+x*y
	}
	return (sxy - sx*sy/samples) / math.Sqrt((sxx-sx*sx/samples)*(syy-sy*sy/samples))
}

func TestValidDrawsAreUncorrelated(t *testing.T) {
	draw := func(seed int64, purpose string, step, agent int64) float64 {
		return rng.NewKey(seed).For(purpose).At(step).At(agent).Stream().Float64()
	}
	lost := func(seed, step, from, to int64) float64 {
		if radio.Lost(seed, 0.5, step, int(from), int(to)) {
			return 1
		}
		return 0
	}
	for _, c := range []struct {
		what string
		pair func(i int64) (float64, float64)
	}{
		{"draws of neighbouring IDs", func(i int64) (float64, float64) { return draw(0, "a", 0, i), draw(0, "a", 0, i+1) }},
		{"draws of neighbouring steps", func(i int64) (float64, float64) { return draw(0, "a", i, 0), draw(0, "a", i+1, 0) }},
		{"draws of neighbouring seeds", func(i int64) (float64, float64) { return draw(i, "a", 0, 0), draw(i+1, "a", 0, 0) }},
		{"draws for two purposes", func(i int64) (float64, float64) { return draw(0, "a", 0, i), draw(0, "b", 0, i) }},
		{"draws with step and ID swapped", func(i int64) (float64, float64) { return draw(0, "a", i, i+1), draw(0, "a", i+1, i) }},
		{"losses in the two directions of a link", func(i int64) (float64, float64) { return lost(0, 1, i, i+1), lost(0, 1, i+1, i) }},
		{"losses from neighbouring senders", func(i int64) (float64, float64) { return lost(0, 1, i+1, 0), lost(0, 1, i+2, 0) }},
		{"losses to neighbouring receivers", func(i int64) (float64, float64) { return lost(0, 1, 0, i+1), lost(0, 1, 0, i+2) }},
		{"losses on one link in neighbouring steps", func(i int64) (float64, float64) { return lost(0, i, 0, 1), lost(0, i+1, 0, 1) }},
		{"losses under neighbouring seeds", func(i int64) (float64, float64) { return lost(i, 1, 0, 1), lost(i+1, 1, 0, 1) }},
		{"the parities of losses around a rectangle of links", func(i int64) (float64, float64) {
			return math.Abs(lost(0, i, 0, 2) - lost(0, i, 0, 3)), math.Abs(lost(0, i, 1, 2) - lost(0, i, 1, 3))
		}},
	} {
		validation.Random.Near(t, "Correlation of "+c.what, correlation(c.pair), 0, 0.009)
	}
}

func TestMoments(t *testing.T) {
	s := rng.NewKey(1).Stream()
	for name, c := range map[string]struct {
		draw                 func() float64
		mean, second, fourth float64
	}{
		"Range":     {func() float64 { return s.Range(-1, 1) }, 0, 1.0 / 3, 1.0 / 5},
		"IntN":      {func() float64 { return float64(s.IntN(3)) }, 1, 5.0 / 3, 17.0 / 3},
		"Normal":    {s.Normal, 0, 1, 3},
		"Normal2.Y": {func() float64 { return s.Normal2().Y }, 0, 1, 3},
		"Unit2":     {func() float64 { return s.Unit2().X }, 0, 1.0 / 2, 3.0 / 8},
		"Unit3":     {func() float64 { return s.Unit3().Dot(dmath.Vec3{X: 0.6, Z: 0.8}) }, 0, 1.0 / 3, 1.0 / 5},
	} {
		var mean, second, fourth float64
		for range samples {
			x := c.draw()
			mean, second, fourth = mean+x/samples, second+x*x/samples, fourth+x*x*x*x/samples
		}
		if math.Abs(mean-c.mean) > 0.01 || math.Abs(second/c.second-1) > 0.015 || math.Abs(fourth/c.fourth-1) > 0.03 {
			t.Errorf("%s has moments %v, %v and %v", name, mean, second, fourth)
		}
	}
}

func TestShuffleIsUniform(t *testing.T) {
	counts := map[[3]int]int{}
	for i := range int64(60_000) {
		order := [3]int{0, 1, 2}
		rng.Shuffle(rng.NewKey(0).At(i).Stream(), order[:])
		counts[order]++
	}
	for order, n := range counts {
		if n < 9_600 || n > 10_400 {
			t.Errorf("%v came %d times in 60,000", order, n)
		}
	}
}

// The reference implementation of SplitMix64 starts with this word from the seed 0.
func TestStreamIsSplitMix64(t *testing.T) {
	if got := rng.Key(0).Stream().Uint64(); got != 0xe220a8397b1dcdaf {
		t.Errorf("got %x", got)
	}
}

func Example() {
	weather := rng.NewKey(42).For("weather")
	monday := weather.At(1).Stream().Float64()
	weather.At(2).Stream().Float64() // Drawing for one day leaves the others alone.
	fmt.Println(monday == weather.At(1).Stream().Float64())
	// Output: true
}
