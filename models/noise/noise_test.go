package noise

import (
	"math"
	"testing"

	"github.com/retick/retick/dmath"
	"github.com/retick/retick/internal/testkit"
	"github.com/retick/retick/rng"
)

func TestGradientNoiseIsZeroOnTheLatticeAndContinuousAcrossIt(t *testing.T) {
	key, r := rng.NewKey(1), rng.NewKey(2).Stream()
	for range 1000 {
		at := dmath.Vec3{X: float64(r.IntN(9) - 4), Y: float64(r.IntN(9) - 4), Z: float64(r.IntN(9))}
		if n := gradientNoise(key, at); n != 0 {
			t.Fatalf("it is %v at %v", n, at)
		}
		at.Y += r.Float64()
		nudge := r.Unit3().Scale(1e-6)
		if jump := gradientNoise(key, at.Add(nudge)) - gradientNoise(key, at.Sub(nudge)); math.Abs(jump) > 1e-5 {
			t.Fatalf("it jumps by %v at %v", jump, at)
		}
	}
}

func TestThePictureDriftsSmoothly(t *testing.T) {
	change := func(settings string, steps int) (mean float64) {
		const size = "width=40 height=40 scale=8 "
		from := testkit.Column(t, testkit.Start(t, Model, size, 0), "cells", "level").Floats
		for i, to := range testkit.Column(t, testkit.Start(t, Model, size+settings, steps), "cells", "level").Floats {
			mean += math.Abs(to-from[i]) / float64(len(from))
		}
		return mean
	}
	still, step, later, other := change("speed=0", 2), change("", 1), change("speed=1", 3), change("seed=1", 0)
	if still != 0 || step == 0 || step > 0.02 || later < 0.1 || other < 0.1 {
		t.Errorf("cells change by %v when still, %v in a step, %v in a long time and %v with the seed", still, step, later, other)
	}
}
