package swarm_test

import (
	"math"
	"testing"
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
		"flock": flock, "drift": flock.with(keys{"controller": "none"}),
	} {
		b.Run(name, func(b *testing.B) {
			w := start(b, config)
			agents := w.metric("num_agents")
			w.run(max(40, int(1e6/agents)))
			for b.Loop() {
				w.run(1)
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N)/agents, "ns/agent")
		})
	}
}
