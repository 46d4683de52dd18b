package scaffold

import (
	"testing"

	gridmodel "github.com/retick/retick/internal/project/scaffold/templates/grid"
	plainmodel "github.com/retick/retick/internal/project/scaffold/templates/plain"
	swarmmodel "github.com/retick/retick/internal/project/scaffold/templates/swarm"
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
