package grid

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/retick/retick/dmath"
	"github.com/retick/retick/internal/testkit"
	"github.com/retick/retick/internal/testkit/validation"
	"github.com/retick/retick/sim"
)

func vec(x, y float64) dmath.Vec2 { return dmath.Vec2{X: x, Y: y} }

// roaming is a continuous model whose entities start at one place.
func roaming(from Place, phases ...testPhase) testDefinition {
	def := definition(phases...)
	def.Continuous = true
	def.Init = func(u *testUniverse) error {
		for range u.Params.Agents {
			u.SetPlace(u.Spawn(prey, Pos{}, 0), from)
		}
		return nil
	}
	return def
}

func TestMovesWithAHeading(t *testing.T) {
	east := Place{vec(1.25, 2.5), vec(3, 0)}
	for name, c := range map[string]struct {
		keys   string
		decide func(*testTurn)
		want   Place
	}{
		"forward":       {"", func(t *testTurn) { t.Forward(2) }, Place{vec(3.25, 2.5), vec(1, 0)}},
		"clockwise":     {"", func(t *testTurn) { t.Turn(90); t.Forward(1) }, Place{vec(1.25, 3.5), vec(0, 1)}},
		"anticlockwise": {"", func(t *testTurn) { t.Forward(1); t.Turn(-450) }, Place{vec(2.25, 2.5), vec(0, -1)}},
		"wall":          {"", func(t *testTurn) { t.Forward(1e300) }, Place{vec(math.Nextafter(8, 0), 2.5), vec(1, 0)}},
		"wrap":          {"wrap=on", func(t *testTurn) { t.Forward(-18) }, Place{vec(7.25, 2.5), vec(1, 0)}},
		"face":          {"wrap=on", func(t *testTurn) { t.Face(vec(7, 2.5)); t.Face(t.Place().At) }, Place{vec(1.25, 2.5), vec(-1, 0)}},
		"by cells":      {"", func(t *testTurn) { t.Move(Pos{2, -9}) }, Place{vec(3.25, 0.5), vec(1, 0)}},
		"ahead":         {"", func(t *testTurn) { t.MoveTo(t.Ahead(3, 45)) }, Place{vec(3.25, 4.5), vec(1, 0)}},
		"birth":         {"", func(t *testTurn) { t.Turn(180); t.Spawn(prey, 0); t.Die() }, Place{vec(1.25, 2.5), vec(-1, 0)}},
	} {
		t.Run(name, func(t *testing.T) {
			eachSchedule(t, func(t *testing.T, s schedule) {
				w := start(t, roaming(east, s(Any, c.decide)), "agents=1 "+c.keys).run(1).own()
				if got := w.read().PlaceOf(w.rows[0]); got != c.want || cellUnder(got.At) != w.rows[0].Pos() {
					t.Errorf("it is at %v on the cell %v, want %v", got, w.rows[0].Pos(), c.want)
				}
			})
		})
	}
}

func TestAMoveThatIsNotFiniteFailsTheStep(t *testing.T) {
	for _, decide := range []func(*testTurn){
		func(t *testTurn) { t.Forward(math.NaN()) },
		func(t *testTurn) { t.Turn(math.Inf(1)) },
		func(t *testTurn) { t.Face(vec(math.NaN(), 0)) },
	} {
		wantError(t, start(t, roaming(Place{}, InOrder(Any, decide)), "agents=1").Step(nil), "not finite")
	}
}

