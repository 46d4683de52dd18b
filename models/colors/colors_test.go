package colors

import (
	"slices"
	"testing"

	"github.com/retick/retick/internal/testkit"
	"github.com/retick/retick/sim"
)

func TestADropSpreadsFromCellToCellOverOlderPaint(t *testing.T) {
	w := testkit.Start(t, Model, "width=21 height=21 drops=0 drop_chance=0 drift=0", 0)
	for drop := int64(1); drop <= 2; drop++ {
		testkit.Run(t, w, 6, sim.Input{Kind: "drop", Args: []float64{10, 10}})
		for i, from := range testkit.Column(t, w, "cells", "drop").Ints {
			if x, y := i%21-10, i/21-10; from == drop && max(x, -x, y, -y) > 6 {
				t.Errorf("in 6 steps it went as far as (%d, %d)", x, y)
			}
		}
		testkit.Run(t, w, 80)
		drops, hues := testkit.Column(t, w, "cells", "drop").Ints, testkit.Column(t, w, "cells", "hue").Ints
		if slices.Min(drops) != drop || slices.Min(hues) != slices.Max(hues) {
			t.Errorf("drop %d has not covered the canvas in one hue", drop)
		}
	}
}

func TestHuesDrift(t *testing.T) {
	hues := testkit.Column(t, testkit.Start(t, Model, "width=21 height=21 drops=1 drop_chance=0", 80), "cells", "hue").Ints
	if slices.Sort(hues); len(slices.Compact(hues)) < 100 {
		t.Errorf("there are only %d hues", len(slices.Compact(hues)))
	}
}
