package sim_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/retick/retick/internal/core/state"
	"github.com/retick/retick/sim"
)

type herdParams struct {
	Size  int     `default:"3" min:"1" max:"1000"`
	Speed float64 `default:"1" above:"0" live:"true"`
	Limit float64 `default:"10" live:"true"`
	Label string  `choices:"red,blue"`
	Loud  bool
}

type cow struct {
	At   float64
	Name string
}

type herd struct{ Cows sim.Table[cow] }

type herdContext = sim.Context[herdParams]

var herdModel = sim.Define(sim.Definition[herdParams, herd]{
	Name:   "herd",
	Inputs: []sim.InputKind{{Name: "sell", Args: []string{"id"}}, {Name: "prod", Args: []string{"a", "b"}, PerAgent: true}},
	Check: func(c *herdContext) error {
		if c.Params.Speed > c.Params.Limit {
			return sim.BadKey("speed", "over the limit")
		}
		return nil
	},
	Memory: func(c *herdContext) (int64, []string) { return int64(c.Params.Size) << 20, []string{"size"} },
	Init: func(c *herdContext, h *herd) error {
		for range c.Params.Size {
			h.Cows.Add(cow{Name: c.Params.Label})
		}
		return nil
	},
	Step: func(c *herdContext, h *herd) error {
		for _, in := range c.Inputs {
			if in.Kind == "sell" {
				if h.Cows.Get(int64(in.Args[0])) == nil {
					return sim.Refuse("no such cow")
				}
				h.Cows.RemoveIf(func(id int64, _ *cow) bool { return id == int64(in.Args[0]) })
				h.Cows.Add(cow{Name: "calf"})
			}
		}
		for id, cow := range h.Cows.All() {
			cow.At += c.Params.Speed + c.Rand("stray", id).Range(0, 0)
		}
		return nil
	},
})

func newHerd(t *testing.T, values map[string]string) (sim.World, func() uint64) {
	t.Helper()
	w, err := herdModel.New(sim.Config{Values: values})
	if err != nil {
		t.Fatal(err)
	}
	plan, err := state.PlanOf(w.State())
	if err != nil {
		t.Fatal(err)
	}
	return w, func() uint64 { return plan.Hash(w.State()) }
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got %v, want %q", err, part)
		}
	}
}

func TestValuesAsPeopleTypeThem(t *testing.T) {
	for _, c := range [][3]string{
		{"size", "1e2", "100"}, {"size", " 100.0 ", "100"}, {"size", "+7", "7"}, {"speed", ".50", "0.5"}, {"limit", "-0.0", "0"},
		{"limit", "\u22122", "-2"}, {"label", "BLUE", "blue"}, {"loud", "On", "true"}, {"seed", "9007199254740993", "9007199254740993"},
	} {
		if got, err := herdModel.Describe().Resolve(map[string]string{c[0]: c[1]}); err != nil || got[c[0]] != c[2] {
			t.Errorf("%s: %q gave %q, %v", c[0], c[1], got[c[0]], err)
		}
	}
	for _, c := range [][3]string{
		{"size", "1,000", "ambiguous"}, {"speed", "0,1", "ambiguous"}, {"size", "2.5", "whole number"}, {"size", "1001", "the most is 1000"},
		{"speed", "0", "above 0"}, {"speed", "NaN", "finite"}, {"speed", "1e999", "finite"}, {"speed", "0x10", "not a number"}, {"speed", "", "empty"},
		{"label", "bleu", `did you mean "blue"`}, {"loud", "maybe", "neither"}, {"seed", "1e30", "too large"}, {"sped", "1", `did you mean "speed"`},
	} {
		_, err := herdModel.New(sim.Config{Values: map[string]string{c[0]: c[1]}})
		wantError(t, err, c[0], c[2])
		if fault, ok := errors.AsType[*sim.ConfigError](err); !ok || fault.Key != c[0] {
			t.Errorf("%v is not a ConfigError of %s", err, c[0])
		}
	}
}

func FuzzParamParse(f *testing.F) {
	f.Add("1e3")
	f.Add("-0,5")
	f.Fuzz(func(t *testing.T, text string) {
		for _, p := range herdModel.Describe().Params {
			if canonical, err := p.Parse(text); err == nil {
				if again, err := p.Parse(canonical); err != nil || again != canonical {
					t.Fatalf("%s: %q gave %q, then %q, %v", p.Key, text, canonical, again, err)
				}
			}
		}
	})
}

