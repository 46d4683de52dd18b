package main

import (
	"math"

	"github.com/retick/retick/rng"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/swarm"
)

func init() { suites["scene"] = sceneSuite }

const sceneMethod = `
The same gas, with 100,000 agents, among 10,000 obstacles: boxes, cylinders and spheres in equal numbers, at
random places, that fill 5% of the box. Each row sets a step among them against the same step in an empty box, per agent,
on one thread. Agents bounce off the obstacles, and each link is tested for a line of sight.`

func sceneSuite(r *report) error {
	r.section("Obstacles", sceneMethod)
	for _, c := range []struct {
		name  string
		gas   gas
		radio bool
	}{
		{"Flocking through the gate, degree 30", flockingGas(), true},
		{"Sending only, degree 4", gasOf(100_000, 4), true},
		{"Sending only, degree 30", gasOf(100_000, 30), true},
		{"Random walkers without a radio", gas{agents: 100_000, degree: 4, workers: 1, controller: "random", dt: gasDT}, false},
	} {
		if !r.wants(c.name) {
			continue
		}
		var sides []side
		for _, files := range []map[string]sim.File{{"obstacles": clutter(10_000, c.gas.bound(), 0.05)}, nil} {
			values := c.gas.values()
			if !c.radio {
				values["comm_range"] = "0"
			}
			world, err := swarm.Model.New(sim.Config{Values: values, Files: files, Workers: 1})
			if err != nil {
				return err
			}
			running := &runningGas{c.gas, world}
			if err := running.run(40); err != nil {
				return err
			}
			sides = append(sides, running.side(max(40, 400/c.gas.degree)))
		}
		got, err := r.interleave(sides...)
		if err != nil {
			return err
		}
		r.row(c.name, got[0].in(" ns"), "no obstacles: "+got[1].in(" ns"), got[0].over(got[1]), "×", atMost(2))
	}
	return nil
}

// clutter is a table of n obstacles of equal volume that fill a share of a box.
func clutter(n int, bound, share float64) sim.File {
	volume := share * 8 * bound * bound * bound / float64(n)
	side, ballRadius, canRadius := math.Cbrt(volume), math.Cbrt(volume*3/4/math.Pi), math.Cbrt(volume/2/math.Pi)
	file := sim.File{Name: "clutter.csv", Columns: []sim.Column{{Name: "shape", Type: sim.TextColumn}}}
	for _, name := range []string{"x", "y", "z", "size_x", "size_y", "size_z", "radius"} {
		file.Columns = append(file.Columns, sim.Column{Name: name, Type: sim.FloatColumn})
	}
	draws, none := rng.NewKey(1).Stream(), math.NaN()
	for row := range n {
		sizes := [][]float64{{side, side, side, none}, {none, none, 2 * canRadius, canRadius}, {none, none, none, ballRadius}}[row%3]
		file.Lines = append(file.Lines, row+2)
		file.Columns[0].Texts = append(file.Columns[0].Texts, []string{"box", "cylinder", "sphere"}[row%3])
		for k, v := range append([]float64{draws.Range(-bound, bound), draws.Range(-bound, bound), draws.Range(-bound, bound)}, sizes...) {
			file.Columns[k+1].Floats = append(file.Columns[k+1].Floats, v)
		}
	}
	return file
}
