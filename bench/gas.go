package main

import (
	"cmp"
	"fmt"
	"math"
	"runtime"
	"strings"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/swarm"
)

const (
	gasRange = 2.5
	gasSpeed = 1.7
	gasDT    = 0.005
)

// A gas is the swarm suite's workload.
type gas struct {
	agents, degree, latency, workers int
	controller                       string
	dt                               float64
	model                            sim.Model // swarm.Model if nil
	keys                             []string  // as key=value, over the others
}

func gasOf(agents, degree int) gas {
	return gas{agents: agents, degree: degree, latency: 3, workers: 1, controller: "none", dt: gasDT}
}

func (g gas) bound() float64 {
	return math.Cbrt(float64(g.agents-1)*4/3*math.Pi*gasRange*gasRange*gasRange/float64(g.degree)) / 2
}

// A runningGas is a world past its first steps, which fill the radio and size the lists.
type runningGas struct {
	gas
	world sim.World
}

func (g gas) values() map[string]string {
	values := map[string]string{"integrator": "velocity_verlet", "controller": g.controller}
	for key, v := range map[string]any{
		"num_agents": g.agents, "bound": g.bound(), "comm_range": gasRange, "init_speed": gasSpeed, "dt": g.dt,
		"comm_loss_prob": 0.1, "comm_latency_steps": g.latency, "fault_prob": 0,
	} {
		values[key] = fmt.Sprint(v)
	}
	return withKeys(values, g.keys)
}

func withKeys(values map[string]string, keys []string) map[string]string {
	for _, pair := range keys {
		key, value, _ := strings.Cut(pair, "=")
		values[key] = value
	}
	return values
}

func (g gas) start() (*runningGas, error) {
	world, err := cmp.Or(g.model, swarm.Model).New(sim.Config{Values: g.values(), Workers: g.workers})
	if err != nil {
		return nil, err
	}
	r := &runningGas{g, world}
	return r, r.run(g.latency + 60)
}

func (r *runningGas) run(steps int) error {
	for range steps {
		if err := r.world.Step(nil); err != nil {
			return err
		}
	}
	return nil
}

// side measures nanoseconds per agent per step.
func (r *runningGas) side(steps int) side {
	return func() (float64, error) {
		runtime.GC()
		seconds, err := timed(func() error { return r.run(steps) })
		return seconds * 1e9 / float64(r.agents*steps), err
	}
}

func (r *runningGas) metric(name string) float64 {
	var m sim.Metrics
	r.world.Metrics(&m)
	metric, _ := m.Get(name)
	return metric.Value
}

// meanDegree is what the radio counts in one more step.
func (r *runningGas) meanDegree() (float64, error) {
	before := r.metric("comm_attempted")
	err := r.run(1)
	return (r.metric("comm_attempted") - before) / float64(r.agents), err
}
