package fish

import (
	"github.com/retick/retick/grid"
	"github.com/retick/retick/sim"
)

var (
	waterColor = sim.RGB(0x07203a)
	foodColor  = sim.RGB(0xf2c14e)
)

func drawWater(_ *view, _ grid.Pos, w water) sim.Color {
	if w.Food {
		return foodColor
	}
	return waterColor
}

func drawPond(_ *view, f *sim.Frame) {
	f.Legend = append(f.Legend, sim.Swatch{Label: "food", Color: foodColor})
}
