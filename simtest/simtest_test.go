package simtest_test

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/retick/retick/internal/testkit"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/simtest"
	"github.com/retick/retick/simtest/testdata/broken"
)

// spy collects what Check would fail a test with.
type spy struct {
	testing.TB
	said []string
}

func (s *spy) Errorf(format string, args ...any) {
	s.said = append(s.said, fmt.Sprintf(format, args...))
}

func check(t *testing.T, model sim.Model, runs ...simtest.Options) string {
	s := &spy{TB: t}
	simtest.Check(s, model, runs...)
	return strings.Join(s.said, "\n")
}

func TestCheckNamesEachBrokenModelsCause(t *testing.T) {
	t.Chdir("testdata/broken")
	text, err := os.ReadFile("broken.go")
	if err != nil {
		t.Fatal(err)
	}
	lines := strings.Split(string(text), "\n")
	want := map[string]struct{ trial, line string }{
		"map_order":     {`running twice: at step 1, agents.x of agent \d+`, "a range over a map"},
		"hidden_field":  {`restoring into a fresh world: at step 5, agents.x of agent 9 is 1 in one run and 0 .* unsaved fields are: hidden`, ""},
		"wall_clock":    {`running twice: at step 1, agents.x of agent 3`, "time.Now reads the wall clock"},
		"global_rng":    {`running twice: at step 7, agents.x of agent 5`, "rand.Float64 draws from a global generator"},
		"mutating_draw": {`drawing: at step 3, agents.x of agent 2 is 0 in one run and 1 .* Draw or DrawAgent changes the state`, ""},
		"worker_order":  {`with 2 workers: at step 1, agents.x of agent 1`, ""},
		"stale_ring":    {`at step 2, .* A slot of a sim.Ring was written after`, ""},
		"nan":           {`at step 5, agents.x holds a NaN`, ""},
		"fused":         {`^$`, "arm64 fuses"},
		"sine":          {`^$`, "math.Sin differs between CPUs"},
	}
	for _, model := range broken.Models() {
		name := model.Describe().Name
		if said := check(t, model, simtest.Options{NoScan: true}); !regexp.MustCompile(want[name].trial).MatchString(said) {
			t.Errorf("%s: the trials said %q, want %s", name, said, want[name].trial)
		}
		line := 1 + slices.IndexFunc(lines, func(l string) bool { return strings.HasSuffix(l, "// "+name) })
		place := fmt.Sprintf("broken.go:%d: %s", line, want[name].line)
		if said := check(t, model); want[name].line != "" && !strings.Contains(said, place) {
			t.Errorf("%s: the scan said %q, want %q", name, said, place)
		}
	}
}

func TestCheckPassesASoundModel(t *testing.T) {
	t.Chdir("testdata/sound")
	inputs := map[int64][]sim.Input{3: {sim.Set("drift", "4")}, 9: {{Kind: "poke", Args: []float64{0, 5}}}}
	if said := check(t, testkit.Model, simtest.Options{Inputs: inputs}); said != "" {
		t.Error(said)
	}
}

func TestCheckReportsARunThatCannotBeMade(t *testing.T) {
	said := check(t, testkit.Model,
		simtest.Options{NoScan: true, Config: sim.Config{Values: map[string]string{"walkerz": "3"}}},
		simtest.Options{NoScan: true, Inputs: map[int64][]sim.Input{4: {{Kind: "fail", Args: []float64{0}}}}})
	if !strings.Contains(said, `unknown key "walkerz"`) || !strings.Contains(said, "step 5: asked to fail") {
		t.Error(said)
	}
}
