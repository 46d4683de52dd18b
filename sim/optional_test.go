package sim_test

import (
	"errors"
	"fmt"
	"maps"
	"testing"

	"github.com/retick/retick/internal/core/state"
	"github.com/retick/retick/sim"
)

type lateKeys struct {
	Drag  float64  `default:"0.5" live:"true"`
	Gait  string   `choices:"walk,trot" live:"true"`
	Kinds sim.File `columns:"kind:text,mass" needs:"gait=trot|loud"`
}

// A subject is a world whose params are P, and whose step only counts.
type subject[P any] struct {
	sim.World
	context *sim.Context[P]
	plan    *state.Plan
	desc    sim.Description
}

func subjectOf[P any](t *testing.T, values map[string]string) (s subject[P]) {
	t.Helper()
	model := sim.Define(sim.Definition[P, struct{}]{
		Name: "subject",
		EditParam: func(p *sim.Param) {
			if p.Key == "kinds" {
				p.Cells = []sim.Param{{Key: "mass", Type: sim.FloatParam, Above: new(float64), Live: true}}
			}
		},
		Init: func(c *sim.Context[P], _ *struct{}) error { s.context = c; return nil },
		Step: func(c *sim.Context[P], _ *struct{}) error {
			if len(c.Inputs) > 1 {
				return sim.Refuse("one at a time")
			}
			return nil
		},
	})
	var err error
	if s.World, err = model.New(sim.Config{Values: values}); err != nil {
		t.Fatal(err)
	}
	s.plan, _ = state.PlanOf(s.State())
	s.desc = model.Describe()
	return s
}

func (s subject[P]) hash() uint64     { return s.plan.Hash(s.State()) }
func (s subject[P]) snapshot() []byte { return s.plan.Append(nil, s.State()) }

type grown struct {
	herdParams
	Late lateKeys `optional:"true" group:"late"`
}

func TestAnOptionalKeyLeavesNoTraceAtItsDefault(t *testing.T) {
	old, now := subjectOf[herdParams](t, nil), subjectOf[grown](t, map[string]string{"drag": "0.50"})
	if resolved, _ := now.desc.Resolve(nil); old.hash() != now.hash() || resolved["drag"] != "" {
		t.Errorf("the hashes are %x and %x, and the keys %v", old.hash(), now.hash(), resolved)
	}
	for key, value := range map[string]string{"drag": "0", "gait": "trot", "scout.mass": "2"} {
		set := subjectOf[grown](t, map[string]string{key: value})
		if got := set.plan.LiveValues(set.State())[key]; set.hash() == old.hash() || got != value {
			t.Errorf("%s is %q, and changes no hash", key, got)
		}
		if err := errors.Join(set.plan.Restore(set.State(), old.snapshot()), set.Restored()); err != nil {
			t.Fatal(err)
		}
		if p := set.context.Params.Late; p.Drag != 0.5 || p.Gait != "walk" || set.hash() != old.hash() {
			t.Errorf("an old state has %+v", p)
		}
	}
}

func TestAModelsOwnKeyWinsOverOneThatItsKitGained(t *testing.T) {
	type own struct {
		Drag  int `live:"true"`
		Kinds string
	}
	type kit struct {
		Late lateKeys `optional:"engine"`
		Own  own
	}
	values := map[string]string{"drag": "7", "kinds": "three"}
	old, now := subjectOf[own](t, values), subjectOf[kit](t, values)
	if p := now.context.Params; old.hash() != now.hash() || p.Own != (own{7, "three"}) || p.Late.Drag != 0.5 || p.Late.Kinds.Name != "" {
		t.Errorf("got %+v", p)
	}
}

func TestATablesCellIsAKey(t *testing.T) {
	s := subjectOf[grown](t, map[string]string{"b.mass": "2.0"})
	if err := s.Step([]sim.Input{sim.Set("a.mass", "3")}); err != nil {
		t.Fatal(err)
	}
	wantError(t, s.Step([]sim.Input{sim.Set("a.mass", "4"), sim.Set("c.mass", "5")}), "one at a time")
	wantError(t, s.Step([]sim.Input{sim.Set("a.mass", "0")}), "a.mass", "above 0")
	wantError(t, s.Step([]sim.Input{sim.Set("a.mas", "1")}), `did you mean "a.mass"`)
	if got := fmt.Sprint(maps.Collect(s.context.Cells())); got != "map[a.mass:3 b.mass:2]" {
		t.Errorf("got %s", got)
	}
}

func TestAKeyAppliesWhereItsNeedsHold(t *testing.T) {
	d := subjectOf[grown](t, nil).desc
	p, _ := d.Param("kinds")
	if p.Group != "late" || fmt.Sprint(p.Columns, p.TextColumns) != "[[kind] [mass]] [kind]" {
		t.Errorf("got %+v", p)
	}
	if d.Applies(p, nil) || !d.Applies(p, map[string]string{"gait": "trot"}) || !d.Applies(p, map[string]string{"loud": "true"}) {
		t.Errorf("%v is misread", p.Needs)
	}
}

func TestAHostIsAskedForAWorldsMemory(t *testing.T) {
	full, asked := errors.New("the host is full"), int64(0)
	_, err := herdModel.New(sim.Config{Reserve: func(bytes int64) error { asked = bytes; return full }})
	if wantError(t, err, "lower size"); !errors.Is(err, full) || asked != 3<<20 {
		t.Errorf("asked for %d: %v", asked, err)
	}
}

func TestAKeyThatDoesNothingIsWarnedOf(t *testing.T) {
	type keys struct {
		Gait   string  `choices:"walk,trot" live:"true"`
		Stride float64 `default:"1e6" live:"true" optional:"true" needs:"gait=trot"`
		Hop    int     `optional:"true" needs:"gait=trot"`
	}
	warnings := func(w sim.World) string { return fmt.Sprint(w.(sim.Warner).Warnings()) }
	w := subjectOf[keys](t, map[string]string{"stride": "1000000", "hop": "0"}).World
	for _, step := range []struct{ key, value, want string }{
		{"gait", "walk", "[]"},
		{"stride", "2", "[stride does nothing in this run, because it needs gait=trot]"},
		{"gait", "trot", "[]"},
	} {
		if err := w.Step([]sim.Input{{Kind: sim.SetKind, Key: step.key, Value: step.value}}); err != nil {
			t.Fatal(err)
		}
		if got := warnings(w); got != step.want {
			t.Errorf("after %s=%s: %s", step.key, step.value, got)
		}
	}
	if got := warnings(subjectOf[keys](t, map[string]string{"hop": "3"}).World); got == "[]" {
		t.Error("no warning of a fixed key")
	}
}
