package channel

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/retick/retick/dmath"
	"github.com/retick/retick/internal/core/parallel"
	"github.com/retick/retick/rng"
)

// BenchmarkRound is for profiling. The figures that count are those of the bench command.
func BenchmarkRound(b *testing.B) {
	for _, c := range []struct{ agents, degree int }{{200, 15}, {200, 60}, {10_000, 15}, {100_000, 15}} {
		b.Run(fmt.Sprintf("%dx%d", c.agents, c.degree), func(b *testing.B) {
			side, r := math.Sqrt(float64(c.agents)*math.Pi*1e4/float64(c.degree)), rng.NewKey(1).Stream()
			round, channel, out := Round{Settings: defaults(), Bits: 400}, New(team{parallel.NewTeam(1)}, nil), new(Outcome)
			for range c.agents {
				round.Position = append(round.Position, dmath.Vec3{X: r.Range(0, side), Y: r.Range(0, side)})
			}
			stations := slices.Repeat([]Station{{Milliwatts: 1, Limit: 130 * 130, Role: Sends}}, c.agents)
			for b.Loop() {
				round.Step, round.Stations = round.Step+1, append(round.Stations[:0], stations...)
				if err := channel.Run(&round, 1<<Delivered, out); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*c.agents), "ns/agent")
		})
	}
}
