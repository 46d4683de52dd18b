// Package fish is a pond. Food falls in clusters, fish gather to eat it, and predators hunt the fish.
package fish

import (
	"github.com/retick/retick/grid"
	"github.com/retick/retick/sim"
)

type params struct {
	Width         int     `default:"800" min:"1" help:"columns of water"`
	Height        int     `default:"800" min:"1" help:"rows of water"`
	Fish          int     `default:"2366" min:"0" max:"1e8" help:"fish at the start; well-fed ones breed while there are fewer"`
	Predators     int     `default:"12" min:"0" max:"1e8" help:"predators at the start"`
	View          int     `default:"2" min:"0" max:"100" live:"true" unit:"cells" help:"how far a fish sees"`
	PredatorView  int     `default:"12" min:"0" max:"100" live:"true" unit:"cells" help:"how far a predator sees"`
	ClusterChance float64 `default:"0.5" min:"0" max:"1" live:"true" help:"the chance that food falls in a step"`
	ClusterCrumbs int     `default:"300" min:"0" max:"1e5" live:"true" help:"crumbs in a cluster"`
	ClusterRadius int     `default:"40" min:"0" max:"1e4" live:"true" unit:"cells" help:"how far a cluster spreads"`
}

type (
	water   struct{ Food bool }
	swimmer struct {
		Heading int8  // a grid.Direction
		Meals   int32 // crumbs or fish eaten
		Full    uint8 // steps for which it lingers after a meal
	}
	totals struct{ Food, Caught int64 }

	view     = grid.View[params, water, swimmer, totals]
	turn     = grid.Turn[params, water, swimmer, totals]
	universe = grid.Universe[params, water, swimmer, totals]
	entity   = grid.Entity[swimmer]
)

const (
	fish grid.Kind = iota
	predator
)

const (
	mealsToBreed = 20
	lingerSteps  = 40
	lungeChance  = 0.1
)

// Model is the pond.
var Model = grid.Define(grid.Definition[params, water, swimmer, totals]{
	Name:    "fish",
	Summary: "fish gather at falling food and flee from predators",
	Kinds: []grid.KindInfo{
		fish:     {Name: "fish", Color: sim.RGB(0x2f9fd8), Radius: 2.4},
		predator: {Name: "predators", Color: sim.RGB(0xff4d6d), Radius: 7},
	},
	Inputs: []grid.Input[params, water, swimmer, totals]{
		grid.Click("food", "drop a cluster of food", dropFood),
		grid.Click("predator", "release a predator", func(u *universe, at grid.Pos) { release(u, predator, at) }),
	},
	Size: func(p params) grid.Size {
		return grid.Size{Width: p.Width, Height: p.Height, Wrap: true, Entities: p.Fish + p.Predators}
	},
	Init: stock,
	Step: grid.Phases(grid.Edit(feed), grid.Simultaneous(fish, forage), grid.Simultaneous(predator, hunt)),
	Metrics: func(v *view, m *sim.Metrics) {
		m.Count("food", v.Globals().Food)
		m.Count("caught", v.Globals().Caught)
	},
	DrawCell:   drawWater,
	DrawEntity: drawSwimmer,
	DrawAgent:  drawSight,
	Draw:       drawPond,
})

func stock(u *universe) error {
	for range u.Params.Fish {
		release(u, fish, u.RandomPos())
	}
	for range u.Params.Predators {
		release(u, predator, u.RandomPos())
	}
	return nil
}

func release(u *universe, kind grid.Kind, at grid.Pos) {
	u.Spawn(kind, at, swimmer{Heading: int8(u.Rand().IntN(8))})
}

func feed(u *universe) {
	if u.Rand().Chance(u.Params.ClusterChance) {
		dropFood(u, u.RandomPos())
	}
}

// dropFood scatters crumbs, most thickly in the middle.
func dropFood(u *universe, at grid.Pos) {
	for range u.Params.ClusterCrumbs {
		d := u.Rand().Unit2().Scale(u.Rand().Range(0, float64(u.Params.ClusterRadius)))
		if w := u.Cell(at.Add(grid.Pos{X: int(d.X), Y: int(d.Y)})); !w.Food {
			w.Food = true
			u.Globals().Food++
		}
	}
}

// forage picks one action for a fish: flee, eat, approach or wander.
func forage(t *turn) {
	sight := grid.Square(t.Pos(), t.Params.View)
	if shark, ok := t.Nearest(predator, sight); ok {
		t.StepAway(shark.Pos())
		return
	}
	crumb, ok := t.NearestCell(sight, func(w water) bool { return w.Food })
	switch {
	case !ok:
		wander(t)
	case t.Adjacent(crumb):
		grid.Do(t, eat{crumb})
	default:
		t.StepToward(crumb)
	}
}

// hunt picks one action for a predator: wander, bite, lunge or chase.
func hunt(t *turn) {
	prey, ok := t.Nearest(fish, grid.Circle(t.Pos(), t.Params.PredatorView))
	switch {
	case !ok || t.State().Full > 0:
		wander(t)
	case t.Adjacent(prey.Pos()):
		grid.Do(t, bite{prey.ID()})
	case t.Rand().Chance(lungeChance):
		t.StepToward(prey.Pos())
		t.StepToward(prey.Pos())
	default:
		t.StepToward(prey.Pos())
	}
}

// wander mills about after a meal, and otherwise swims on and now and then veers.
func wander(t *turn) {
	me := t.State()
	if me.Full > 0 {
		me.Full--
		me.Heading = int8(t.Rand().IntN(8))
	} else if t.Rand().Chance(0.1) {
		me.Heading = (me.Heading + int8(2*t.Rand().IntN(2)-1)) & 7
	}
	t.Set(me)
	t.Move(grid.Direction(int(me.Heading)))
}

type eat struct{ at grid.Pos }

func (a eat) Apply(u *universe, self *entity) {
	if w := u.Cell(a.at); w.Food { // Another fish may have been quicker.
		w.Food = false
		u.Globals().Food--
		self.State.Meals++
		self.State.Full = lingerSteps
		if self.State.Meals%mealsToBreed == 0 && u.Population(fish) < u.Params.Fish {
			release(u, fish, self.Pos())
		}
	}
}

type bite struct{ prey int64 }

func (a bite) Apply(u *universe, self *entity) {
	if prey, ok := u.Entity(a.prey); ok {
		u.Remove(prey)
		u.Globals().Caught++
		self.State.Meals++
		self.State.Full = lingerSteps
	}
}
