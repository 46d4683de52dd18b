// Package schelling is Schelling's model of segregation: a mild wish for neighbours of one's own
// group sorts a mixed town into quarters.
package schelling

import (
	"github.com/retick/retick/grid"
	"github.com/retick/retick/sim"
)

type params struct {
	Width  int `default:"100" min:"1" help:"columns of houses"`
	Height int `default:"100" min:"1" help:"rows of houses"`
	Agents int `default:"8000" min:"0" help:"residents, in two equal groups"`
	Radius int `default:"2" min:"1" max:"100" live:"true" help:"how far a neighbourhood reaches"`
	Wanted int `default:"8" min:"0" live:"true" help:"neighbours of its own group that a resident needs to stay"`
}

type resident struct{ Moves int64 }

// Model is the town.
var Model = grid.Define(grid.Definition[params, grid.None, resident, grid.None]{
	Name:    "schelling",
	Summary: "residents move until enough of their neighbours are like them",
	Kinds:   []grid.KindInfo{{Name: "blue"}, {Name: "orange"}},
	Size:    func(p params) grid.Size { return grid.Size{Width: p.Width, Height: p.Height, Entities: p.Agents} },
	Init:    settle,
	Step:    grid.Shuffled(grid.Any, stayOrMove),
	Metrics: measure,
})

func settle(u *grid.Universe[params, grid.None, resident, grid.None]) error {
	for i := range u.Params.Agents {
		house, ok := u.RandomEmpty()
		if !ok {
			return sim.BadKey("agents", "%d do not fit in %d houses; lower it, or raise width or height", u.Params.Agents, i)
		}
		u.Spawn(grid.Kind(i%2), house, resident{})
	}
	return nil
}

func stayOrMove(t *grid.Turn[params, grid.None, resident, grid.None]) {
	if t.Count(t.Kind(), grid.Square(t.Pos(), t.Params.Radius)) >= t.Params.Wanted {
		return
	}
	if house, ok := t.RandomEmpty(); ok {
		t.MoveTo(house)
		t.Set(resident{Moves: t.State().Moves + 1})
	}
}

func measure(v *grid.View[params, grid.None, resident, grid.None], m *sim.Metrics) {
	var happy, moves int64
	for e := range v.AllEntities(grid.Any) {
		if v.Count(e.Kind(), grid.Square(e.Pos(), v.Params.Radius)) > v.Params.Wanted { // It counts e too.
			happy++
		}
		moves += e.State.Moves
	}
	m.Count("happy", happy)
	m.Count("moves", moves)
}
