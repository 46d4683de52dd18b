// Package wolfsheep is the classic model of predation: sheep eat grass, wolves eat sheep, and both
// breed while their energy lasts.
package wolfsheep

import (
	"github.com/retick/retick/dmath"
	"github.com/retick/retick/grid"
	"github.com/retick/retick/sim"
)

type params struct {
	Width          int     `default:"100" min:"1" help:"columns of pasture"`
	Height         int     `default:"100" min:"1" help:"rows of pasture"`
	Sheep          int     `default:"1000" min:"0" max:"1e8" help:"sheep at the start"`
	Wolves         int     `default:"500" min:"0" max:"1e8" help:"wolves at the start"`
	SheepGain      int     `default:"5" min:"1" max:"1e6" live:"true" help:"energy that grass gives a sheep"`
	WolfGain       int     `default:"13" min:"1" max:"1e6" live:"true" help:"energy that a sheep gives a wolf"`
	SheepFertility float64 `default:"0.4" min:"0" max:"1" live:"true" help:"a sheep's chance of a lamb in each step"`
	WolfFertility  float64 `default:"0.2" min:"0" max:"1" live:"true" help:"a wolf's chance of a cub in each step"`
	RegrowSteps    int     `default:"10" min:"1" max:"30000" live:"true" unit:"steps" help:"how long grass takes to grow back"`
}

type (
	grass  struct{ Countdown int16 } // It is grown at 0.
	animal struct{ Energy float64 }
	totals struct{ Births int64 }

	view     = grid.View[params, grass, animal, totals]
	turn     = grid.Turn[params, grass, animal, totals]
	universe = grid.Universe[params, grass, animal, totals]
	entity   = grid.Entity[animal]
)

const (
	sheep grid.Kind = iota
	wolf
)

// Model is the pasture.
var Model = grid.Define(grid.Definition[params, grass, animal, totals]{
	Name:    "wolfsheep",
	Summary: "sheep graze, wolves hunt, and their numbers swing",
	Kinds: []grid.KindInfo{
		sheep: {Name: "sheep", Color: sim.RGB(0xfdf6e3), Radius: 0.36},
		wolf:  {Name: "wolves", Color: sim.RGB(0xf0503c), Radius: 0.46},
	},
	Size: func(p params) grid.Size {
		return grid.Size{Width: p.Width, Height: p.Height, Entities: p.Sheep + p.Wolves}
	},
	Init: populate,
	Step: grid.Phases(
		grid.Shuffled(sheep, func(t *turn) { t.Wander(); grid.Do(t, graze{}) }),
		grid.Shuffled(wolf, func(t *turn) { t.Wander(); grid.Do(t, hunt{}) }),
		grid.Edit(regrow),
	),
	Metrics:  measure,
	DrawCell: shade,
})

func populate(u *universe) error {
	p, r := u.Params, u.Rand()
	for _, g := range u.AllCells() {
		if r.Chance(0.5) {
			g.Countdown = int16(1 + r.IntN(p.RegrowSteps))
		}
	}
	for range p.Sheep {
		u.Spawn(sheep, u.RandomPos(), animal{float64(1 + r.IntN(2*p.SheepGain))})
	}
	for range p.Wolves {
		u.Spawn(wolf, u.RandomPos(), animal{float64(1 + r.IntN(2*p.WolfGain))})
	}
	return nil
}

type graze struct{}

func (graze) Apply(u *universe, self *entity) {
	if g := u.Cell(self.Pos()); g.Countdown == 0 {
		g.Countdown = int16(u.Params.RegrowSteps)
		self.State.Energy += float64(u.Params.SheepGain)
	}
	live(u, self, u.Params.SheepFertility)
}

type hunt struct{}

func (hunt) Apply(u *universe, self *entity) {
	if prey, ok := u.Nearest(sheep, grid.At(self.Pos())); ok {
		u.Remove(prey)
		self.State.Energy += float64(u.Params.WolfGain)
	}
	live(u, self, u.Params.WolfFertility)
}

// live spends the step's energy. An animal with too little dies, and any other may share it with a clone.
func live(u *universe, self *entity, fertility float64) {
	self.State.Energy--
	if self.State.Energy < 0 {
		u.Remove(self)
	} else if u.Rand().Chance(fertility) {
		self.State.Energy = dmath.Mul(self.State.Energy, 0.5)
		u.Spawn(self.Kind(), self.Pos(), self.State)
		u.Globals().Births++
	}
}

func regrow(u *universe) {
	for _, g := range u.AllCells() {
		g.Countdown = max(g.Countdown-1, 0)
	}
}

func measure(v *view, m *sim.Metrics) {
	var grown int64
	for _, g := range v.AllCells() {
		if g.Countdown == 0 {
			grown++
		}
	}
	m.Count("grass", grown)
	m.Count("births", v.Globals().Births)
}

func shade(v *view, _ grid.Pos, g grass) sim.Color {
	if g.Countdown == 0 {
		return sim.RGB(0x3f8f4a)
	}
	return sim.RGB(0x2c6238).Mix(sim.RGB(0x2a2620), float64(g.Countdown)/float64(v.Params.RegrowSteps))
}
