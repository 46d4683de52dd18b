package link

import (
	"testing"

	"github.com/retick/retick/models/fish"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/swarm"
)

// BenchmarkFrame shows what a frame costs beside the step that it draws.
func BenchmarkFrame(b *testing.B) {
	for _, c := range []struct {
		name   string
		model  sim.Model
		values map[string]string
	}{
		{"fish", fish.Model, nil},
		{"swarm5000", swarm.Model, map[string]string{"num_agents": "5000", "bound": "110", "comm_range": "20", "controller": "flocking"}},
		{"swarm100000", swarm.Model, map[string]string{"num_agents": "100000", "bound": "300", "comm_range": "20", "controller": "flocking"}},
	} {
		world, err := c.model.New(sim.Config{Values: c.values})
		if err != nil {
			b.Fatal(err)
		}
		b.Run(c.name+"/step", func(b *testing.B) {
			for b.Loop() {
				if err := world.Step(nil); err != nil {
					b.Fatal(err)
				}
			}
		})
		for name, selected := range map[string]*int64{"paint": nil, "inspect": new(int64(7))} {
			b.Run(c.name+"/"+name, func(b *testing.B) {
				var painter Painter
				for b.Loop() {
					frame, err := painter.Paint(world, Place{}, 0, selected)
					if err != nil {
						b.Fatal(err)
					}
					b.ReportMetric(float64(len(frame)), "B/frame")
				}
			})
		}
	}
}
