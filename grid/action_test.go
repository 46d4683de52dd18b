package grid

import (
	"fmt"
	"slices"
	"testing"
)

type nibble struct{ at Pos }

func (a nibble) Apply(u *testUniverse, self *testEntity) {
	if crumb := u.Cell(a.at); *crumb > 0 {
		*crumb--
		note{self.ID()}.Apply(u, self)
	}
}

func TestOneOfManyEatsACrumb(t *testing.T) {
	r := start(t, definition(
		Edit(func(u *testUniverse) { *u.Cell(Pos{}) = 1 }),
		Simultaneous(prey, func(t *testTurn) { Do(t, nibble{}) }),
	), "agents=7").run(3000)
	if len(r.log()) != 3000 {
		t.Fatalf("%d crumbs were eaten, of 3000", len(r.log()))
	}
	wins := map[int64]int{}
	for _, id := range r.log() {
		wins[id]++
	}
	wantUniform(t, wins, 7)
}

type catch struct{ id int64 }

func (a catch) Apply(u *testUniverse, self *testEntity) {
	if e, ok := u.Entity(a.id); ok {
		u.Remove(e)
		u.Remove(e) // Twice does no harm.
		self.State++
	}
}

func TestTwoPredatorsCannotEatOnePrey(t *testing.T) {
	eachSchedule(t, func(t *testing.T, each schedule) {
		def := definition(each(hunter, func(t *testTurn) { Do(t, catch{0}) }), each(prey, noteID))
		def.Init = func(u *testUniverse) error {
			for _, kind := range []Kind{prey, hunter, hunter} {
				u.Spawn(kind, Pos{}, 0)
			}
			return nil
		}
		w := start(t, def, "").run(1).own()
		if len(w.rows) != 2 || w.rows[0].State+w.rows[1].State != 1 || w.read().Population(prey) != 0 || len(w.globals.Log) > 0 {
			t.Errorf("left %+v, and the prey acted %d times", w.rows, len(w.globals.Log))
		}
	})
}

func TestARemovedEntityDoesNothingMore(t *testing.T) {
	eachSchedule(t, func(t *testing.T, each schedule) {
		r := start(t, definition(each(Any, func(t *testTurn) {
			t.Remove(t.ID() ^ 1)
			noteID(t)
		})), "agents=600").run(1)
		var left []int64
		for e := range r.own().read().AllEntities(Any) {
			left = append(left, e.ID())
		}
		if acted := slices.Sorted(slices.Values(r.log())); len(left) != 300 || !slices.Equal(acted, left) {
			t.Errorf("%d acted and %d are left; want the same one of each pair", len(acted), len(left))
		}
	})
}

func TestAnEntityThatDiesSkipsNobody(t *testing.T) {
	eachSchedule(t, func(t *testing.T, each schedule) {
		r := start(t, definition(each(Any, func(t *testTurn) {
			noteID(t)
			t.Die()
			Do(t, note{-1})
		})), "agents=5").run(2)
		if got := slices.Sorted(slices.Values(r.log())); !slices.Equal(got, []int64{0, 1, 2, 3, 4}) {
			t.Errorf("the log is %v", got)
		}
	})
}

func TestANewbornIsSeenAtOnceAndActsInTheNextStep(t *testing.T) {
	eachSchedule(t, func(t *testing.T, each schedule) {
		count := func(t *testTurn) { Do(t, note{int64(t.Count(prey, At(t.Pos())))}) }
		r := start(t, definition(each(prey, func(t *testTurn) { t.Spawn(prey, 0) }), each(prey, count)), "agents=1").run(2)
		if !slices.Equal(r.log(), []int64{1, 3, 3}) {
			t.Errorf("those who acted saw %v others", r.log())
		}
	})
}

func TestIDsAreNeverUsedAgainEvenAfterALoad(t *testing.T) {
	def := definition(Shuffled(Any, func(t *testTurn) {
		t.Spawn(hunter, 0)
		t.Die()
	}), Edit(func(u *testUniverse) { u.Remove(u.Spawn(prey, Pos{}, 0)) }))
	loaded := start(t, def, "agents=1")
	if err := loaded.load(start(t, def, "agents=1").run(5)); err != nil {
		t.Fatal(err)
	}
	// Each step spends two IDs, and the highest dies.
	if w := loaded.run(1).own(); len(w.rows) != 1 || w.rows[0].ID() != 11 {
		t.Errorf("after 6 steps there is %+v, want entity 11", w.rows)
	}
}

