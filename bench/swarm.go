package main

import (
	"fmt"
	"math"
	"runtime"
	"strconv"

	"github.com/retick/retick/internal/core/state"
	"github.com/retick/retick/sim"
)

func init() {
	suites["swarm"] = swarmSuite
	children["swarm-memory"] = swarmMemory
}

const swarmMethod = `
The same gas with no controller, so the radio counts every bundle but nobody reads one. The *degree* is the mean number of peers in
range. LAMMPS runs twice: making new neighbour lists in every step, and reusing them with a skin, as Retick always does. The rows
with a skin are therefore the like-for-like ones. The run fails unless both sides count the same degree. Faster agents leave less
to reuse, which the rows for ten times the time step show.`

func swarmSuite(r *report) error {
	r.section("Swarms that only send", swarmMethod)
	for _, measure := range []func(*report) error{againstLAMMPS, swarmScaling, swarmFootprint} {
		if err := measure(r); err != nil {
			return err
		}
	}
	return nil
}

func againstLAMMPS(r *report) error {
	fast := gasOf(100_000, 30)
	fast.dt = 10 * gasDT
	for _, c := range []struct {
		name         string
		gas          gas
		fresh, reuse target
	}{
		{"100k agents, degree 4", gasOf(100_000, 4), atLeast(2), target{}},
		{"100k agents, degree 30", gasOf(100_000, 30), atLeast(3), atLeast(1)},
		{"100k agents, degree 30, ten times the time step", fast, target{}, target{}},
	} {
		if !r.wants(c.name) {
			continue
		}
		ours, err := c.gas.start()
		if err != nil {
			return err
		}
		degree, err := ours.meanDegree()
		if err != nil {
			return err
		}
		steps := 1200 / c.gas.degree
		got, err := r.interleave(ours.side(steps), func() (float64, error) {
			ns, theirs, err := lammps(c.gas, 0, 8)
			if err == nil && math.Abs(theirs/degree-1) > 0.03 {
				err = fmt.Errorf("%s: LAMMPS has degree %.2f and Retick %.2f", c.name, theirs, degree)
			}
			return ns, err
		}, func() (float64, error) {
			ns, _, err := lammps(c.gas, 0.3, 36)
			return ns, err
		})
		if err != nil {
			return err
		}
		r.row(c.name, got[0].in(" ns"), "LAMMPS, new lists: "+got[1].in(" ns"), got[1].over(got[0]), "×", c.fresh)
		r.row(c.name, got[0].in(" ns"), "LAMMPS, skin: "+got[2].in(" ns"), got[2].over(got[0]), "×", c.reuse)
	}
	return nil
}

func swarmScaling(r *report) error {
	with := func(g gas, workers, latency int) gas {
		g.workers, g.latency = workers, latency
		return g
	}
	sparse, dense, small := gasOf(100_000, 4), gasOf(100_000, 30), gasOf(10_000, 4)
	for _, c := range []struct {
		name, against string
		ours, base    gas
		target        target
	}{
		{"Speed on 2 workers, 100k agents, degree 4", "1 worker", with(sparse, 2, 3), sparse, atLeast(1.8)},
		{"Speed on 2 workers, 100k agents, degree 30", "1 worker", with(dense, 2, 3), dense, atLeast(1.8)},
		{"Cost at 1M agents, degree 4", "100k", gasOf(1_000_000, 4), sparse, atMost(1.25)},
		{"Cost at 1M agents, degree 30", "100k", gasOf(1_000_000, 30), dense, atMost(1.25)},
		{"Cost at latency 1,000, 10k agents, degree 4", "latency 1", with(small, 1, 1000), with(small, 1, 1), atMost(1.2)},
	} {
		if !r.wants(c.name) {
			continue
		}
		var sides []side
		for _, g := range []gas{c.ours, c.base} {
			running, err := g.start()
			if err != nil {
				return err
			}
			sides = append(sides, running.side(max(60, 120_000_000/g.agents/(g.degree+4))))
		}
		got, err := r.interleave(sides...)
		if err != nil {
			return err
		}
		ratio := got[0].over(got[1])
		if !c.target.bounded {
			ratio = got[1].over(got[0])
		}
		r.row(c.name, got[0].in(" ns"), c.against+": "+got[1].in(" ns"), ratio, "×", c.target)
	}
	return nil
}

func swarmFootprint(r *report) error {
	for _, c := range []struct {
		name   string
		agents int
	}{{"Peak memory per agent, 1M agents, degree 4", 1_000_000}, {"Peak memory per agent, 10M agents, degree 4", 10_000_000}} {
		if !r.wants(c.name) {
			continue
		}
		said, err := output(child("swarm-memory", strconv.Itoa(c.agents)))
		if err != nil {
			return err
		}
		var peak, ns float64
		if _, err := fmt.Sscan(said, &peak, &ns); err != nil {
			return err
		}
		r.row(c.name, digits(ns)+" ns", "", samples{peak / float64(c.agents)}, " B", atMost(500))
	}
	if name := "Allocations in a steady step"; r.wants(name) {
		running, err := gasOf(100_000, 4).start()
		if err != nil {
			return err
		}
		// A pool of scratch memory fills once on each core, and again after a collection.
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
		runtime.GC()
		if err := running.run(1); err != nil {
			return err
		}
		const steps = 200
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		err = running.run(steps)
		runtime.ReadMemStats(&after)
		r.row(name, "", "", samples{float64(after.Mallocs-before.Mallocs) / steps}, "", atMost(0))
		return err
	}
	return nil
}

// swarmMemory prints the peak resident bytes of a whole run, with its final metrics and hash, and its time per agent per step.
func swarmMemory(args []string) error {
	agents, err := strconv.Atoi(args[0])
	if err != nil {
		return err
	}
	running, err := gasOf(agents, 4).start()
	if err != nil {
		return err
	}
	ns, err := running.side(30)()
	if err != nil {
		return err
	}
	running.world.Metrics(new(sim.Metrics))
	plan, err := state.PlanOf(running.world.State())
	if err != nil {
		return err
	}
	plan.Hash(running.world.State())
	peak, err := peakBytes()
	fmt.Println(peak, ns)
	return err
}
