package scaffold

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	gridmodel "github.com/retick/retick/internal/project/scaffold/templates/grid"
	plainmodel "github.com/retick/retick/internal/project/scaffold/templates/plain"
	swarmmodel "github.com/retick/retick/internal/project/scaffold/templates/swarm"
	"github.com/retick/retick/internal/project/source"
	"github.com/retick/retick/internal/testkit"
	"github.com/retick/retick/sim"
)

func TestTemplatesDoWhatTheySay(t *testing.T) {
	for _, c := range []struct {
		model     sim.Model
		metric    string
		low, high float64
	}{
		// Each of 6,400 cells gives 4 energy in 30 steps, which feeds at most 853.
		{gridmodel.Model, "rabbits", 300, 1000},
		{swarmmodel.Model, "value_variance", 0, 0},
		{plainmodel.Model, "mean_distance", 30, 60},
	} {
		w, err := c.model.New(sim.Config{})
		for step := 0; step < 1000 && err == nil; step++ {
			err = w.Step(nil)
		}
		if err != nil {
			t.Fatal(err)
		}
		var metrics sim.Metrics
		w.Metrics(&metrics)
		if m, ok := metrics.Get(c.metric); !ok || m.Value < c.low || m.Value > c.high {
			t.Errorf("want %s from %v to %v, in %v", c.metric, c.low, c.high, metrics)
		}
	}
}

func TestOneMoreRabbitChangesNoneFarAway(t *testing.T) {
	after := func(inputs ...sim.Input) (near int, far []string) {
		w := testkit.Start(t, gridmodel.Model, "size=400 rabbits=5000", 10)
		testkit.Run(t, w, 1, inputs...)
		testkit.Run(t, w, 10)
		column := func(name string) []int64 { return testkit.Column(t, w, "agents", name).Ints }
		ids, xs, ys, energies := column("agent_id"), column("position_x"), column("position_y"), column("energy")
		for i, id := range ids {
			if max(xs[i]-200, 200-xs[i], ys[i]-200, 200-ys[i]) <= 50 {
				near++
			} else {
				far = append(far, fmt.Sprint(id, xs[i], ys[i], energies[i]))
			}
		}
		return near, far
	}
	near, far := after()
	nearWith, farWith := after(sim.Input{Kind: "rabbit", Args: []float64{200, 200}})
	if near == nearWith || len(far) < 5000 || !slices.Equal(far, farWith) {
		t.Errorf("there are %d and %d rabbits near the release, and the %d and %d far from it must be the same", near, nearWith, len(far), len(farWith))
	}
}

func TestOnlyAProjectExcludesModules(t *testing.T) {
	if mod := goMod("m"); !strings.Contains(mod, "\nexclude github.com/gofiber/schema ") {
		t.Errorf("go doc needs an exclusion in %s", mod)
	}
	if found := regexp.MustCompile(`(?m)^(exclude|replace)\b.*`).Find(mustRead(source.FS(), "go.mod")); found != nil {
		t.Errorf("go install refuses a module with %q", found)
	}
}
