package main

import (
	"strconv"

	"github.com/retick/retick/models/fish"
	"github.com/retick/retick/models/life"
	"github.com/retick/retick/models/slime"
	"github.com/retick/retick/sim"
)

func init() { suites["grid"] = gridSuite }

const gridMethod = `
The first three rows give the time for each cell of a 1024 × 1024 torus, on one thread, against the same rule as a plain
Go loop over slices. The benchmark checks that both end with the same cells. The other rows give the time of a step, after
as many steps to warm up as are timed. The model fish has no phase for cells, so its step should cost what its entities
do; the larger pond still misses the cache more often. Slime has one agent for each cell.`

func gridSuite(r *report) error {
	r.section("Grids", gridMethod)
	lifeOurs, lifePlain := cellSides(lifeByCell, plainLife)
	heatOurs, heatPlain := cellSides(heatByCell, plainHeat)
	kernelOurs, kernelPlain := cellSides(heatByKernel, plainHeat)
	for _, row := range []struct {
		measure, unit string
		ours, theirs  side
		goal          target
	}{
		{"Life in `EachCell`, against a plain loop", " ns", lifeOurs, lifePlain, atMost(2)},
		{"diffusion in `EachCell`, against a plain loop", " ns", heatOurs, heatPlain, atMost(2)},
		{"`Diffuse`, against a plain loop", " ns", kernelOurs, kernelPlain, atMost(1)},
		{"`fish` with 25 times the cells, against the default", " ms", gridSteps(fish.Model, 4000, 1, 50), gridSteps(fish.Model, 800, 1, 50), atMost(3)},
		{"`life` on 1024 × 1024, 2 workers against 1", " ms", gridSteps(life.Model, 1024, 2, 50), gridSteps(life.Model, 1024, 1, 50), target{}},
		{"`slime` with 1,000,000 agents, against 10,000", " ms", gridSteps(slime.Model, 1000, 1, 5), gridSteps(slime.Model, 100, 1, 50), target{}},
	} {
		if !r.wants(row.measure) {
			continue
		}
		times, err := r.interleave(row.ours, row.theirs)
		if err != nil {
			return err
		}
		r.row(row.measure, times[0].in(row.unit), times[1].in(row.unit), times[0].over(times[1]), "× the time", row.goal)
	}
	return nil
}

// gridSteps gives the milliseconds in a step, on a square grid.
func gridSteps(model sim.Model, cells, workers, steps int) side {
	keys := map[string]string{"width": strconv.Itoa(cells), "height": strconv.Itoa(cells)}
	if model == slime.Model {
		keys["agents"] = strconv.Itoa(cells * cells)
	}
	return func() (float64, error) {
		w, err := model.New(sim.Config{Values: keys, Workers: workers})
		if err == nil {
			err = stepTimes(w, steps)
		}
		if err != nil {
			return 0, err
		}
		seconds, err := timed(func() error { return stepTimes(w, steps) })
		return 1e3 * seconds / float64(steps), err
	}
}
