package life

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/retick/retick/grid"
	"github.com/retick/retick/internal/testkit"
	"github.com/retick/retick/internal/testkit/validation"
	"github.com/retick/retick/sim"
)

// load makes a world from a pattern and "key=value key=value".
func load(pattern, settings string) (sim.World, error) {
	config := testkit.Config(settings)
	config.Files = map[string]sim.File{"pattern": {Name: "p.rle", Text: pattern}}
	return Model.New(config)
}

func mustLoad(t *testing.T, pattern, settings string) sim.World {
	t.Helper()
	w, err := load(pattern, settings)
	if err != nil {
		t.Fatalf("%q: %v", pattern, err)
	}
	return w
}

func populationAfter(t *testing.T, w sim.World, steps int, inputs ...sim.Input) int64 {
	testkit.Run(t, w, steps, inputs...)
	return int64(testkit.Metric(t, w, "population"))
}

// picture returns the rule and then the rows.
func picture(t *testing.T, w sim.World) string {
	var text strings.Builder
	err := grid.Read(w, func(v *view) {
		text.WriteString(v.Params.Rule)
		for p, c := range v.AllCells() {
			if p.X == 0 {
				text.WriteByte(' ')
			}
			text.WriteString(".O"[c.Alive:][:1])
		}
	})
	if err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func sample(t testing.TB, name string) string {
	text, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestValidLife(t *testing.T) {
	for _, c := range []struct {
		name, pattern, settings string
		populations             [][2]int
	}{
		{"the R-pentomino", "b2o$2o$bo!", "width=530 height=540", [][2]int{{1102, 118}, {1103, 116}}},
		{"Diehard", "6bo$2o$bo3b3o!", "width=64 height=64", [][2]int{{130, 0}}},
		{"the Gosper gun", sample(t, "gun.rle"), "width=180 height=180", [][2]int{{0, 36}, {30, 41}, {60, 46}, {300, 86}}},
	} {
		w, step := mustLoad(t, c.pattern, "wrap=off "+c.settings), 0
		for _, want := range c.populations {
			what := fmt.Sprintf("Life: cells of %s at generation %d", c.name, want[0])
			validation.Grids.Equal(t, what, populationAfter(t, w, want[0]-step), want[1])
			step = want[0]
		}
	}
}

func TestAGliderCirclesATorusAndCrashesAtAWall(t *testing.T) {
	w := mustLoad(t, "bo$2bo$3o!", "width=8 height=8")
	before := picture(t, w)
	if populationAfter(t, w, 4*8); picture(t, w) != before {
		t.Errorf("it came back as %s", picture(t, w))
	}
	if n := populationAfter(t, mustLoad(t, "bo$2bo$3o!", "width=8 height=8 wrap=off"), 4*8); n != 4 {
		t.Errorf("%d cells are left in the corner, want a block", n)
	}
}

func TestTheRuleMayChangeDuringARun(t *testing.T) {
	// Under B1357/S1357 every pattern copies itself, to eight places after a power of two steps.
	w := mustLoad(t, "2o$o!", "width=40 height=40")
	if n := populationAfter(t, w, 8, sim.Set("rule", "b1357/s1357")); n != 8*3 {
		t.Errorf("there are %d cells", n)
	}
	if err := w.Step([]sim.Input{sim.Set("rule", "B9/S")}); err == nil {
		t.Error("the rule B9/S was taken")
	}
}

func Example() {
	world, _ := Model.New(sim.Config{Files: map[string]sim.File{"pattern": {Name: "glider.rle", Text: "bo$2bo$3o!"}}})
	_ = world.Step(nil)
	var metrics sim.Metrics
	world.Metrics(&metrics)
	fmt.Println(metrics[0].Name, metrics[0])
	// Output: population 5
}
