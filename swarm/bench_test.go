package swarm_test

import (
	"math"
	"slices"
	"testing"
	"time"
)

// BenchmarkStep is for profiling. The figures that count are those of the bench command.
func BenchmarkStep(b *testing.B) {
	gas := func(agents, degree float64, controller string) keys {
		return keys{
			"num_agents": agents, "bound": math.Cbrt(agents*4/3*math.Pi*2.5*2.5*2.5/degree) / 2, "comm_range": 2.5, "init_speed": 1.7,
			"dt": 0.005, "integrator": "velocity_verlet", "comm_loss_prob": 0.1, "comm_latency_steps": 3, "controller": controller,
		}
	}
	for name, config := range map[string]keys{
		"sparse": gas(1e5, 4, "none"), "dense": gas(1e5, 30, "none"), "gate": gas(1e5, 30, "flocking"), "million": gas(1e6, 4, "none"),
		"held":       gas(1e5, 30, "flocking").with(keys{"comm_ttl_steps": 3, "comm_period_steps": 2, "ctl_predictor": "const_vel"}),
		"rendezvous": gas(1e5, 30, "rendezvous"), "consensus": gas(1e5, 30, "consensus").with(keys{"ctl_gain": 0.01}),
		"vicsek": gas(1e5, 30, "vicsek").with(keys{"dims": 2, "bound": 128, "integrator": "euler", "velocity_noise": 0.5}),
		"flock":  flock, "drift": flock.with(keys{"controller": "none"}),
	} {
		b.Run(name, func(b *testing.B) {
			w := start(b, config)
			agents := w.metric("num_agents")
			w.run(max(20, int(1e6/agents)))
			var times []time.Duration
			for b.Loop() {
				began := time.Now()
				w.run(1)
				times = append(times, time.Since(began))
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N)/agents, "ns/agent")
			b.ReportMetric(float64(slices.Min(times))/agents, "best-ns/agent")
		})
	}
}
