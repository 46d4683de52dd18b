// Forest is a whole model: trees grow, lightning strikes, and fire spreads.
package main

import (
	"github.com/retick/retick/app"
	"github.com/retick/retick/grid"
	"github.com/retick/retick/sim"
)

type params struct {
	Growth    float64 `default:"0.01" min:"0" max:"1" live:"true" help:"chance that a tree sprouts"`
	Lightning float64 `default:"1e-5" min:"0" max:"1" live:"true" help:"chance that a tree is struck"`
}

type plot struct{ Tree, Fire bool }

type view = grid.View[params, plot, grid.None, grid.None]

func next(v *view, at grid.Pos, p plot) plot {
	if !p.Tree {
		return plot{Tree: !p.Fire && v.Rand().Chance(v.Params.Growth)}
	}
	caught := v.Rand().Chance(v.Params.Lightning)
	for neighbor := range v.Neighbors(at) {
		caught = caught || neighbor.Fire
	}
	return plot{Tree: !caught, Fire: caught}
}

func color(_ *view, _ grid.Pos, p plot) sim.Color {
	switch {
	case p.Fire:
		return sim.RGB(0xff8c2e)
	case p.Tree:
		return sim.RGB(0x2e9e5b)
	}
	return sim.RGB(0x14181f)
}

func main() {
	app.Main(grid.Define(grid.Definition[params, plot, grid.None, grid.None]{
		Name:     "forest",
		Size:     func(params) grid.Size { return grid.Size{Width: 200, Height: 200, Wrap: true} },
		Step:     grid.EachCell(next),
		DrawCell: color,
	}))
}
