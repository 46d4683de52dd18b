// Package slime is Jones's model of the slime mould Physarum. Each particle leaves a trail, and turns to
// where the trail ahead is strongest. Together they weave a network of veins.
package slime

import (
	"github.com/retick/retick/grid"
	"github.com/retick/retick/sim"
)

type params struct {
	Width          int     `default:"320" min:"1" help:"columns of the dish"`
	Height         int     `default:"320" min:"1" help:"rows of the dish"`
	Agents         int     `default:"40000" min:"0" max:"1e8" help:"particles of slime"`
	SensorDistance float64 `default:"9" min:"0" max:"1e6" live:"true" unit:"cells" help:"how far ahead a particle smells"`
	SensorAngle    float64 `default:"15" min:"0" max:"180" live:"true" unit:"degrees" help:"how far to each side it smells"`
	TurnAngle      float64 `default:"40" min:"0" max:"180" live:"true" unit:"degrees" help:"how far it turns in a step"`
	Speed          float64 `default:"1" min:"0" max:"1e6" live:"true" unit:"cells" help:"how far it moves in a step"`
	Diffusion      float64 `default:"0.2" min:"0" max:"1" live:"true" help:"the share of a cell's trail that spreads in a step"`
	Evaporation    float64 `default:"0.15" min:"0" max:"1" live:"true" help:"the share of the trail that fades in a step"`
}

type (
	agar struct{ Trail float32 }

	view     = grid.View[params, agar, grid.None, grid.None]
	turn     = grid.Turn[params, agar, grid.None, grid.None]
	universe = grid.Universe[params, agar, grid.None, grid.None]
)

// Model is the dish.
var Model = grid.Define(grid.Definition[params, agar, grid.None, grid.None]{
	Name:       "slime",
	Summary:    "particles follow each other's trails, and weave a network of veins",
	Kinds:      []grid.KindInfo{{Name: "agents", Radius: -1}}, // Only their trail is drawn.
	Continuous: true,
	Lineage:    true,
	Inputs:     []grid.Input[params, agar, grid.None, grid.None]{grid.Click("wipe", "wipe out the trail round a place", wipe)},
	Size: func(p params) grid.Size {
		return grid.Size{Width: p.Width, Height: p.Height, Wrap: true, Entities: p.Agents}
	},
	Init:     scatter,
	Step:     grid.Phases(grid.InOrder(grid.Any, creep), grid.Edit(deposit), grid.Diffuse(trail, rates)),
	Metrics:  measure,
	DrawCell: glow,
	Draw:     drawStart,
})

func scatter(u *universe) error {
	for range u.Params.Agents {
		u.SetPlace(u.Spawn(0, grid.Pos{}, grid.None{}), u.RandomPlace())
	}
	return nil
}

// creep is one particle's turn. The trail does not change until all have moved, so their order does not matter.
func creep(t *turn) {
	p := &t.Params
	smell := func(degrees float64) float32 { return t.Cell(t.Ahead(p.SensorDistance, degrees)).Trail }
	switch left, ahead, right := smell(-p.SensorAngle), smell(0), smell(p.SensorAngle); {
	case ahead >= left && ahead >= right:
	case ahead < left && ahead < right:
		t.Turn(p.TurnAngle * float64(2*t.Rand().IntN(2)-1))
	case left > right:
		t.Turn(-p.TurnAngle)
	default:
		t.Turn(p.TurnAngle)
	}
	t.Forward(p.Speed)
}

func deposit(u *universe) {
	for e := range u.AllEntities(grid.Any) {
		u.Cell(e.Pos()).Trail++
	}
}

func trail(a *agar) *float32 { return &a.Trail }

func rates(v *view) (share, evaporation float64) { return v.Params.Diffusion, v.Params.Evaporation }

func wipe(u *universe, at grid.Pos) {
	for _, a := range u.Cells(grid.Circle(at, u.Width()/8)) {
		a.Trail = 0
	}
}

// measure gives the total trail, and the share of cells that have more than the mean, which falls as veins form.
func measure(v *view, m *sim.Metrics) {
	var total, veins float64
	cells := float64(v.Width() * v.Height())
	for _, a := range v.AllCells() {
		total += float64(a.Trail)
	}
	for _, a := range v.AllCells() {
		if float64(a.Trail) > total/cells {
			veins++
		}
	}
	m.Float("trail", total)
	m.Float("coverage", veins/cells)
}
