package grid_test

import (
	"runtime"
	"strings"
	"testing"

	"github.com/retick/retick/internal/core/state"
	"github.com/retick/retick/internal/testkit"
	"github.com/retick/retick/internal/testkit/validation"
	"github.com/retick/retick/models/ants"
	"github.com/retick/retick/models/colors"
	"github.com/retick/retick/models/fish"
	"github.com/retick/retick/models/life"
	"github.com/retick/retick/models/noise"
	"github.com/retick/retick/models/schelling"
	"github.com/retick/retick/models/wolfsheep"
	"github.com/retick/retick/rng"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/simtest"
)

func TestValidLangtonsAnt(t *testing.T) {
	validation.Grids.Equal(t, "Langton's ant: black cells after 10,000 steps", blackAfter(10_000), 720)
	validation.Grids.Equal(t, "Langton's ant: black cells after 11,000 steps", blackAfter(11_000), 834)
}

// A sample is a model with one config that is large enough for several tasks, and one that is small.
type sample struct {
	sim.Model
	large, small map[string]string
}

func eachModel(t *testing.T, test func(*testing.T, sample)) {
	sized := func(side string, more ...string) map[string]string {
		values := map[string]string{"width": side, "height": side}
		for i := 0; i < len(more); i += 2 {
			values[more[i]] = more[i+1]
		}
		return values
	}
	for _, s := range []sample{
		{fish.Model, sized("140", "fish", "700"), sized("40", "fish", "40", "predators", "2", "cluster_crumbs", "30")},
		{ants.Model, sized("130"), sized("24", "ants", "20")},
		{life.Model, sized("140"), sized("16")},
		{noise.Model, sized("130", "layers", "1"), sized("6")},
		{colors.Model, sized("140"), sized("16")},
		{schelling.Model, sized("40", "agents", "1300", "wanted", "12"), sized("12", "agents", "100", "wanted", "20")},
		{wolfsheep.Model, sized("130"), sized("20", "sheep", "100", "wolves", "0")},
	} {
		t.Run(s.Describe().Name, func(t *testing.T) { test(t, s) })
	}
}

func (s sample) start(t *testing.T, values map[string]string, steps int) sim.World {
	t.Helper()
	w, err := s.New(sim.Config{Values: values, Workers: 2})
	if err != nil {
		t.Fatal(err)
	}
	testkit.Run(t, w, steps)
	return w
}

func TestModelsAreDeterministic(t *testing.T) {
	eachModel(t, func(t *testing.T, s sample) {
		inputs := map[int64][]sim.Input{9: {sim.Set("seed", "5")}}
		for _, kind := range s.Describe().Inputs {
			inputs[4] = append(inputs[4], sim.Input{Kind: kind.Name, Args: []float64{3, 5}})
		}
		simtest.Check(t, s.Model,
			simtest.Options{Config: sim.Config{Values: s.large}, Steps: 15, Inputs: inputs, NoScan: true},
			simtest.Options{Config: sim.Config{Values: s.small}, Steps: 150, Inputs: inputs, NoScan: true})
	})
}

func TestASteadyStepDoesNotAllocate(t *testing.T) {
	eachModel(t, func(t *testing.T, s sample) {
		w := s.start(t, s.large, 150)
		if n := testing.AllocsPerRun(40, func() { testkit.Run(t, w, 1) }); n > 0 {
			t.Errorf("%v allocations in a step", n)
		}
	})
}

func TestMemoryIsFlatOverALongRun(t *testing.T) {
	allocated := func() uint64 {
		var stats runtime.MemStats
		runtime.ReadMemStats(&stats)
		return stats.TotalAlloc
	}
	eachModel(t, func(t *testing.T, s sample) {
		w := s.start(t, s.small, 1000)
		before := allocated()
		testkit.Run(t, w, 5000)
		if grown := allocated() - before; grown > 20_000 { // A buffer may still meet a new peak.
			t.Errorf("5,000 steps allocated %d bytes", grown)
		}
	})
}

func TestTheMemoryEstimateCoversAWorld(t *testing.T) {
	held := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	eachModel(t, func(t *testing.T, s sample) {
		estimate, err := s.Model.(sim.Estimator).EstimateMemory(sim.Config{})
		before := held()
		w := s.start(t, nil, 3)
		if used := held() - before; err != nil || used > estimate || used < estimate/8 {
			t.Errorf("estimated %d bytes (%v) and used %d", estimate, err, used)
		}
		runtime.KeepAlive(w)
		_, err = s.New(sim.Config{Values: map[string]string{"width": "16000", "height": "16000"}, MaxMemory: 1 << 30})
		if err == nil || !strings.Contains(err.Error(), "lower width or height") {
			t.Errorf("a huge world gives %v", err)
		}
	})
}

func TestADamagedSnapshotIsRefusedOrRuns(t *testing.T) {
	eachModel(t, func(t *testing.T, s sample) {
		w, r := s.start(t, s.small, 20), rng.NewKey(1).Stream()
		plan, _ := state.PlanOf(w.State())
		sound, ran := plan.Append(nil, w.State()), 0
		for range 600 {
			damaged := append([]byte(nil), sound...)
			damaged[r.IntN(len(damaged))] ^= byte(1 << r.IntN(8))
			if plan.Restore(w.State(), damaged) == nil && w.Restored() == nil {
				testkit.Run(t, w, 2)
				w.Metrics(new(sim.Metrics))
				w.Draw(new(sim.Frame))
				w.(sim.Tabulator).Tabulate("agents", new(sim.Rows))
				ran++
			}
		}
		if ran == 0 || ran == 600 {
			t.Errorf("%d of 600 ran", ran)
		}
	})
}
