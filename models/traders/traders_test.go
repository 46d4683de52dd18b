package traders

import (
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"testing"

	"github.com/retick/retick/internal/testkit"
	"github.com/retick/retick/sim"
)

func start(t testing.TB, settings string) (sim.World, *galaxy) {
	w := testkit.Start(t, Model, settings, 0)
	return w, w.State().(interface{ Own() any }).Own().(*galaxy)
}

// audit counts every coin and unit, and holds the books to the recipes.
func audit(g *galaxy) error {
	money, held := g.Treasury, goods{}
	for _, s := range g.Ships {
		if money += s.Money; s.Cargo != 0 {
			held[s.Good] += s.Cargo
		}
	}
	for _, s := range g.Stations {
		money += s.Money
		for good, units := range s.Stock {
			held[good] += units
		}
	}
	if want := startingMoney * int64(len(g.Ships)+len(g.Stations)); money != want || g.Treasury < 0 {
		return fmt.Errorf("the money is %d, with %d in the treasury; want %d", money, g.Treasury, want)
	}
	for good, units := range held {
		if units != g.Made[good]-g.Used[good] {
			return fmt.Errorf("%v are held, but %v were made and %v used", held, g.Made, g.Used)
		}
	}
	if g.Used[ore] != 2*g.Made[metal] || g.Used[ice] != 2*g.Made[food] {
		return fmt.Errorf("no recipes make %v from %v", g.Made, g.Used)
	}
	return nil
}

func TestConservesAndStillTradesAtStep100000(t *testing.T) {
	for _, values := range []string{"seed=0", "ships=2 stations=6", "ships=50 stations=6 seed=1", "ships=9 stations=33 seed=2"} {
		w, g := start(t, values)
		var sold, trades []int64 // after each tenth of the run
		for tenth := range 10 {
			for range 100 {
				testkit.Run(t, w, 100)
				if err := audit(g); err != nil {
					t.Fatalf("%v, in tenth %d: %v", values, tenth, err)
				}
				if err := w.Restored(); err != nil {
					t.Fatal(err)
				}
			}
			sold, trades = append(sold, g.Used[metal]+g.Used[food]), append(trades, g.Trades)
		}
		for name, totals := range map[string][]int64{"sales at markets": sold, "trades": trades} {
			early, late := totals[1]-totals[0], totals[9]-totals[8]
			if late < 100 || late < early*3/4 {
				t.Errorf("%v: %s fell from %d to %d in 10,000 steps", values, name, early, late)
			}
		}
		if got := testkit.Metric(t, w, "total_money"); got != float64(startingMoney*(len(g.Ships)+len(g.Stations))) {
			t.Errorf("%v: total_money is %v", values, got)
		}
	}
}

func TestNothingIsRandomAfterSpawning(t *testing.T) {
	plain, a := start(t, "")
	reseeded, b := start(t, "")
	if err := reseeded.Step([]sim.Input{sim.Set("seed", "99")}); err != nil {
		t.Fatal(err)
	}
	testkit.Run(t, plain, 2001)
	if testkit.Run(t, reseeded, 2000); !reflect.DeepEqual(a, b) {
		t.Error("a new seed after spawning changed the galaxy")
	}
	if _, other := start(t, "seed=99"); other.Stations[0].Position == a.Stations[0].Position {
		t.Error("the seed does not change the spawning")
	}
	if n := testing.AllocsPerRun(200, func() { testkit.Run(t, plain, 1) }); n != 0 {
		t.Errorf("a step allocates %v times", n)
	}
}

func TestRoutesAndPriceSwingsEmerge(t *testing.T) {
	w, g := start(t, "")
	testkit.Run(t, w, 5000)
	source, trips, total := make([]int, len(g.Ships)), map[[2]int]int{}, 0
	low, high := slices.Repeat([]int64{math.MaxInt64}, len(g.Stations)), make([]int64, len(g.Stations))
	for range 10000 {
		before := slices.Clone(g.Ships)
		testkit.Run(t, w, 1)
		for i, s := range g.Ships {
			if s.Cargo > before[i].Cargo {
				source[i] = s.Target
			} else if s.Cargo < before[i].Cargo && s.Role != scout {
				trips[[2]int{source[i], s.Target}]++
				total++
			}
		}
		for i, s := range g.Stations {
			low[i], high[i] = min(low[i], s.Price[metal]), max(high[i], s.Price[metal])
		}
	}
	// Each of 40 sellers has 10 possible buyers. By chance, a fifth of those routes would carry about a quarter of the trips.
	counts, busiest := slices.Sorted(maps.Values(trips)), 0
	for _, n := range counts[len(counts)-40*10/5:] {
		busiest += n
	}
	if busiest < total/2 {
		t.Errorf("the busiest fifth of the routes carried %d of %d trips", busiest, total)
	}
	for i, s := range g.Stations {
		if s.recipe().uses[metal] > 0 && high[i]-low[i] < basePrice[metal]/5 {
			t.Errorf("metal at market %d stayed between %d and %d", i, low[i], high[i])
		}
	}
}

func TestRestoredRefusesAnImpossibleGalaxy(t *testing.T) {
	for i, spoil := range []func(*galaxy){
		func(g *galaxy) { g.Stations = g.Stations[1:] },
		func(g *galaxy) { g.Stations[0].Price[ore] = 0 },
		func(g *galaxy) { g.Stations[0].Recipe = 6 },
		func(g *galaxy) { g.Ships[0].Target = 60 },
		func(g *galaxy) { g.Ships[0].Place.Behavior = 1 },
		func(g *galaxy) { g.Ships[0].Place.State = 9 },
		func(g *galaxy) { g.Ships[0].Cargo = 1 },
		func(g *galaxy) { g.Ships[0].Position.X = math.NaN() },
	} {
		w, g := start(t, "")
		if spoil(g); w.Restored() == nil {
			t.Errorf("fault %d gave no error", i)
		}
	}
}
