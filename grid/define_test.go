package grid

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/retick/retick/sim"
)

func TestAWrongDefinitionPanicsWithItsFault(t *testing.T) {
	edited := func(edit func(*testDefinition)) func() {
		def := definition()
		edit(&def)
		return func() { Define(def) }
	}
	for want, define := range map[string]func(){
		"a Size is required":   edited(func(d *testDefinition) { d.Size = nil }),
		"kind 1 needs a Name":  edited(func(d *testDefinition) { d.Kinds[1].Name = "prey" }),
		"input 0 needs a Name": edited(func(d *testDefinition) { d.Inputs = make([]Input[keys, int64, int64, journal], 1) }),
		"entity.Log is a slice": func() {
			Define(Definition[keys, None, journal, None]{Name: "test", Size: definition().Size})
		},
		"kind 2 is not one of": func() { start(t, definition(InOrder(2, noteID)), "").run(1) },
	} {
		func() {
			defer func() { wantError(t, fmt.Errorf("%v", recover()), want) }()
			define()
		}()
	}
}

func TestWorldsPastTheLimitsAreRefused(t *testing.T) {
	for settings, want := range map[string]string{
		"width=0":                            "width: a grid of 0 by 8 has no cells",
		"width=16385 height=16384":           "width: a grid of 16385 by 16384 is too large; the most is 268435456 cells",
		"width=4294967296 height=4294967296": "is too large",
		"agents=268435457":                   "agents: there are too many entities",
		"width=4000 height=4000":             "over the limit of 64 MiB; lower width or height",
		"agents=1000000":                     "over the limit of 64 MiB; lower agents",
	} {
		c := config(settings)
		c.MaxMemory = 64 << 20
		_, err := Define(definition()).New(c)
		wantError(t, err, want)
		if _, ok := errors.AsType[*sim.ConfigError](err); !ok {
			t.Errorf("%s: %v is no config error", settings, err)
		}
	}
}

func TestBreedingPastTheMemoryLimitFailsTheStep(t *testing.T) {
	def, c := definition(Shuffled(Any, func(t *testTurn) { t.Spawn(prey, 0) })), config("agents=1")
	c.MaxMemory = 1 << 20
	w, err := Define(def).New(c)
	for i := 0; i < 16 && err == nil; i++ {
		err = w.Step(nil)
	}
	wantError(t, err, "entities: this world needs about 1")
	r, good := trial{w, t}, start(t, def, "agents=1").run(3)
	if err := r.load(good); err != nil || r.run(1).hash() != good.run(1).hash() {
		t.Errorf("the world did not recover: %v", err)
	}
}

func TestADamagedStateIsRefused(t *testing.T) {
	def := definition()
	def.Validate = func(v *testView) error {
		if v.Cell(Pos{}) < 0 {
			return errors.New("a cell is negative")
		}
		return nil
	}
	type state = world[keys, int64, int64, journal]
	for want, damage := range map[string]func(*state){
		"with 63 cells":            func(w *state) { w.cells = w.cells[1:] },
		"is not of a 8 by 8 grid":  func(w *state) { w.context.Params.Width = 4 },
		"entity 0 is out of order": func(w *state) { w.rows[1].id = 0 },
		"not below the next ID, 2": func(w *state) { w.nextID = 2 },
		"the next ID is -1":        func(w *state) { w.nextID = -1 },
		"is of kind 2":             func(w *state) { w.rows[0].kind = 2 },
		"is of kind -1":            func(w *state) { w.rows[0].kind = Any },
		"at (8, 1), outside":       func(w *state) { w.rows[2].x = 8 },
		"at (1, -1), outside":      func(w *state) { w.rows[2].y = -1 },
		"a cell is negative":       func(w *state) { w.cells[0] = -1 },
	} {
		damaged, r := start(t, def, "agents=3"), start(t, def, "agents=3")
		damage(damaged.own())
		wantError(t, r.load(damaged), want)
		if err := r.load(start(t, def, "agents=3")); err != nil {
			t.Errorf("after %q, a sound state gives %v", want, err)
		}
	}
}

