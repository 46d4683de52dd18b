// Package colors is a canvas without entities: drops of colour spread from cell to cell, shift a
// little with each copy, and run over older ones.
package colors

import (
	"github.com/retick/retick/grid"
	"github.com/retick/retick/sim"
)

type params struct {
	Width      int     `default:"320" min:"1" help:"columns of cells"`
	Height     int     `default:"200" min:"1" help:"rows of cells"`
	Drops      int     `default:"12" min:"0" max:"1e6" help:"drops at the start"`
	DropChance float64 `default:"0.03" min:"0" max:"1" live:"true" help:"the chance that a drop falls in a step"`
	Drift      int     `default:"40" min:"0" max:"1000" live:"true" help:"the most that a hue shifts in one copy, of 4096"`
}

type (
	paint struct {
		Drop uint32 // the number of the drop that it came from, or 0 for bare canvas
		Hue  uint16
	}
	totals struct{ Drops uint32 }

	view     = grid.View[params, paint, grid.None, totals]
	universe = grid.Universe[params, paint, grid.None, totals]
)

const hues = 4096

// Model is the canvas.
var Model = grid.Define(grid.Definition[params, paint, grid.None, totals]{
	Name:    "colors",
	Summary: "colours spread between neighbours",
	Inputs:  []grid.Input[params, paint, grid.None, totals]{grid.Click("drop", "let a drop of colour fall", drop)},
	Size:    func(p params) grid.Size { return grid.Size{Width: p.Width, Height: p.Height, Wrap: true} },
	Init: func(u *universe) error {
		for range u.Params.Drops {
			drop(u, u.RandomPos())
		}
		return nil
	},
	Step:     grid.Phases(grid.Edit(rain), grid.EachCell(spread)),
	Metrics:  measure,
	DrawCell: shade,
})

func rain(u *universe) {
	if u.Rand().Chance(u.Params.DropChance) {
		drop(u, u.RandomPos())
	}
}

func drop(u *universe, at grid.Pos) {
	u.Globals().Drops++
	*u.Cell(at) = paint{Drop: u.Globals().Drops, Hue: uint16(u.Rand().IntN(hues))}
}

// spread looks at one neighbour, and copies it if its paint is newer.
func spread(v *view, p grid.Pos, own paint) paint {
	other := v.Cell(p.Add(grid.Direction(v.Rand().IntN(8))))
	if other.Drop <= own.Drop {
		return own
	}
	other.Hue = (other.Hue + uint16(v.Rand().IntN(2*v.Params.Drift+1)-v.Params.Drift)) % hues
	return other
}

func measure(v *view, m *sim.Metrics) {
	var painted int64
	for _, c := range v.AllCells() {
		if c.Drop > 0 {
			painted++
		}
	}
	m.Count("painted", painted)
	m.Count("drops", int64(v.Globals().Drops))
}

var wheel = [...]uint32{0x1b2a6b, 0x6a2c91, 0xd6336c, 0xff7b47, 0xffd166, 0xf4f1de, 0x5fd3b3, 0x168aad}

func shade(_ *view, _ grid.Pos, c paint) sim.Color {
	if c.Drop == 0 {
		return sim.RGB(0x0d0f1a)
	}
	const span = hues / len(wheel)
	i := int(c.Hue) / span
	return sim.RGB(wheel[i%len(wheel)]).Mix(sim.RGB(wheel[(i+1)%len(wheel)]), float64(int(c.Hue)%span)/float64(span))
}
