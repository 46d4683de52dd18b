package epidemic

import (
	"math"

	"github.com/retick/retick/grid"
	"github.com/retick/retick/sim"
)

func (h health) color() sim.Color {
	return sim.RGB([...]uint32{0x56b4e9, 0xff5d47, 0x6b7280}[min(h, recovered)])
}

// drawPerson makes those with many links larger.
func drawPerson(v *view, e entity, p *sim.Point) {
	p.Color = e.State.Health.color()
	p.Radius = min(40*math.Sqrt(float64(1+v.Degree(e.ID()))/float64(v.Population(grid.Any)+v.LinkCount())), 10)
}

// drawLink lights the links that the illness may cross next.
func drawLink(_ *view, from, to entity, _ float64, line *sim.Line) {
	if a, b := from.State.Health, to.State.Health; min(a, b) == susceptible && max(a, b) == infected {
		line.Color = sim.RGB(0xffa04a)
	}
}

func drawLegend(_ *view, f *sim.Frame) {
	for h := range recovered + 1 {
		f.Legend = append(f.Legend, sim.Swatch{Label: h.String(), Color: h.color()})
	}
}
