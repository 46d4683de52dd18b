package main

import (
	"github.com/retick/retick/grid"
	"github.com/retick/retick/sim"
)

type (
	patch  struct{ Grass int8 }
	animal struct{ Energy int }

	turn     = grid.Turn[grid.None, patch, animal, grid.None]
	universe = grid.Universe[grid.None, patch, animal, grid.None]
	entity   = grid.Entity[animal]
)

const (
	hare grid.Kind = iota
	lynx
)

// moor is hares that graze and lynxes that hunt them.
func moor(lineage bool) sim.Model {
	return grid.Define(grid.Definition[grid.None, patch, animal, grid.None]{
		Name:    "moor",
		Kinds:   []grid.KindInfo{hare: {Name: "hares"}, lynx: {Name: "lynxes"}},
		Lineage: lineage,
		Inputs:  []grid.Input[grid.None, patch, animal, grid.None]{grid.Click("release", "release three lynxes", release)},
		Size:    func(grid.None) grid.Size { return grid.Size{Width: 200, Height: 200, Wrap: true} },
		Init:    populate,
		Step:    grid.Phases(grid.Edit(grow), grid.Shuffled(hare, graze), grid.Shuffled(lynx, hunt)),
	})
}

func populate(u *universe) error {
	for _, p := range u.AllCells() {
		p.Grass = int8(u.Rand().Weighted(12, 3, 1))
	}
	for range 2000 {
		u.Spawn(grid.Kind(u.Rand().Weighted(15, 1)), u.RandomPos(), animal{Energy: 10})
	}
	return nil
}

func release(u *universe, at grid.Pos) {
	for range 3 {
		if free, ok := u.RandomEmptyIn(grid.Circle(at, 10)); ok {
			u.Spawn(lynx, free, animal{Energy: 20})
		}
	}
}

// grow draws the same whatever the animals do, so it does not spread a change.
func grow(u *universe) {
	for range u.Rand().Binomial(u.Width()*u.Height(), 0.02) {
		p := u.Cell(u.RandomPos())
		p.Grass = min(p.Grass+1, 3)
	}
}

func graze(t *turn) {
	to, _ := t.BestCell(grid.Square(t.Pos(), 1), func(_ grid.Pos, p patch) float64 { return float64(p.Grass) })
	t.MoveTo(to)
	t.SetCell(to, patch{})
	live(t, 2*int(t.Cell(to).Grass), 0.1)
}

func hunt(t *turn) {
	weakest, found := t.BestEntity(hare, grid.Square(t.Pos(), 2), func(e entity) float64 { return -float64(e.State.Energy) })
	if !found {
		t.Wander()
		live(t, 0, 0)
		return
	}
	t.MoveTo(weakest.Pos())
	t.Remove(weakest.ID())
	live(t, 3, 0.05)
}

// live spends a step's energy. An animal that has enough also has a litter, of that mean size.
func live(t *turn, meal int, meanLitter float64) {
	energy := t.State().Energy + meal - 1
	if energy < 0 {
		t.Die()
	} else if energy > 10 {
		for range t.Rand().Poisson(meanLitter) {
			energy -= 5
			t.Spawn(t.Kind(), animal{Energy: 5})
		}
	}
	t.Set(animal{energy})
}
