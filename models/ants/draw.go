package ants

import (
	"math"

	"github.com/retick/retick/grid"
	"github.com/retick/retick/sim"
)

var (
	soilColor  = sim.RGB(0x120e1c)
	trailColor = sim.RGB(0x8b2fc9)
	foodColor  = sim.RGB(0x7ee081)
	nestColor  = sim.RGB(0xffb347)
)

func drawGround(_ *view, _ grid.Pos, g ground) sim.Color {
	if g.Food > 0 {
		return sim.RGB(0x2a6b45).Mix(foodColor, float64(g.Food)/foodPerCell)
	}
	glow := math.Sqrt(float64(g.Pheromone)) / 100
	return soilColor.Mix(trailColor, glow).Mix(sim.RGB(0xff8fa3), math.Sqrt(glow)-1)
}

func drawAnt(_ *view, e entity, point *sim.Point) {
	if e.State.Laden {
		point.Color = foodColor
	}
}

func drawNest(v *view, f *sim.Frame) {
	f.Points = append(f.Points, sim.Point{Pos: nest(v).Center(), Radius: 3, Color: nestColor, ID: -1})
	f.Legend = append(f.Legend,
		sim.Swatch{Label: "food", Color: foodColor},
		sim.Swatch{Label: "pheromone", Color: trailColor},
		sim.Swatch{Label: "nest", Color: nestColor})
}
