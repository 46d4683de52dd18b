// Package evacuate is a crowd that leaves a building. Each person takes a moment to react, and then follows
// the shortest way out, as far as others leave room. It ends when all are out.
package evacuate

import (
	"github.com/retick/retick/behavior"
	"github.com/retick/retick/dmath"
	"github.com/retick/retick/grid"
	"github.com/retick/retick/rng"
	"github.com/retick/retick/sim"
)

type params struct {
	Plan          sim.File `picture:"true" help:"a floor plan in place of the built-in one: a text of # . D E, or a picture in black, white, blue and green, for wall, floor, door and exit"`
	People        int      `default:"500" min:"0" max:"1e8" help:"people in the building"`
	ReactionSteps float64  `default:"10" min:"0" max:"1e6" live:"true" unit:"steps" help:"the mean time before someone sets out"`
}

type (
	spot struct {
		Surface surface
		Shut    bool
	}
	person struct {
		Doing    behavior.Place
		Slowness float64 // times the mean time to react
	}

	view     = grid.View[params, spot, person, grid.None]
	turn     = grid.Turn[params, spot, person, grid.None]
	universe = grid.Universe[params, spot, person, grid.None]
	entity   = grid.Entity[person]
)

const wayOut = 0 // The only route.

// Model is the building.
var Model = grid.Define(grid.Definition[params, spot, person, grid.None]{
	Name:    "evacuate",
	Summary: "a crowd leaves a building by the shortest ways",
	Kinds:   []grid.KindInfo{{Name: "inside", Color: sim.RGB(0xffc857), Radius: 0.42}},
	Routes:  []grid.Route[params, spot, person, grid.None]{wayOut: {Cost: effort, Goal: isExit}},
	Lineage: true,
	Inputs:  []grid.Input[params, spot, person, grid.None]{grid.Click("block", "block the nearest door or exit, or open it again", block)},
	Size: func(p params) grid.Size {
		size := grid.MapSize(planOf(p))
		size.Entities = p.People
		return size
	},
	Init:       populate,
	Step:       grid.Shuffled(grid.Any, act),
	Done:       func(v *view) bool { return v.Population(grid.Any) == 0 },
	Validate:   checkPeople,
	Metrics:    count,
	Columns:    []grid.Column[params, spot, person, grid.None]{grid.ColumnOf("behavior", doing)},
	DrawCell:   drawSpot,
	DrawEntity: drawPerson,
	Draw:       drawLegend,
	DrawAgent:  drawWayOut,
})

func effort(_ *view, _ grid.Pos, s spot) float64 {
	if s.Surface == wall || s.Shut {
		return grid.Blocked
	}
	return 1
}

func isExit(_ *view, _ grid.Pos, s spot) bool { return s.Surface == exit }

func populate(u *universe) error {
	if err := u.LoadMap(planOf(u.Params), legend); err != nil {
		return err
	}
	var room []grid.Pos
	for p, s := range u.AllCells() {
		if s.Surface == floor && u.Distance(wayOut, p) != grid.Blocked {
			room = append(room, p)
		}
	}
	if len(room) == 0 {
		return sim.BadKey("plan", "no floor leads to an exit; mark one with E in a text, or in green in a picture")
	} else if len(room) < u.Params.People {
		return sim.BadKey("people", "%d do not fit on the %d cells of floor that lead to an exit", u.Params.People, len(room))
	}
	rng.Shuffle(u.Rand(), room)
	for _, p := range room[:u.Params.People] {
		u.Spawn(0, p, person{Slowness: u.Rand().Exponential(1)})
	}
	return nil
}

var escape = behavior.New(behavior.State[*turn]{Name: "escape", Do: []behavior.Behavior[*turn]{
	behavior.WaitFunc(func(t *turn) int { return dmath.Int(t.State().Slowness * t.Params.ReactionSteps) }),
	behavior.Func("leave", leave),
}})

func act(t *turn) { t.Set(person{escape.Step(t.State().Doing, t), t.State().Slowness}) }

// leave steps out of an exit, or else onto the best free cell that is nearer to one.
func leave(t *turn) behavior.Status {
	if t.Distance(wayOut, t.Pos()) == 0 {
		t.Die()
	}
	for next := range t.Downhill(wayOut, t.Pos()) {
		if t.Count(grid.Any, grid.At(next)) == 0 {
			t.MoveTo(next)
			break
		}
	}
	return behavior.Running
}

func count(v *view, m *sim.Metrics) {
	var trapped int64
	for e := range v.AllEntities(grid.Any) {
		if isTrapped(v, e) {
			trapped++
		}
	}
	m.Count("out", int64(v.Params.People-v.Population(grid.Any)))
	m.Count("trapped", trapped)
}

// isTrapped allows for someone who stands in a door as it shuts, and can still step out of it.
func isTrapped(v *view, e entity) bool {
	for range v.Downhill(wayOut, e.Pos()) {
		return false
	}
	return v.Distance(wayOut, e.Pos()) > 0
}

func doing(_ *view, e entity) string {
	_, name := escape.Names(e.State.Doing)
	return name
}

func checkPeople(v *view) error {
	for e := range v.AllEntities(grid.Any) {
		if err := escape.Check(e.State.Doing); err != nil {
			return err
		}
	}
	return nil
}
