package ants

import (
	"github.com/retick/retick/behavior"
	"github.com/retick/retick/grid"
)

type list = []behavior.Behavior[*turn]

var (
	goHome = behavior.Func("go home", walkHome)
	roles  = behavior.New(
		behavior.State[*turn]{
			Name: "forager", Then: "carrier", Else: "stray",
			Do: list{behavior.Func("set out", setOut), behavior.Func("search", search).Within(400)},
		},
		behavior.State[*turn]{
			Name: "carrier", Then: "forager",
			Do: list{goHome, behavior.Func("unload", unload), behavior.Wait[*turn](3)},
		},
		behavior.State[*turn]{Name: "stray", Then: "forager", Do: list{goHome}},
	)
)

// work runs an ant's present behaviour.
func work(t *turn) { grid.Do(t, moveOn{roles.Step(t.State().Place, t)}) }

func setOut(t *turn) behavior.Status {
	grid.Do(t, walk{t.Rand().IntN(8)})
	return behavior.Done
}

// search follows the strongest scent ahead that leads away from the nest, or else roams.
func search(t *turn) behavior.Status {
	if t.State().Laden {
		return behavior.Done
	}
	if food, ok := t.NearestCell(grid.Square(t.Pos(), 2), func(g ground) bool { return g.Food > 0 }); ok {
		grid.Do(t, take{food})
		return behavior.Running
	}
	const faint = 40
	ahead, outward := int(t.State().Heading), t.Offset(nest(&t.View), t.Pos())
	heading, strongest := ahead+veer(t), int32(faint)
	for _, way := range [...]int{ahead, ahead - 1, ahead + 1} {
		d := grid.Direction(way)
		scent := t.Cell(t.Pos().Add(d.Scale(3))).Pheromone
		if scent > strongest && d.X*outward.X+d.Y*outward.Y > 0 {
			heading, strongest = way, scent
		}
	}
	if t.Rand().Chance(0.1) { // Some always stray, and so find other food.
		heading = ahead + veer(t)
	}
	if !t.Contains(t.Pos().Add(grid.Direction(heading))) {
		heading = t.Rand().IntN(8)
	}
	grid.Do(t, walk{heading})
	return behavior.Running
}

// veer is mostly no turn, and sometimes an eighth to either side.
func veer(t *turn) int { return [...]int{-1, 0, 0, 0, 0, 1}[t.Rand().IntN(6)] }

// walkHome takes a straight line, on average, and marks it if the ant has food.
func walkHome(t *turn) behavior.Status {
	home := nest(&t.View)
	if t.Adjacent(home) {
		return behavior.Done
	}
	if t.State().Laden {
		grid.Do(t, mark{})
	}
	way := t.Offset(t.Pos(), home)
	far := max(way.X, -way.X, way.Y, -way.Y)
	axis := func(d int) int { return (d+far+t.Rand().IntN(far))/far - 1 } // d/far, rounded at random
	t.Move(grid.Pos{X: axis(way.X), Y: axis(way.Y)})
	return behavior.Running
}

func unload(t *turn) behavior.Status {
	grid.Do(t, deliver{})
	return behavior.Done
}

type (
	moveOn  struct{ to behavior.Place }
	walk    struct{ heading int }
	take    struct{ from grid.Pos }
	mark    struct{}
	deliver struct{}
)

func (a moveOn) Apply(_ *universe, self *entity) { self.State.Place = a.to }

func (a walk) Apply(u *universe, self *entity) {
	self.State.Heading = int8(a.heading & 7)
	u.MoveTo(self, self.Pos().Add(grid.Direction(a.heading)))
}

func (a take) Apply(u *universe, self *entity) {
	if g := u.Cell(a.from); g.Food > 0 { // Another ant may have taken the last of it.
		g.Food--
		u.Globals().Food--
		self.State.Laden = true
	}
}

func (mark) Apply(u *universe, self *entity) {
	g := u.Cell(self.Pos())
	g.Pheromone = min(g.Pheromone+int32(u.Params.Deposit), maxPheromone)
}

func (deliver) Apply(u *universe, self *entity) {
	self.State.Laden = false
	u.Globals().Delivered++
}