func TestInputsApplyInOrderOrNotAtAll(t *testing.T) {
	def := definition(Edit(func(u *testUniverse) { note{-1}.Apply(u, nil) }))
	def.Inputs = append(def.Inputs, Click("poke", "", func(u *testUniverse, at Pos) { note{int64(10*at.X + at.Y)}.Apply(u, nil) }))
	poke := func(x, y float64) sim.Input { return sim.Input{Kind: "poke", Args: []float64{x, y}} }
	r := start(t, def, "")
	before := r.hash()
	for want, bad := range map[string]sim.Input{
		"poke: (-0.5, 1) is outside the 8 by 8 grid": poke(-0.5, 1),
		"(1, 1e+300) is outside":                     poke(1, 1e300),
		"cannot change during a run":                 sim.Set("width", "9"),
	} {
		err := r.Step([]sim.Input{poke(1, 1), bad})
		if wantError(t, err, want); !errors.Is(err, sim.ErrRefused) || r.hash() != before {
			t.Errorf("%v changed the state, or is no refusal", err)
		}
	}
	if err := r.Step([]sim.Input{poke(2.9, 3.1), poke(8, 0)}); err != nil || !slices.Equal(r.log(), []int64{23, 70, -1}) {
		t.Errorf("got %v, %v", r.log(), err)
	}
}

func TestObserversSeeEachStepAndChangeNoHash(t *testing.T) {
	def := definition(Shuffled(Any, func(t *testTurn) {
		if other, ok := t.Nearest(Any, Square(t.Pos(), 1)); ok {
			t.StepAway(other.Pos())
		}
	}), Edit(func(u *testUniverse) { u.Spawn(hunter, u.RandomPos(), 0) }))
	r := start(t, def, "agents=50")
	var seen []int
	look := func(v *testView) {
		v.RandomEmpty()
		v.Params.Width = 1
		seen = append(seen, v.Count(hunter, Square(Pos{}, 8)))
	}
	if err := errors.Join(Observe(r.World, look, look), Observe(r.World, nil, look)); err != nil {
		t.Fatal(err)
	}
	if r.run(20).hash() != start(t, def, "agents=50").run(20).hash() || !slices.Equal(seen[:6], []int{0, 1, 1, 1, 2, 2}) {
		t.Errorf("the hash changed, or the observers saw %v", seen)
	}
	wantError(t, Read(r.World, func(*View[keys, None, None, None]) {}), "the world has no grid.View[")
}

func TestTablesMetricsAndFrames(t *testing.T) {
	def := definition()
	def.Init = func(u *testUniverse) error {
		u.Remove(u.Spawn(prey, Pos{}, 0))
		u.Spawn(hunter, Pos{1, 0}, 7)
		*u.Cell(Pos{1, 0}) = 5
		return nil
	}
	def.Columns = append(def.Columns, ColumnOf("half", func(_ *testView, e testEntity) float64 { return float64(e.State) / 2 }))
	def.DrawCell = func(_ *testView, _ Pos, c int64) sim.Color { return sim.RGB(uint32(c)) }
	r := start(t, def, "width=2 height=1")
	for table, want := range map[string]string{
		"agents": "agent_id[1] position_x[1] position_y[0] kind[hunters] half[3.5] value[7] ",
		"cells":  "position_x[0 1] position_y[0 0] value[0 5] ",
		"other":  "",
	} {
		var rows sim.Rows
		r.World.(sim.Tabulator).Tabulate(table, &rows)
		got := ""
		for _, c := range rows.Columns {
			got += fmt.Sprintf("%s%v ", c.Name, map[sim.ColumnType]any{sim.IntColumn: c.Ints, sim.FloatColumn: c.Floats, sim.TextColumn: c.Texts}[c.Type])
		}
		if got != want {
			t.Errorf("the table %s is %q, want %q", table, got, want)
		}
	}
	var metrics sim.Metrics
	var f sim.Frame
	r.Metrics(&metrics)
	r.Draw(&f)
	if got := fmt.Sprintf("%s %v %v %v %d %s", metrics[1].Name, metrics, f.Cells, f.Points[0].Pos, f.Points[0].ID, f.Legend[1].Label); got !=
		"hunters [0 1] [{0 0 0 255} {0 0 5 255}] {1.5 0.5 0} 1 hunters" {
		t.Errorf("got %s", got)
	}
}
