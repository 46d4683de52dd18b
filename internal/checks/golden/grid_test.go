package golden

import (
	"testing"

	"github.com/retick/retick/grid"
	"github.com/retick/retick/internal/testkit"
	"github.com/retick/retick/models/epidemic"
	"github.com/retick/retick/models/slime"
	"github.com/retick/retick/sim"
)

type (
	marsh struct {
		Depth int8
		Scent float64
	}
	wader struct{ Seen float64 }

	marshView     = grid.View[grid.None, marsh, wader, grid.None]
	marshTurn     = grid.Turn[grid.None, marsh, wader, grid.None]
	marshUniverse = grid.Universe[grid.None, marsh, wader, grid.None]
)

// waders takes each path of the grid kit that has arithmetic and that no built-in model takes.
var waders = grid.Define(grid.Definition[grid.None, marsh, wader, grid.None]{
	Name: "waders", Continuous: true, Links: grid.Directed, Lineage: true,
	Routes: []grid.Route[grid.None, marsh, wader, grid.None]{{
		Cost: func(_ *marshView, _ grid.Pos, m marsh) float64 { return []float64{1, 1.3, 2.7, grid.Blocked}[m.Depth] },
		Goal: func(_ *marshView, _ grid.Pos, m marsh) bool { return m.Scent > 300 },
	}},
	Size: func(grid.None) grid.Size { return grid.Size{Width: 37, Height: 29} },
	Init: func(u *marshUniverse) error {
		for _, m := range u.AllCells() {
			m.Depth = int8(u.Rand().Weighted(5, 2, 1, 0.7))
		}
		for range 600 {
			u.Spawn(0, u.RandomPos(), wader{})
		}
		u.LinkSmallWorld(0, 3, 0.2)
		u.LayOutSprings(0, 3)
		return nil
	},
	Step: grid.Phases(
		grid.Simultaneous(0, wade),
		grid.Diffuse(func(m *marsh) *float64 { return &m.Scent }, func(*marshView) (float64, float64) { return 0.7, 0.03 })),
})

func wade(t *marshTurn) {
	r, me := t.Rand(), t.Place()
	seen := grid.Sample{min(t.Distance(0, t.Pos()), 99), r.Exponential(2), float64(r.Binomial(500, 0.3))}
	for _, way := range t.Within(0, grid.Cone(me, 2.5, 100)) {
		seen = append(seen, way.Len())
	}
	if other, ok := t.NearestWithin(0, grid.Disc(me.At, 6)); ok {
		path, _ := t.Path(0, t.Pos(), other.Pos())
		t.Link(other.ID(), float64(len(path)))
		t.Face(t.PlaceOf(other).At)
	}
	t.Set(wader{seen.Mean() + seen.Quantile(0.3)})
	t.SetCell(t.Pos(), marsh{t.Cell(t.Pos()).Depth, float64(r.Poisson(1000))})
	t.Turn(r.Range(-70, 70))
	t.Forward(1.7)
	t.StepDown(0)
	if r.Chance(0.1) {
		t.Spawn(0, wader{})
		t.Die()
	}
}

// The kit's own tests hold each of these paths to theory or to a plain reference.
func TestGridHashes(t *testing.T) {
	for _, c := range []struct {
		model      sim.Model
		keys, hash string
	}{
		{waders, "", "78138797dc0460ff"},
		{slime.Model, "width=301 height=230 agents=2000", "e247c764416e1c20"},
		{epidemic.Model, "nodes=1500 graph=scale_free degree=5 spread=0.3", "56be2e05961e90d8"},
	} {
		if got := oneHash(t, c.model, testkit.Config(c.keys), 5); got != c.hash {
			t.Errorf("%s: the hash is %s, and was %s", c.model.Describe().Name, got, c.hash)
		}
	}
}
