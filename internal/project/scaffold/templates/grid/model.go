// Package model is a grid world in which rabbits graze, breed and starve.
package model

import (
	"github.com/retick/retick/grid"
	"github.com/retick/retick/sim"
)

// Each field is a config key. A live one may change during a run.
type params struct {
	Size     int `default:"80" min:"1" help:"cells along each side"`
	Rabbits  int `default:"200" min:"0" help:"rabbits at the start"`
	Regrowth int `default:"30" min:"1" live:"true" help:"steps that grass takes to grow back"`
}

// Cells and entities are plain data, which the engine saves, hashes and rewinds.
type (
	patch  struct{ BareFor int }
	rabbit struct{ Energy int }

	universe = grid.Universe[params, patch, rabbit, grid.None]
	view     = grid.View[params, patch, rabbit, grid.None]
	turn     = grid.Turn[params, patch, rabbit, grid.None]
)

// Model is what main hands to the command line.
var Model = grid.Define(grid.Definition[params, patch, rabbit, grid.None]{
	Name:    "mymodel",
	Summary: "rabbits that graze, breed and starve",
	Kinds:   []grid.KindInfo{{Name: "rabbits", Color: sim.RGB(0xfff4e0)}},
	Lineage: true, // One more birth then leaves the luck of all other rabbits as it was.
	Size: func(p params) grid.Size {
		return grid.Size{Width: p.Size, Height: p.Size, Wrap: true, Entities: p.Rabbits}
	},
	Inputs:   []grid.Input[params, patch, rabbit, grid.None]{grid.Click("rabbit", "release a rabbit", release)},
	Init:     populate,
	Step:     grid.Phases(grid.Shuffled(grid.Any, live), grid.EachCell(grow)),
	DrawCell: shade,
})

func populate(u *universe) error {
	for range u.Params.Rabbits {
		release(u, u.RandomPos())
	}
	return nil
}

// release also serves the input "rabbit", which the viewer binds to a click.
func release(u *universe, at grid.Pos) { u.Spawn(0, at, rabbit{Energy: 10}) }

// live is one rabbit's turn. Take any random numbers from t.Rand(), never from math/rand.
func live(t *turn) {
	energy := t.State().Energy - 1
	grass, seen := t.NearestCell(grid.Circle(t.Pos(), 3), func(p patch) bool { return p.BareFor == 0 })
	switch {
	case energy < 0:
		t.Die()
	case energy > 20:
		energy /= 2
		t.Spawn(0, rabbit{Energy: energy})
	case !seen:
		t.Wander()
	case grass == t.Pos():
		energy += 4
		t.SetCell(grass, patch{BareFor: t.Params.Regrowth})
	default:
		t.StepToward(grass)
	}
	t.Set(rabbit{Energy: energy})
}

func grow(_ *view, _ grid.Pos, p patch) patch { return patch{BareFor: max(p.BareFor-1, 0)} }

func shade(_ *view, _ grid.Pos, p patch) sim.Color {
	if p.BareFor > 0 {
		return sim.RGB(0x3b3024)
	}
	return sim.RGB(0x3f8f4a)
}
