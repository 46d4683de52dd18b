package grid

import (
	"fmt"
	"math"
	"slices"
	"testing"
)

type increment struct{}

func (increment) Apply(u *testUniverse, _ *testEntity) { *u.Cell(Pos{})++ }

func TestWhatEachScheduleSees(t *testing.T) {
	look := func(t *testTurn) {
		Do(t, increment{})
		Do(t, note{t.Cell(Pos{})}) // An entity never sees its own actions while it decides.
	}
	for name, c := range map[string]struct {
		phase testPhase
		want  []int64
	}{
		"Simultaneous": {Simultaneous(Any, look), []int64{0, 0, 0}},
		"Shuffled":     {Shuffled(Any, look), []int64{0, 1, 2}},
		"InOrder":      {InOrder(Any, look), []int64{0, 1, 2}},
	} {
		if got := start(t, definition(c.phase), "agents=3").run(1).log(); !slices.Equal(got, c.want) {
			t.Errorf("%s saw %v, want %v", name, got, c.want)
		}
	}
}

func TestInOrderFollowsIDs(t *testing.T) {
	if got := start(t, definition(InOrder(prey, noteID)), "agents=4").run(1).log(); !slices.Equal(got, []int64{0, 1, 2, 3}) {
		t.Errorf("the order is %v", got)
	}
}

// wantUniform applies a chi-squared test, at about four standard deviations.
func wantUniform[K comparable](t *testing.T, counts map[K]int, outcomes int) {
	t.Helper()
	total, chi2, freedom := 0, 0.0, float64(outcomes-1)
	for _, n := range counts {
		total += n
	}
	mean := float64(total) / float64(outcomes)
	for _, n := range counts {
		chi2 += (float64(n) - mean) * (float64(n) - mean) / mean
	}
	if len(counts) != outcomes || chi2 > freedom+6+4*math.Sqrt(2*freedom) {
		t.Errorf("want %d outcomes alike, got %d with χ² = %.1f: %v", outcomes, len(counts), chi2, counts)
	}
}

func TestEveryOrderIsEquallyLikely(t *testing.T) {
	for _, phase := range []testPhase{Simultaneous(Any, noteID), Shuffled(Any, noteID)} {
		for n, orders := range map[int]int{2: 2, 4: 24, 5: 120} {
			counts := map[string]int{}
			for order := range slices.Chunk(start(t, definition(phase), fmt.Sprint("agents=", n)).run(6000).log(), n) {
				counts[fmt.Sprint(order)]++
			}
			wantUniform(t, counts, orders)
		}
	}
}

func TestSimultaneousOrderFollowsFromSeedStepAndID(t *testing.T) {
	order := func(settings string) []int64 {
		return start(t, definition(Simultaneous(Any, noteID)), settings).run(1).log()
	}
	few, many := order("agents=300"), order("agents=2000")
	if many = slices.DeleteFunc(many, func(id int64) bool { return id >= 300 }); !slices.Equal(few, many) {
		t.Error("further entities changed the order of the first")
	}
	if slices.Equal(few, order("agents=300 seed=1")) {
		t.Error("the seed does not change the order")
	}
}

func TestPhasesRunInOrderOnTheirOwnKinds(t *testing.T) {
	mark := func(n int64) testPhase { return Edit(func(u *testUniverse) { note{n}.Apply(u, nil) }) }
	def := definition(mark(-1), Phases(Shuffled(hunter, noteID), Simultaneous(prey, noteID)), testPhase{}, mark(-2))
	def.Init = func(u *testUniverse) error {
		u.Spawn(prey, Pos{}, 0)
		u.Spawn(hunter, Pos{}, 0)
		return nil
	}
	if got := start(t, def, "").run(2).log(); !slices.Equal(got, []int64{-1, 1, 0, -2, -1, 1, 0, -2}) {
		t.Errorf("the log is %v", got)
	}
}

func TestCellsChangeAllAtOnce(t *testing.T) {
	const width, height = 211, 199 // Several tasks, which end within rows.
	def := definition(EachCell(func(v *testView, p Pos, _ int64) int64 { return v.Cell(p.Sub(Pos{1, 1})) }))
	def.Init = func(u *testUniverse) error {
		for p, c := range u.AllCells() {
			*c = int64(1000*p.X + p.Y)
		}
		return nil
	}
	settings := config("width=211 height=199 wrap=on")
	settings.Workers = 3
	w, err := Define(def).New(settings)
	if err != nil {
		t.Fatal(err)
	}
	for p, c := range (trial{w, t}).run(3).own().read().AllCells() {
		if want := int64(1000*((p.X+width-3)%width) + (p.Y+height-3)%height); c != want {
			t.Fatalf("the cell %v holds %d, want %d", p, c, want)
		}
	}
}

func TestDrawsOfNeighborsAreIndependent(t *testing.T) {
	r := start(t, definition(EachCell(func(v *testView, _ Pos, old int64) int64 {
		return old%16*16 + int64(4*v.Rand().IntN(4)+v.Rand().IntN(4))
	})), "width=200 height=200").run(2)
	cells := r.own().cells
	bySteps, byColumns, byRows := map[int64]int{}, map[int64]int{}, map[int64]int{}
	for i := range len(cells) - 200 {
		bySteps[cells[i]]++
		byColumns[cells[i]%16*16+cells[i+1]%16]++
		byRows[cells[i]%16*16+cells[i+200]%16]++
	}
	for _, counts := range []map[int64]int{bySteps, byColumns, byRows} {
		wantUniform(t, counts, 256)
	}
}

// A mark in the index, far from every entity, would not outlive any sweep over the cells.
func TestAStepWithoutACellPhaseVisitsNoDistantCell(t *testing.T) {
	r := start(t, definition(Shuffled(prey, func(t *testTurn) {
		Do(t, note{int64(t.Count(prey, Square(t.Pos(), 1)))})
		t.Wander()
		t.Spawn(prey, 0)
		t.Die()
	})), "width=500 height=500 agents=50").run(2)
	w := r.own()
	cells, far := &w.cells[0], len(w.cells)-1
	w.kinds[prey].counts[far] = -7
	r.run(20)
	if w.kinds[prey].counts[far] != -7 || &w.cells[0] != cells || w.nextCells != nil || w.everyone.heads != nil {
		t.Error("a step swept over the cells")
	}
}