func TestAllFaultsAreReportedAtOnce(t *testing.T) {
	_, err := herdModel.New(sim.Config{Values: map[string]string{"size": "0", "speed": "x", "colour": "red"}})
	wantError(t, err, "size:", "speed:", `"colour"`)
	_, err = herdModel.New(sim.Config{Values: map[string]string{"size": "100"}, MaxMemory: 50 << 20})
	wantError(t, err, "100 MiB", "50 MiB", "lower size")
}

func TestARefusedStepChangesNothing(t *testing.T) {
	w, hash := newHerd(t, nil)
	before := hash()
	for want, in := range map[string]sim.Input{
		"cannot change":       sim.Set("size", "5"),
		"out of range":        sim.Set("speed", "-1"),
		"over the limit":      sim.Set("limit", "1"),
		`did you mean "sell"`: {Kind: "selll"},
		"takes 1 numbers":     {Kind: "sell"},
		"no such cow":         {Kind: "sell", Args: []float64{9}},
		"b of agent 4 is NaN": {Kind: "prod", Agents: []int64{4}, Args: []float64{0, math.NaN()}},
	} {
		err := w.Step([]sim.Input{sim.Set("speed", "2"), sim.Set("seed", "5"), in})
		if wantError(t, err, want); !errors.Is(err, sim.ErrRefused) || hash() != before {
			t.Errorf("%v: not refused, or the state changed", err)
		}
	}
}

func TestOnlyLiveKeysAreHashed(t *testing.T) {
	_, plain := newHerd(t, nil)
	_, loud := newHerd(t, map[string]string{"loud": "on"})
	_, limited := newHerd(t, map[string]string{"limit": "5"})
	if plain() != loud() || plain() == limited() {
		t.Errorf("hashes %x, with a fixed key %x, with a live one %x", plain(), loud(), limited())
	}
}

func TestATableGivesColumnsAndNeverReusesAnID(t *testing.T) {
	w, _ := newHerd(t, nil)
	if err := w.Step([]sim.Input{{Kind: "sell", Args: []float64{2}}, sim.Set("speed", "2.5")}); err != nil {
		t.Fatal(err)
	}
	var rows sim.Rows
	w.(sim.Tabulator).Tabulate("agents", &rows)
	const want = "agent_id int [] [0 1 3] []\nat float [2.5 2.5 2.5] [] []\nname text [] [] [red red calf]\n"
	if got := cellsOf(&rows); got != want {
		t.Errorf("got %s", got)
	}
	if n := testing.AllocsPerRun(10, func() { _ = w.Step(nil) }); n != 0 {
		t.Errorf("a step makes %v allocations", n)
	}
}

func definePanic[P, S any]() (message string) {
	defer func() { message = fmt.Sprint(recover()) }()
	sim.Define(sim.Definition[P, S]{Name: "bad", Step: func(*sim.Context[P], *S) error { return nil }})
	return ""
}

func TestDefineNamesTheFieldAtFault(t *testing.T) {
	type outOfRange struct {
		Count int `min:"1"`
	}
	for want, got := range map[string]string{
		`"pens.by_name" is a map`: definePanic[struct{}, struct {
			Pens []struct{ ByName map[string]int }
		}](),
		`"leader" is a *`:  definePanic[struct{}, struct{ Leader *cow }](),
		"field Sizes":      definePanic[struct{ Sizes []int }, herd](),
		`"seed" is taken`:  definePanic[struct{ Seed int }, herd](),
		"default of count": definePanic[outOfRange, herd](),
	} {
		wantError(t, errors.New(got), want)
	}
}

func TestRingKeepsTheNewest(t *testing.T) {
	ring := sim.NewRing[int](3)
	for i := range 8 {
		*ring.Push() = i
	}
	if got := []int{*ring.Back(0), *ring.Back(1), *ring.Back(2)}; !slices.Equal(got, []int{7, 6, 5}) || ring.Back(3) != nil || ring.Len() != 3 {
		t.Errorf("got %v", got)
	}
}

func TestMetricsAreExactInJSON(t *testing.T) {
	var m sim.Metrics
	m.Count("z", 1<<53+1)
	m.Float(`a"`, 0.1)
	m.Float("inf", math.Inf(1))
	if got, err := json.Marshal(m); err != nil || string(got) != `{"z":9007199254740993,"a\"":0.1,"inf":null}` {
		t.Errorf("got %s, %v", got, err)
	}
}
