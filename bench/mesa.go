package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"

	"github.com/retick/retick/models/boids"
	"github.com/retick/retick/models/epidemic"
	"github.com/retick/retick/models/schelling"
	"github.com/retick/retick/models/wolfsheep"
	"github.com/retick/retick/sim"
)

func init() { suites["mesa"] = mesaSuite }

const mesaMethod = `
Each time is that of making a model and running all its steps, on one thread, without imports or start-up. Each round has
another seed. Mesa runs once a round in a new process; Retick's time is the median of 9 runs in this one. Retick's side is
the built-in models, which use only the public API. Mesa's is bench/peers/mesa, in the style of Mesa's own examples.

The first three are the "large" models of JuliaDynamics' ABMFrameworksComparison, in which agents act one at a time in a
fresh random order. The epidemic is Mesa's example of a virus on a network, changed to the same rules as ours: 10,000
nodes of mean degree 10, for 50 steps. It is made quicker than that example in two ways: its graph takes linear time to
make, and it collects no data.`

// A standardModel's work is its agents' turns, and one kind of event within them that a metric totals.
type standardModel struct {
	model  sim.Model
	keys   map[string]string
	steps  int
	events string
	target float64
}

var standardModels = []standardModel{
	{boids.Model, nil, 100, "sightings", 300},
	{schelling.Model, nil, 20, "moves", 200},
	{wolfsheep.Model, nil, 100, "births", 250},
	{epidemic.Model, map[string]string{"nodes": "10000", "degree": "10", "first_cases": "10"}, 50, "recovered", 100},
}

type work struct{ Turns, Events float64 }

func mesaSuite(r *report) error {
	if _, err := output(exec.Command("scripts/python-env", "mesa", "bench/peers/mesa/requirements.txt")); err != nil {
		return err
	}
	r.section("Standard models, beside Mesa", mesaMethod)
	counts := []string{"| Mean work in a run | Retick | Mesa |", "|---|---|---|"}
	version := ""
	for _, m := range standardModels {
		name := m.model.Describe().Name
		if !r.wants(name) {
			continue
		}
		var ours, theirs work
		seed := 0
		ms, err := r.interleave(
			func() (float64, error) { seed++; return m.runOurs(seed, &ours) },
			func() (float64, error) { return m.runMesa(seed, &theirs, &version) })
		if err != nil {
			return err
		}
		// The two draw different random numbers, so their work agrees only on average.
		if math.Abs(ours.Turns/theirs.Turns-1) > 0.05 || math.Abs(ours.Events/theirs.Events-1) > 0.25 {
			return fmt.Errorf("%s: the work differs: %+v here and %+v in Mesa", name, ours, theirs)
		}
		r.row("`"+name+"`", ms[0].in(" ms"), ms[1].in(" ms"), ms[1].over(ms[0]), "×", atLeast(m.target))
		n := float64(r.rounds)
		counts = append(counts,
			fmt.Sprintf("| `%s`: agents' turns | %.0f | %.0f |", name, ours.Turns/n, theirs.Turns/n),
			fmt.Sprintf("| `%s`: %s | %.0f | %.0f |", name, m.events, ours.Events/n, theirs.Events/n))
	}
	r.note("%s", strings.Join(counts, "\n"))
	r.note("This is Mesa %s. In `wolfsheep` both sides also count down every patch of grass in every step. "+
		"Agents.jl and Ark.jl were not run.", version)
	return nil
}

// runOurs returns the milliseconds of a run, and adds the work of an untimed one to total.
func (m standardModel) runOurs(seed int, total *work) (float64, error) {
	keys := map[string]string{"seed": strconv.Itoa(seed)}
	maps.Copy(keys, m.keys)
	run := func(beforeStep func(sim.World)) (sim.World, error) {
		w, err := m.model.New(sim.Config{Values: keys, Workers: 1})
		for i := 0; i < m.steps && err == nil; i++ {
			beforeStep(w)
			err = w.Step(nil)
		}
		return w, err
	}
	w, err := run(func(w sim.World) { total.Turns += float64(len(agentIDs(w))) })
	if err != nil {
		return 0, err
	}
	var metrics sim.Metrics
	w.Metrics(&metrics)
	events, _ := metrics.Get(m.events)
	total.Events += events.Value
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1)) // The collector gets no core of its own.
	runtime.GC()
	var times samples
	for range 9 {
		seconds, err := timed(func() error { _, err := run(func(sim.World) {}); return err })
		if err != nil {
			return 0, err
		}
		times = append(times, 1000*seconds)
	}
	return times.median(), nil
}

func agentIDs(w sim.World) []int64 {
	rows := sim.Rows{Want: []string{"agent_id"}}
	w.(sim.Tabulator).Tabulate("agents", &rows)
	ids, _ := rows.Column("agent_id")
	return ids.Ints
}

func (m standardModel) runMesa(seed int, total *work, version *string) (float64, error) {
	cmd := exec.Command(".tools/mesa/bin/python", "bench/peers/mesa/standard_models.py", m.model.Describe().Name, strconv.Itoa(seed))
	cmd.Env = append(os.Environ(), "OMP_NUM_THREADS=1", "OPENBLAS_NUM_THREADS=1")
	out, err := output(cmd)
	if err != nil {
		return 0, err
	}
	var result struct {
		work
		Seconds float64
		Version string
	}
	if err := json.Unmarshal([]byte(out), &result); err != nil {
		return 0, fmt.Errorf("reading Mesa's result: %w", err)
	}
	total.Turns, total.Events, *version = total.Turns+result.Turns, total.Events+result.Events, result.Version
	return 1000 * result.Seconds, nil
}
