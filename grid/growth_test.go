package grid

import (
	"errors"
	"slices"
	"testing"

	"github.com/retick/retick/internal/core/state"
	"github.com/retick/retick/internal/testkit"
	"github.com/retick/retick/sim"
)

// drifting is a model that moves one entity, whatever its cells, entities and globals hold.
func drifting[T any](edit func(*Universe[keys, T, T, T])) sim.Model {
	return Define(Definition[keys, T, T, T]{
		Name: "test", Size: definition().Size,
		Init: func(u *Universe[keys, T, T, T]) error { u.Spawn(0, Pos{}, *new(T)); return nil },
		Step: Phases(Shuffled(0, func(t *Turn[keys, T, T, T]) { t.Wander() }), Edit(edit)),
	})
}

func gainsAField[Old, New any](t *testing.T, use func(*New)) {
	t.Helper()
	old := trial{testkit.Start(t, drifting(func(*Universe[keys, Old, Old, Old]) {}), "", 2), t}
	for place := range 3 {
		grown := trial{testkit.Start(t, drifting(func(u *Universe[keys, New, New, New]) {
			if e, _ := u.Entity(0); u.Step() == 3 {
				use([]*New{u.Cell(Pos{}), &e.State, u.Globals()}[place])
			}
		}), "", 3), t}
		used := grown.hash()
		if err := grown.load(old); err != nil || grown.hash() != old.hash() || grown.run(1).hash() != used {
			t.Errorf("in place %d, the old state does not load, or does not run on alike: %v", place, err)
		}
		if err := old.plan().Restore(old.plan().New(), grown.plan().Append(nil, grown.State())); !errors.Is(err, state.ErrMisfit) {
			t.Errorf("in place %d, the old model takes a state that uses the new field: %v", place, err)
		}
	}
}

func TestAModelThatGainsAnOptionalFieldKeepsItsStates(t *testing.T) {
	type (
		aged struct {
			Energy int
			Age    int `sim:",optional"`
		}
		onlyAged struct {
			Age int `sim:",optional"`
		}
	)
	gainsAField[struct{ Energy int }](t, func(a *aged) { a.Age = 1 })
	gainsAField[None](t, func(a *onlyAged) { a.Age = 1 })
}

func TestAModelWithoutKindsCanSpawn(t *testing.T) {
	w := testkit.Start(t, drifting(func(u *Universe[keys, None, None, None]) { u.Spawn(0, Pos{}, None{}) }), "", 2)
	var f sim.Frame
	w.Draw(&f)
	if kinds := testkit.Column(t, w, "agents", "kind").Texts; len(kinds) != 3 || len(f.Points) != 3 {
		t.Errorf("there are the rows %v and %d points, want 3 of each", kinds, len(f.Points))
	}
}

func TestEveryNewPeakOfThePopulationAsksTheHost(t *testing.T) {
	var granted int64
	c := config("agents=5000")
	c.Reserve = func(bytes int64) error { granted = bytes; return nil }
	model := Define(definition(Edit(func(u *testUniverse) {
		for range 300 {
			u.Spawn(prey, Pos{}, 0)
		}
	})))
	w, err := model.New(c)
	if err != nil {
		t.Fatal(err)
	}
	r := trial{w, t}
	for range 5 {
		if before := granted; r.run(1).World != nil && granted <= before {
			t.Fatalf("300 were born within the %d bytes that were granted before", before)
		}
	}
	grown := granted
	if w, err = model.New(c); err != nil || (trial{w, t}).load(r) != nil || granted < grown {
		t.Errorf("loading a world of %d bytes asked for %d (%v)", grown, granted, err)
	}
}

func TestCellsAreListedBoundedAndNamedInADiff(t *testing.T) {
	a, b := start(t, definition(), ""), start(t, definition(), "")
	if names := sim.Tables(a.World); !slices.Equal(names, []string{"agents", "cells"}) {
		t.Errorf("the tables are %v", names)
	}
	rows := sim.Rows{MaxBytes: 64 * 8}
	if wantError(t, sim.Tabulate(a.World, "cells", &rows), "the table cells needs about 1.5 KiB"); rows.Columns[2].Len() > 0 {
		t.Error("a column was built past the limit")
	}
	*b.own().edit().Cell(Pos{3, 5}) = 1
	if d := a.plan().Diff(a.State(), b.State()); len(d) != 1 || !slices.Equal(d[0].Cell, []int{3, 5}) {
		t.Errorf("the difference is %+v", d)
	}
}
