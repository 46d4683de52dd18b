package main

import (
	"strconv"

	"github.com/retick/retick/models/fish"
	"github.com/retick/retick/models/life"
	"github.com/retick/retick/sim"
)

func init() { suites["grid"] = gridSuite }

const gridMethod = `
Microseconds in a step, after 50 steps to warm up. The model fish has no cell phase, so a step should cost what its
entities do; the larger pond still misses the cache more often. The model life is a cell phase alone.`

func gridSuite(r *report) error {
	r.section("Grids", gridMethod)
	for _, row := range []struct {
		measure      string
		ours, theirs side
		goal         target
	}{
		{"`fish` with 25 times the cells, against the default", gridSteps(fish.Model, 4000, 1), gridSteps(fish.Model, 800, 1), atMost(3)},
		{"`life` on 1024 × 1024, 2 workers against 1", gridSteps(life.Model, 1024, 2), gridSteps(life.Model, 1024, 1), target{}},
	} {
		if !r.wants(row.measure) {
			continue
		}
		us, err := r.interleave(row.ours, row.theirs)
		if err != nil {
			return err
		}
		r.row(row.measure, us[0].in(" µs"), us[1].in(" µs"), us[0].over(us[1]), "× the time", row.goal)
	}
	return nil
}

func gridSteps(model sim.Model, cells, workers int) side {
	const steps = 50
	return func() (float64, error) {
		n := strconv.Itoa(cells)
		w, err := model.New(sim.Config{Values: map[string]string{"width": n, "height": n}, Workers: workers})
		run := func() error {
			for i := 0; i < steps && err == nil; i++ {
				err = w.Step(nil)
			}
			return err
		}
		if err := run(); err != nil {
			return 0, err
		}
		seconds, err := timed(run)
		return 1e6 * seconds / steps, err
	}
}
