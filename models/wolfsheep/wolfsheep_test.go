package wolfsheep

import (
	"fmt"
	"math"
	"testing"

	"github.com/retick/retick/internal/testkit"
)

// The expected values are those of bench/peers/mesa, which has its own code and random numbers.
func TestARunDoesTheWorkOfMesas(t *testing.T) {
	const seeds = 4
	var turns, births float64
	for seed := range seeds {
		w := testkit.Start(t, Model, fmt.Sprint("seed=", seed), 0)
		for range 100 {
			turns += testkit.Metric(t, w, "sheep") + testkit.Metric(t, w, "wolves")
			testkit.Run(t, w, 1)
		}
		births += testkit.Metric(t, w, "births")
	}
	if turns, births = turns/seeds, births/seeds; math.Abs(turns/459_000-1) > 0.03 || math.Abs(births/103_000-1) > 0.03 {
		t.Errorf("a run has %v turns and %v births", turns, births)
	}
}

func TestALoneSheepEatsEachTimeTheGrassIsGrown(t *testing.T) {
	w := testkit.Start(t, Model, "width=1 height=1 sheep=1 wolves=0 sheep_fertility=0 regrow_steps=3 sheep_gain=1000", 3)
	before := testkit.Column(t, w, "agents", "energy").Floats[0]
	testkit.Run(t, w, 30)
	if gained := testkit.Column(t, w, "agents", "energy").Floats[0] - before; gained != 10*1000-30 {
		t.Errorf("it gained %v in 30 steps", gained)
	}
}

func TestEachWolfEatsOneSheep(t *testing.T) {
	w := testkit.Start(t, Model, "width=1 height=1 sheep=10 wolves=3 sheep_fertility=0 wolf_fertility=0", 1)
	if n := testkit.Metric(t, w, "sheep"); n != 7 {
		t.Errorf("%v sheep are left", n)
	}
}
