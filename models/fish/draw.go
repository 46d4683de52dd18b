package fish

import (
	"github.com/retick/retick/grid"
	"github.com/retick/retick/sim"
)

var (
	waterColor = sim.RGB(0x07203a)
	foodColor  = sim.RGB(0x5fd068)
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

// drawSwimmer points a swimmer along its heading, and lights up a fish that has just fed.
func drawSwimmer(_ *view, e entity, point *sim.Point) {
	point.Heading = grid.Direction(int(e.State.Heading)).Center().Sub(grid.Pos{}.Center())
	if e.Kind() == fish {
		point.Color = point.Color.Mix(sim.RGB(0xe6fffb), float64(e.State.Full)/lingerSteps)
	}
}

// drawSight joins the selected swimmer to what it sees of the other kind.
func drawSight(v *view, e entity, f *sim.Frame) {
	kind, sight := predator, grid.Square(e.Pos(), v.Params.View)
	if e.Kind() == predator {
		kind, sight = fish, grid.Circle(e.Pos(), v.Params.PredatorView)
	}
	for other := range v.Entities(kind, sight) {
		to := e.Pos().Add(v.Offset(e.Pos(), other.Pos()))
		f.Lines = append(f.Lines, sim.Line{From: e.Pos().Center(), To: to.Center(), Color: sim.RGB(0xffffff)})
	}
}
