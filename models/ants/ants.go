// Package ants is a colony that forages by scent. An ant that has found food marks its way home,
// others follow the mark, and it spreads and fades. Each ant's day is a list of behaviours.
package ants

import (
	"github.com/retick/retick/behavior"
	"github.com/retick/retick/grid"
	"github.com/retick/retick/sim"
)

type params struct {
	Width       int     `default:"200" min:"16" help:"columns of ground"`
	Height      int     `default:"140" min:"16" help:"rows of ground"`
	Ants        int     `default:"500" min:"0" max:"1e8" help:"ants in the colony"`
	Piles       int     `default:"5" min:"0" max:"1000" live:"true" help:"piles of food; a new one falls when a pile's worth has gone"`
	Deposit     int     `default:"4000" min:"0" max:"1e5" live:"true" help:"pheromone that a laden ant leaves on each cell"`
	Diffusion   float64 `default:"0.08" min:"0" max:"1" live:"true" help:"the share of a cell's pheromone that spreads in a step"`
	Evaporation float64 `default:"0.015" min:"0" max:"1" live:"true" help:"the share of pheromone that fades in a step"`
}

type (
	ground struct {
		Pheromone int32
		Food      int32
	}
	ant struct {
		Place   behavior.Place
		Heading int8 // a grid.Direction
		Laden   bool
	}
	totals struct{ Food, Delivered int64 }

	view     = grid.View[params, ground, ant, totals]
	turn     = grid.Turn[params, ground, ant, totals]
	universe = grid.Universe[params, ground, ant, totals]
	entity   = grid.Entity[ant]
)

// Model is the colony.
var Model = grid.Define(grid.Definition[params, ground, ant, totals]{
	Name:    "ants",
	Summary: "ants forage along trails of pheromone that spread and fade",
	Kinds:   []grid.KindInfo{{Name: "ants", Color: sim.RGB(0xd9d4e8), Radius: 0.55}},
	Inputs:  []grid.Input[params, ground, ant, totals]{grid.Click("food", "drop a pile of food", dropPile)},
	Size:    func(p params) grid.Size { return grid.Size{Width: p.Width, Height: p.Height, Entities: p.Ants} },
	Init: func(u *universe) error {
		for range u.Params.Ants {
			u.Spawn(0, nest(&u.View), ant{})
		}
		for range u.Params.Piles {
			restock(u)
		}
		return nil
	},
	Step:     grid.Phases(grid.Edit(restock), grid.Simultaneous(grid.Any, work), grid.EachCell(diffuse)),
	Validate: checkPlaces,
	Metrics: func(v *view, m *sim.Metrics) {
		m.Count("food", v.Globals().Food)
		m.Count("delivered", v.Globals().Delivered)
	},
	Columns: []grid.Column[params, ground, ant, totals]{
		grid.ColumnOf("role", role),
		grid.ColumnOf("behavior", doing),
		grid.ColumnOf("pheromone", func(v *view, e entity) int64 { return int64(v.Cell(e.Pos()).Pheromone) }),
	},
	DrawCell:   drawGround,
	DrawEntity: drawAnt,
	Draw:       drawNest,
})

func nest(v *view) grid.Pos { return grid.Pos{X: v.Width() / 2, Y: v.Height() / 2} }

const (
	pileRadius   = 4
	foodPerCell  = 40
	foodPerPile  = 49 * foodPerCell // A circle of that radius has 49 cells.
	maxPheromone = 1 << 30
)

// restock drops a pile in the outer part of the ground, if one is missing.
func restock(u *universe) {
	if u.Globals().Food <= int64(u.Params.Piles-1)*foodPerPile {
		d := u.Rand().Unit2().Scale(u.Rand().Range(0.25, 0.44))
		dropPile(u, nest(&u.View).Add(grid.Pos{X: int(d.X * float64(u.Width())), Y: int(d.Y * float64(u.Height()))}))
	}
}

func dropPile(u *universe, at grid.Pos) {
	for _, g := range u.Cells(grid.Circle(at, pileRadius)) {
		g.Food += foodPerCell
		u.Globals().Food += foodPerCell
	}
}

// diffuse trades a share of a cell's pheromone with its neighbours, and lets some fade.
func diffuse(v *view, p grid.Pos, g ground) ground {
	var around int64
	for neighbor := range v.Neighbors(p) {
		around += int64(neighbor.Pheromone)
	}
	level := int64(g.Pheromone) + int64(v.Params.Diffusion*float64(around/8-int64(g.Pheromone)))
	g.Pheromone = int32(float64(level) * (1 - v.Params.Evaporation))
	return g
}

func checkPlaces(v *view) error {
	for e := range v.AllEntities(grid.Any) {
		if err := roles.Check(e.State.Place); err != nil {
			return err
		}
	}
	return nil
}

func role(_ *view, e entity) string {
	state, _ := roles.Names(e.State.Place)
	return state
}

func doing(_ *view, e entity) string {
	_, name := roles.Names(e.State.Place)
	return name
}