func TestSearchesByPositionEqualTryingEveryone(t *testing.T) {
	for _, keys := range []string{"agents=5", "agents=300", "agents=300 wrap=on", "agents=40 wrap=on width=30 height=3"} {
		def := roaming(Place{}, Edit(func(u *testUniverse) {
			for e := range u.AllEntities(Any) {
				u.SetPlace(e, u.RandomPlace())
			}
		}), Shuffled(Any, func(turn *testTurn) {
			me, radius, angle := turn.Place(), turn.Rand().Range(0, 7), turn.Rand().Range(0, 400)
			var want []testEntity
			way := func(e testEntity) dmath.Vec2 {
				d := turn.PlaceOf(e).At.Sub(me.At)
				if turn.Params.Wrap {
					d = vec(math.Remainder(d.X, float64(turn.Width())), math.Remainder(d.Y, float64(turn.Height())))
				}
				return d
			}
			for e := range turn.AllEntities(Any) {
				if d := way(e); e.id != turn.ID() && d.Len() <= radius && math.Acos(d.Unit().Dot(me.Heading))*360/math.Pi <= angle {
					want = append(want, e)
				}
			}
			var got []testEntity
			for e, d := range turn.Within(Any, Cone(me, radius, angle)) {
				if got = append(got, e); d != way(e) {
					t.Fatalf("%s: the way to %d is %v, want %v", keys, e.id, d, way(e))
				}
			}
			nearest, found := turn.NearestWithin(Any, Cone(me, radius, angle))
			inOrder := slices.IsSortedFunc(got, func(a, b testEntity) int { return cmp.Compare(way(a).Len(), way(b).Len()) })
			byID := slices.SortedFunc(slices.Values(got), func(a, b testEntity) int { return cmp.Compare(a.id, b.id) })
			if !inOrder || !slices.Equal(byID, want) || found != (len(want) > 0) || found && nearest != got[0] {
				t.Fatalf("%s: found %v and the nearest %v, want %v", keys, got, nearest, want)
			}
			turn.Forward(1.5)
		}))
		start(t, def, keys).run(2)
	}
}

func TestPlacesAreListedDrawnAndChecked(t *testing.T) {
	def := roaming(Place{vec(1.25, 2.5), vec(0, -1)})
	r := start(t, def, "agents=1")
	var f sim.Frame
	r.Draw(&f)
	x, heading := testkit.Column(t, r.World, "agents", "position_x"), testkit.Column(t, r.World, "agents", "heading")
	if got := fmt.Sprint(x.Floats, heading.Floats, f.Points[0].Pos, f.Points[0].Heading); got != "[1.25] [270] {1.25 2.5 0} {0 -1 0}" {
		t.Error(got)
	}
	r.own().places[0].At.X = 5
	wantError(t, start(t, def, "").load(r), "not on its cell")
	wantError(t, start(t, def, "").load(start(t, definition(), "agents=1")), "0 places for 1 entities")
}

func TestAModelsOwnColumnWinsOverTheKits(t *testing.T) {
	type own struct{ Heading, Degree int8 }
	w := testkit.Start(t, Define(Definition[keys, None, own, None]{
		Name: "test", Size: definition().Size, Continuous: true, Links: Directed,
		Init: func(u *Universe[keys, None, own, None]) error { u.Spawn(0, Pos{}, own{5, 6}); return nil },
	}), "", 0)
	if got := fmt.Sprint(testkit.Column(t, w, "agents", "heading").Ints, testkit.Column(t, w, "agents", "degree").Ints); got != "[5] [6]" {
		t.Error(got)
	}
}

func TestValidRandomWalk(t *testing.T) {
	const walkers, steps = 4000, 50
	from := vec(100, 100)
	w := start(t, roaming(Place{At: from}, Simultaneous(Any, func(t *testTurn) {
		t.Turn(t.Rand().Range(0, 360))
		t.Forward(1)
	})), fmt.Sprint("width=200 height=200 agents=", walkers)).run(steps).own()
	v := w.read()
	squares := v.Sample(Any, func(e testEntity) float64 { return math.Pow(v.Between(from, v.PlaceOf(e).At).Len(), 2) })
	validation.Modelling.Near(t, "mean squared distance after 50 unit steps with uniform headings", squares.Mean(), steps, 4*steps/math.Sqrt(walkers))
}