func TestActionsApplyInTheirOrder(t *testing.T) {
	eachSchedule(t, func(t *testing.T, each schedule) {
		w := start(t, definition(each(prey, func(t *testTurn) {
			t.Move(Pos{1, 0})
			t.Move(Pos{0, 2})
			t.Spawn(hunter, 5)
			t.MoveTo(Pos{6, 6})
			t.Set(9)
			t.SetCell(Pos{3, 4}, 7)
			t.Move(Pos{-1, 0})
		})), "agents=1").run(1).own()
		got := fmt.Sprint(w.rows[0].Pos(), w.rows[0].State, w.rows[1].Pos(), w.rows[1].State, w.read().Cell(Pos{3, 4}))
		if got != "{5 6} 9 {2 3} 5 7" {
			t.Errorf("got %s", got)
		}
	})
}

type litter struct{}

func (litter) Apply(u *testUniverse, self *testEntity) {
	first := u.Spawn(hunter, self.Pos(), 0)
	for range 1000 {
		u.Spawn(hunter, self.Pos(), 0)
	}
	self.State, first.State = 1, 2
}

func TestPointersOutliveSpawning(t *testing.T) {
	w := start(t, definition(InOrder(prey, func(t *testTurn) { Do(t, litter{}) })), "agents=1").run(1).own()
	if len(w.rows) != 1002 || w.rows[0].State != 1 || w.rows[1].State != 2 || w.rows[1001].ID() != 1001 {
		t.Errorf("%d entities, starting %+v", len(w.rows), w.rows[:2])
	}
}

func TestMovesAtTheEdges(t *testing.T) {
	for _, c := range []struct {
		settings string
		move     func(*testTurn)
		want     Pos
	}{
		{"", func(t *testTurn) { t.Move(Pos{-5, 2}) }, Pos{0, 3}},
		{"", func(t *testTurn) { t.MoveTo(Pos{99, -99}) }, Pos{7, 0}},
		{"", func(t *testTurn) { t.StepToward(Pos{7, 7}) }, Pos{2, 2}},
		{"", func(t *testTurn) { t.StepToward(Pos{7, 2}) }, Pos{2, 1}},
		{"", func(t *testTurn) { t.StepToward(t.Pos()) }, Pos{1, 1}},
		{"width=1 height=1", (*testTurn).Wander, Pos{}},
		{"wrap=on", func(t *testTurn) { t.Move(Pos{-21, 15}) }, Pos{4, 0}},
		// Headings across a wrapped edge take the short way.
		{"wrap=on", func(t *testTurn) { t.StepToward(Pos{7, 7}) }, Pos{0, 0}},
		{"wrap=on", func(t *testTurn) { t.StepAway(Pos{7, 1}) }, Pos{2, 1}},
	} {
		eachSchedule(t, func(t *testing.T, each schedule) {
			if got := start(t, definition(each(prey, c.move)), "agents=1 "+c.settings).run(1).own().rows[0].Pos(); got != c.want {
				t.Errorf("with %q, from (1, 1) to %v, want %v", c.settings, got, c.want)
			}
		})
	}
}

func TestWanderPicksAmongTheNeighborsWithinTheWalls(t *testing.T) {
	for settings, neighbors := range map[string]int{"": 8, "width=2": 5, "width=2 height=2": 3} {
		counts := map[Pos]int{}
		for _, e := range start(t, definition(Shuffled(prey, (*testTurn).Wander)), "agents=4000 "+settings).run(1).own().rows {
			counts[e.Pos()]++
		}
		wantUniform(t, counts, neighbors)
	}
}

func TestATurnCannotWriteToTheUniverse(t *testing.T) {
	eachSchedule(t, func(t *testing.T, each schedule) {
		meddler := start(t, definition(each(prey, func(t *testTurn) {
			t.Params.Width = 3
			other, _ := t.Nearest(Any, At(t.Pos()))
			other.State++
			for e := range t.AllEntities(Any) {
				e.State++
			}
		})), "agents=3").run(2)
		if meddler.hash() != start(t, definition(), "agents=3").run(2).hash() {
			t.Error("deciding changed the state")
		}
	})
}

func TestACopyFromAViewStandsForItsEntity(t *testing.T) {
	r := start(t, definition(Edit(func(u *testUniverse) {
		for e := range u.View.AllEntities(prey) {
			if e.ID() == 0 {
				u.MoveTo(&e, Pos{5, 5})
			} else {
				again := e
				u.Remove(&e)
				u.Remove(&again)
			}
		}
		u.Globals().Log = []int64{int64(u.Population(prey)), int64(u.Count(prey, At(Pos{5, 5})))}
	})), "agents=3").run(1)
	if rows := r.own().rows; !slices.Equal(r.log(), []int64{1, 1}) || len(rows) != 1 || rows[0].Pos() != (Pos{5, 5}) {
		t.Errorf("the counts are %v, and the entities %v", r.log(), rows)
	}
}
