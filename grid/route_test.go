package grid

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/retick/retick/internal/testkit/validation"
	"github.com/retick/retick/sim"
)

// In these tests a cell holds its cost. 0 is a wall, and -1 a goal that costs 1.
func costOf(_ *testView, _ Pos, c int64) float64 {
	if c == 0 {
		return Blocked
	}
	return math.Abs(float64(c))
}

func routed(phases ...testPhase) testDefinition {
	def := definition(phases...)
	def.Routes = []Route[keys, int64, int64, journal]{{Cost: costOf, Goal: func(_ *testView, _ Pos, c int64) bool { return c < 0 }}}
	return def
}

// plainStep is the cost of one step, or +Inf.
func plainStep(v *testView, from, by Pos) float64 {
	if v.Cell(from.Add(by)) == 0 || by.X*by.Y != 0 && (v.Cell(from.Add(Pos{by.X, 0})) == 0 || v.Cell(from.Add(Pos{0, by.Y})) == 0) {
		return math.Inf(1)
	}
	return costOf(v, from, v.Cell(from.Add(by))) * math.Hypot(float64(by.X), float64(by.Y))
}

// plainDijkstra has no heap, and searches forwards from one cell.
func plainDijkstra(v *testView, from Pos) map[Pos]float64 {
	done, open := map[Pos]float64{}, map[Pos]float64{from: 0}
	for len(open) > 0 {
		at, least := Pos{}, math.Inf(1)
		for p, d := range open {
			if d < least {
				at, least = p, d
			}
		}
		done[at] = least
		delete(open, at)
		for way := range 8 {
			next, d := v.w.confine(at.Add(Direction(way))), least+plainStep(v, at, Direction(way))
			_, settled := done[next]
			if known, seen := open[next]; !settled && !math.IsInf(d, 1) && (!seen || d < known) {
				open[next] = d
			}
		}
	}
	return done
}

func TestValidDistancesAndPaths(t *testing.T) {
	var tried, wrongDistances, wrongPaths int
	differs := func(a, b float64) bool { return math.Abs(a-b) > 1e-9 }
	for _, keys := range []string{"", "wrap=on"} {
		r := start(t, routed(Edit(func(u *testUniverse) {
			for _, c := range u.AllCells() {
				*c = []int64{-1, 0, 1, 2, 7}[u.Rand().Weighted(1, 25, 40, 10, 10)]
			}
		})), "width=13 height=9 "+keys)
		for range 5 {
			v := r.run(1).own().read()
			for from, c := range v.AllCells() {
				if c == 0 {
					continue
				}
				tried++
				plain, nearest := plainDijkstra(v, from), Blocked
				for p, d := range plain {
					if v.Cell(p) < 0 {
						nearest = min(nearest, d)
					}
				}
				rest := nearest // What is left by the first cell downhill, with the step to it.
				for next := range v.Downhill(0, from) {
					rest = v.Distance(0, next) + plainStep(v, from, v.Offset(from, next))
					break
				}
				if differs(v.Distance(0, from), nearest) || differs(rest, nearest) {
					wrongDistances++
				}
				to := v.RandomPos()
				path, found := v.Path(0, from, to)
				at, cost := from, 0.0
				for _, next := range path {
					at, cost = next, cost+plainStep(v, at, v.Offset(at, next))
				}
				if want, reachable := plain[to]; found != reachable || found && (at != to || differs(cost, want)) {
					wrongPaths++
				}
			}
		}
	}
	validation.Modelling.Equal(t, fmt.Sprintf("distances that differ from a plain Dijkstra's, of %d on random maps with costs", tried), wrongDistances, 0)
	validation.Modelling.Equal(t, "shortest paths that differ from it, likewise", wrongPaths, 0)
}

var tiles = []Tile[int64]{{'.', sim.RGB(0xffffff), 1}, {'#', sim.RGB(0), 0}, {'é', sim.RGB(0x00c000), -1}}

func loadMap(file sim.File, legend []Tile[int64], phases ...testPhase) (sim.World, error) {
	def := routed(phases...)
	def.Size = func(keys) Size { return MapSize(file) }
	def.Init = func(u *testUniverse) error { u.Spawn(prey, Pos{}, 0); return u.LoadMap(file, legend) }
	return Define(def).New(config(""))
}

func TestAnEntityTakesAnotherWayWhenOneIsShut(t *testing.T) {
	w, err := loadMap(sim.File{Text: "...é\n.##.\n...."}, tiles, Edit(func(u *testUniverse) {
		if u.Step() == 2 {
			*u.Cell(Pos{2, 0}) = 0
		}
	}), Simultaneous(Any, func(t *testTurn) { t.StepDown(0); Do(t, note{int64(10*t.Pos().X + t.Pos().Y)}) }))
	if err != nil {
		t.Fatal(err)
	}
	if got, want := (trial{w, t}).run(11).log(), []int64{0, 10, 0, 1, 2, 12, 22, 32, 31, 30, 30}; !slices.Equal(got, want) {
		t.Errorf("it went by %v, want %v", got, want)
	}
}

func TestMaps(t *testing.T) {
	spaced := append([]Tile[int64]{{Symbol: ' ', Cell: 5}}, tiles...)
	for _, c := range []struct {
		file   sim.File
		legend []Tile[int64]
		want   string
	}{
		{sim.File{Text: "\ufeff\r\n.#é \r\n#..\t\r\n\r\n"}, tiles, "[1 0 -1 0 1 1]"},
		{sim.File{Text: " #\r\r#"}, spaced, "[5 0 5 5 0 5]"},
		{sim.File{Width: 2, Height: 2, Pixels: []sim.Color{sim.RGB(0x303030), {}, sim.RGB(0x22b14c), sim.RGB(0xdddddd)}}, tiles, "[0 1 -1 1]"},
		{sim.File{Text: "\n..\n..."}, tiles, "m:3: this row of the map has 3 cells, but the first has 2"},
		{sim.File{Text: "..\n.x"}, tiles, `m:2: 'x' in column 2 means nothing in this map; draw it with '.', '#', 'é'`},
		{sim.File{Text: " \n"}, tiles, "m: the map is empty"},
	} {
		c.file.Name = "m"
		w, err := loadMap(c.file, c.legend)
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprint(trial{w, t}.own().cells)
		}
		if !strings.HasPrefix(got, c.want) {
			t.Errorf("%q gives %s, want %s", c.file.Text, got, c.want)
		}
	}
}

func FuzzMap(f *testing.F) {
	f.Add(".#é\r\n#..\n")
	f.Fuzz(func(t *testing.T, text string) {
		w, err := loadMap(sim.File{Text: text[:min(len(text), 500)]}, tiles)
		if err == nil && len(trial{w, t}.own().cells) > len(text) {
			t.Errorf("%q gives more cells than it has symbols", text)
		}
	})
}
