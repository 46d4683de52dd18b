package schelling

import (
	"strings"
	"testing"

	"github.com/retick/retick/internal/testkit"
	"github.com/retick/retick/sim"
)

// survey counts the happy, and the share of neighbours that are alike, from the table alone.
func survey(t *testing.T, w sim.World) (happy, alikeShare float64) {
	xs, ys := testkit.Column(t, w, "agents", "position_x").Ints, testkit.Column(t, w, "agents", "position_y").Ints
	houses := map[[2]int64]string{}
	for i, kind := range testkit.Column(t, w, "agents", "kind").Texts {
		houses[[2]int64{xs[i], ys[i]}] = kind
	}
	if len(houses) != 8000 {
		t.Fatalf("8000 residents live in %d houses", len(houses))
	}
	var allAlike, all float64
	for at, kind := range houses {
		alike := 0.0
		for i := range int64(25) {
			if other, ok := houses[[2]int64{at[0] + i%5 - 2, at[1] + i/5 - 2}]; ok && i != 12 {
				if all++; other == kind {
					alike++
				}
			}
		}
		if allAlike += alike; alike >= 8 {
			happy++
		}
	}
	return happy, allAlike / all
}

func TestAMixedTownSortsItself(t *testing.T) {
	w := testkit.Start(t, Model, "", 0)
	for _, want := range [][2]float64{{0.49, 0.51}, {0.75, 0.9}} {
		happy, alike := survey(t, w)
		if metric := testkit.Metric(t, w, "happy"); metric != happy || alike < want[0] || alike > want[1] {
			t.Errorf("%v are happy, and the metric says %v; %.3f of neighbours are alike, want %v", happy, metric, alike, want)
		}
		testkit.Run(t, w, 20)
	}
}

func TestAFullTownStandsStillAndAnOverfullOneIsRefused(t *testing.T) {
	if w := testkit.Start(t, Model, "width=5 height=5 agents=25", 3); testkit.Metric(t, w, "moves") != 0 {
		t.Error("someone moved")
	}
	if _, err := Model.New(testkit.Config("width=5 height=5 agents=26")); err == nil || !strings.Contains(err.Error(), "26 do not fit in 25") {
		t.Errorf("got %v", err)
	}
}
