package main

import (
	"encoding/json"
	"fmt"
	"io"
	"math"
	"os"
	"os/exec"

	"github.com/retick/retick/internal/core/state"
	"github.com/retick/retick/rng"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/swarm"
)

func init() { suites["python"] = pythonSuite }

const pythonMethod = `
` + "`Simulation.step`" + ` takes a float64 array, and Go's ` + "`World.Step`" + ` the same actions, on one thread; the run fails unless
both end with the same hash. A round is the best of ten short turns on each side. The gas is that of the swarms above, at degree 4.
Without a radio a step does almost nothing, so that row shows what a call itself costs.

The environments run episodes of 100 steps with random float32 actions, resets included, and times are per step of all agents.
Retick runs ` + "`coverage`" + ` in an open plane, with every other agent delivered by the radio and observed. The peers, from PyPI, run
` + "`simple_spread`" + ` with continuous actions and as many agents. The work differs: theirs has as many landmarks as agents and
contact forces, and ours a radio and peers' velocities and ages, sorted by distance. ` + "`VectorEnv`" + ` and VMAS both have all the cores.
The task written in numpy is an object whose ` + "`reward(batch)`" + ` gives each agent minus its distance to the centroid, in the same
1,024 worlds.`

func pythonSuite(r *report) error {
	p, err := startPython()
	if err != nil {
		return err
	}
	defer p.stop()
	r.section("Python", pythonMethod)
	bare := map[string]string{"num_agents": "1000", "fault_prob": "0"}
	if err := p.againstGo(r, "`step(array)` at 1,000 agents of the gas, against Go", gasOf(1000, 4).values(), atMost(1.15)); err != nil {
		return err
	}
	if err := p.againstGo(r, "`step(array)` at 1,000 agents with no radio, against Go", bare, atMost(1.15)); err != nil {
		return err
	}
	few, many, worlds := map[string]any{"agents": 3}, map[string]any{"agents": 30}, map[string]any{"worlds": 1024, "agents": 8}
	paying := func(reward string) side {
		return p.side("vector_env", map[string]any{"worlds": 1024, "agents": 8, "reward": reward}, 200)
	}
	for _, c := range []struct {
		name         string
		ours, theirs side
		target       target
	}{
		{"`parallel_env`, 3 agents, against MPE", p.side("parallel_env", few, 5000), p.side("mpe", few, 500), atLeast(5)},
		{"`parallel_env`, 30 agents, against MPE", p.side("parallel_env", many, 1000), p.side("mpe", many, 100), atLeast(5)},
		{"`VectorEnv`, 1,024 worlds of 8 agents, against VMAS", p.side("vector_env", worlds, 100), p.side("vmas", worlds, 100), atLeast(6)},
		{"`VectorEnv` with a task written in numpy, against the same task built in", paying("own"), paying("rendezvous"), atLeast(0.6)},
	} {
		if !r.wants(c.name) {
			continue
		}
		times, err := r.interleave(c.ours, c.theirs)
		if err != nil {
			return err
		}
		r.row(c.name, times[0].in(" µs"), times[1].in(" µs"), times[1].over(times[0]), "×", c.target)
	}
	return nil
}

// python is bench/peers/python/sides.py at work.
type python struct {
	cmd      *exec.Cmd
	requests io.WriteCloser
	answers  *json.Decoder
}

func startPython() (*python, error) {
	if _, err := output(exec.Command("scripts/python-env", "python-peers", "bench/peers/python/requirements.txt", "--retick")); err != nil {
		return nil, err
	}
	p := &python{cmd: exec.Command(".tools/python-peers/bin/python", "bench/peers/python/sides.py")}
	p.cmd.Stderr = os.Stderr
	answers, err := p.cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if p.requests, err = p.cmd.StdinPipe(); err != nil {
		return nil, err
	}
	p.answers = json.NewDecoder(answers)
	return p, p.cmd.Start()
}

func (p *python) stop() {
	p.requests.Close()
	_ = p.cmd.Wait() // A failure has shown already, as a missing answer.
}

// run returns microseconds a step, and the hash that the side ended with.
func (p *python) run(name string, args map[string]any, steps int) (float64, string, error) {
	var answer struct {
		Seconds float64
		Hash    string
	}
	err := json.NewEncoder(p.requests).Encode(map[string]any{"side": name, "args": args, "steps": steps})
	if err == nil {
		err = p.answers.Decode(&answer)
	}
	if err != nil {
		return 0, "", fmt.Errorf("the Python side %s: %w", name, err)
	}
	return answer.Seconds * 1e6 / float64(steps), answer.Hash, nil
}

func (p *python) side(name string, args map[string]any, steps int) side {
	return func() (float64, error) {
		micros, _, err := p.run(name, args, steps)
		return micros, err
	}
}

func (p *python) againstGo(r *report, measure string, values map[string]string, t target) error {
	const turns, steps = 10, 1000
	if !r.wants(measure) {
		return nil
	}
	world, err := swarm.Model.New(sim.Config{Values: values, Workers: 1})
	if err != nil {
		return err
	}
	plan, err := state.PlanOf(world.State())
	if err != nil {
		return err
	}
	there, back, draws := make([]float64, 3000), make([]float64, 3000), rng.NewKey(0).Stream()
	for i := range there {
		there[i] = draws.Range(-1, 1)
		back[i] = -there[i]
	}
	inputs := [2][]sim.Input{{{Kind: "actions", Args: there}}, {{Kind: "actions", Args: back}}}
	ours, theirs := make(samples, r.rounds), make(samples, r.rounds)
	for round := range r.rounds {
		ours[round], theirs[round] = math.Inf(1), math.Inf(1)
		for range turns {
			micros, hash, err := p.run("simulation", map[string]any{"config": values, "actions": there}, steps)
			if err != nil {
				return err
			}
			seconds, err := timed(func() (err error) {
				for step := 0; step < steps && err == nil; step++ {
					err = world.Step(inputs[step%2])
				}
				return err
			})
			if err != nil {
				return err
			}
			if want := fmt.Sprintf("%016x", plan.Hash(world.State())); hash != want {
				return fmt.Errorf("the hash is %s in Python and %s in Go", hash, want)
			}
			ours[round], theirs[round] = min(ours[round], micros), min(theirs[round], seconds*1e6/steps)
		}
	}
	r.row(measure, ours.in(" µs"), theirs.in(" µs"), ours.over(theirs), "×", t)
	return nil
}
