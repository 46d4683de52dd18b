package sim_test

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/retick/retick/sim"
)

func cellsOf(rows *sim.Rows) (text string) {
	for _, c := range rows.Columns {
		text += fmt.Sprintln(c.Name, c.Type, c.Floats, c.Ints, c.Texts)
	}
	return text
}

type breed uint8

func (b breed) String() string { return []string{"collie", "corgi"}[b] }

type dog struct {
	Breed breed
	Chip  uint64
}

type farm struct {
	Cows sim.Table[cow]
	Dogs sim.Table[dog]
}

func newFarm(t *testing.T) sim.World {
	t.Helper()
	type context = sim.Context[struct{}]
	w, err := sim.Define(sim.Definition[struct{}, farm]{
		Name: "farm",
		Init: func(_ *context, f *farm) error { f.Dogs.Add(dog{1, math.MaxUint64}); return nil },
		Step: func(*context, *farm) error { return nil },
		Done: func(c *context, _ *farm) bool { return c.Step >= 1 },
		Tabulate: func(_ *context, _ *farm, table string, rows *sim.Rows) {
			if table == "blades" {
				rows.Floats("height", 1<<40)
			}
		},
		Tables: func(*context, *farm) []string { return []string{"blades"} },
	}).New(sim.Config{})
	if err != nil {
		t.Fatal(err)
	}
	return w
}

func TestEveryTableIsReachedByName(t *testing.T) {
	w := newFarm(t)
	if got := sim.Tables(w); !slices.Equal(got, []string{"agents", "blades", "cows", "dogs"}) {
		t.Errorf("got %v", got)
	}
	var rows sim.Rows
	if err := sim.Tabulate(w, "dogs", &rows); err != nil {
		t.Fatal(err)
	}
	kind, _ := rows.Column("breed")
	chip, _ := rows.Column("chip")
	if len(rows.Columns) != 3 || kind.Label(kind.Ints[0]) != "corgi" || !chip.Unsigned || uint64(chip.Ints[0]) != math.MaxUint64 {
		t.Errorf("got %s", cellsOf(&rows))
	}
	err := sim.Tabulate(w, "dgos", &rows)
	if wantError(t, err, "only agents, blades, cows, dogs"); !errors.Is(err, sim.ErrNoTable) {
		t.Errorf("got %v", err)
	}
}

func TestATableOverItsLimitIsNeverBuilt(t *testing.T) {
	wantError(t, sim.Tabulate(newFarm(t), "blades", &sim.Rows{MaxBytes: 1 << 20}), "the table blades", "8 TiB", "limit of 1 MiB")
}

func TestAModelSaysWhenItIsDone(t *testing.T) {
	w := newFarm(t)
	if before := sim.Done(w); before || w.Step(nil) != nil || !sim.Done(w) {
		t.Errorf("done at step 0: %v, and at step 1: %v", before, sim.Done(w))
	}
}
