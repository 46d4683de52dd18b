package slime

import (
	"math"

	"github.com/retick/retick/grid"
	"github.com/retick/retick/sim"
)

// glow shades the trail against the level that it would settle at if it were even.
func glow(v *view, _ grid.Pos, a agar) sim.Color {
	even := float64(1+v.Params.Agents) / float64(v.Width()*v.Height()) / max(v.Params.Evaporation, 0.01)
	level := math.Sqrt(float64(a.Trail) / even)
	return sim.RGB(0x0b0a14).Mix(sim.RGB(0xe08a12), (level-0.2)/1.4).Mix(sim.RGB(0xfff7d0), (level-1.4)/1.6)
}

// drawStart shows the particles themselves, before they have left any trail.
func drawStart(v *view, f *sim.Frame) {
	if v.Step() == 0 {
		for e := range v.AllEntities(grid.Any) {
			f.Cells[e.Pos().Y*f.Width+e.Pos().X] = sim.RGB(0x6b4410)
		}
	}
}
