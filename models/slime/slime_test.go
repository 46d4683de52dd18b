package slime

import (
	"math"
	"testing"

	"github.com/retick/retick/internal/testkit"
)

func TestVeinsFormOnlyIfParticlesTurn(t *testing.T) {
	const dish = "width=80 height=80 agents=2500 "
	blind, w := testkit.Start(t, Model, dish+"turn_angle=0", 100), testkit.Start(t, Model, dish, 100)
	if even, veined := testkit.Metric(t, blind, "coverage"), testkit.Metric(t, w, "coverage"); even < 0.42 || veined > 0.33 {
		t.Errorf("the trail covers %v without turning, and %v with it", even, veined)
	}
	// Each particle lays 1 in a step, and 0.85 of all is left after each.
	if total, want := testkit.Metric(t, w, "trail"), 2500*0.85/0.15; math.Abs(total/want-1) > 1e-4 {
		t.Errorf("the trail comes to %v, want %v", total, want)
	}
}
