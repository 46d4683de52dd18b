// Package life is Conway's Game of Life, and every other automaton with a rule of births and survivals.
package life

import (
	"github.com/retick/retick/grid"
	"github.com/retick/retick/sim"
)

type params struct {
	Width   int      `default:"256" min:"1" help:"columns of cells"`
	Height  int      `default:"256" min:"1" help:"rows of cells"`
	Wrap    bool     `default:"on" help:"join the edges; otherwise all beyond them is dead"`
	Rule    string   `unset:"the pattern's, or else B3/S23" live:"true" help:"the neighbour counts for birth and survival, as B3/S23 or 23/3"`
	Pattern sim.File `help:"an RLE or .cells file, which is centred"`
	Density float64  `default:"0.3" min:"0" max:"1" help:"the share of cells that start alive, without a pattern"`
}

type (
	cell struct {
		Alive uint8 // 1 or 0, so that neighbours add up
		Glow  uint8 // fades after a death, for the picture
	}

	view     = grid.View[params, cell, grid.None, rule]
	universe = grid.Universe[params, cell, grid.None, rule]
)

// Model is the automaton.
var Model = grid.Define(grid.Definition[params, cell, grid.None, rule]{
	Name:    "life",
	Summary: "Conway's Game of Life, with any B/S rule and pattern files",
	Inputs: []grid.Input[params, cell, grid.None, rule]{
		grid.Click("toggle", "bring a cell to life, or kill it", func(u *universe, at grid.Pos) {
			u.Cell(at).Alive ^= 1
		}),
	},
	Size:     sizeOf,
	Check:    checkRule,
	Init:     sow,
	Step:     grid.Phases(grid.Edit(adoptRule), grid.EachCell(next)),
	Metrics:  measure,
	DrawCell: shade,
})

func sizeOf(p params) grid.Size { return grid.Size{Width: p.Width, Height: p.Height, Wrap: p.Wrap} }

func sow(u *universe) error {
	*u.Globals() = conway
	if u.Params.Pattern.Name == "" {
		for _, c := range u.AllCells() {
			if u.Rand().Chance(u.Params.Density) {
				c.Alive = 1
			}
		}
	} else if err := place(u, u.Params.Pattern); err != nil {
		return err
	}
	adoptRule(u)
	u.Params.Rule = u.Globals().String()
	return nil
}

// adoptRule follows the key, which may change during a run. Left empty, it changes nothing.
func adoptRule(u *universe) {
	if r, ok := parseRule(u.Params.Rule); ok {
		*u.Globals() = r
	}
}

func next(v *view, p grid.Pos, c cell) cell {
	var neighbors uint8
	for neighbor := range v.Neighbors(p) {
		neighbors += neighbor.Alive
	}
	alive := v.Globals().next(c.Alive, neighbors)
	return cell{Alive: alive, Glow: uint8(max(int(c.Glow)-1, int(alive)*glowSteps))}
}

const glowSteps = 24

func measure(v *view, m *sim.Metrics) {
	var population int64
	for _, c := range v.AllCells() {
		population += int64(c.Alive)
	}
	m.Count("population", population)
}

func shade(_ *view, _ grid.Pos, c cell) sim.Color {
	if c.Alive == 1 {
		return sim.RGB(0xfff3c4)
	}
	return sim.RGB(0x0c1022).Mix(sim.RGB(0x4a3aa8), float64(c.Glow)/glowSteps)
}
