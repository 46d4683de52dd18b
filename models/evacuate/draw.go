package evacuate

import (
	"github.com/retick/retick/grid"
	"github.com/retick/retick/sim"
)

var (
	wallColor, doorColor, exitColor = sim.RGB(0x8d97ad), sim.RGB(0x3b6fd4), sim.RGB(0x3ddc84)
	shutColor, waitingColor         = sim.RGB(0xf0453a), sim.RGB(0xa9b8d6)
)

// drawSpot lights the floor by how near it is to an exit.
func drawSpot(v *view, p grid.Pos, s spot) sim.Color {
	if s.Shut {
		return shutColor
	}
	lit := sim.RGB(0x1b4a45).Mix(sim.RGB(0x10131d), v.Distance(wayOut, p)/float64(v.Width()+v.Height())*3)
	return [...]sim.Color{floor: lit, wall: wallColor, door: doorColor, exit: exitColor}[min(s.Surface, exit)]
}

func drawPerson(v *view, e entity, p *sim.Point) {
	if doing(v, e) == "wait" {
		p.Color = waitingColor
	}
}

func drawLegend(_ *view, f *sim.Frame) {
	f.Legend[0].Label = "leaving"
	f.Legend = append(f.Legend, sim.Swatch{Label: "waiting", Color: waitingColor},
		sim.Swatch{Label: "door", Color: doorColor}, sim.Swatch{Label: "exit", Color: exitColor}, sim.Swatch{Label: "blocked", Color: shutColor})
}

// drawWayOut draws the way that a person would take if nobody else were there.
func drawWayOut(v *view, e entity, f *sim.Frame) {
	for at, moved := e.Pos(), true; moved; {
		moved = false
		for next := range v.Downhill(wayOut, at) {
			f.BoldLines = append(f.BoldLines, sim.Line{From: at.Center(), To: next.Center(), Color: exitColor})
			at, moved = next, true
			break
		}
	}
}
