package traders

import (
	"github.com/retick/retick/dmath"
	"github.com/retick/retick/sim"
)

var (
	mineColor    = sim.RGB(0xe8893c)
	factoryColor = sim.RGB(0x4f9df7)
	marketColor  = sim.RGB(0xe85fae)

	// stationColors is in the order of the recipes.
	stationColors = [len(recipes)]sim.Color{mineColor, mineColor, factoryColor, factoryColor, marketColor, marketColor}
	roleColors    = [len(roles)]sim.Color{miner: sim.RGB(0xffdf6b), hauler: sim.RGB(0x6ff0c8), scout: sim.RGB(0xd9dce6)}
)

func faded(c sim.Color, alpha uint8) sim.Color {
	c.A = alpha
	return c
}

func draw(_ *context, g *galaxy, f *sim.Frame) {
	f.Min, f.Max = dmath.Vec3{X: -galaxyRadius, Y: -galaxyRadius}, dmath.Vec3{X: galaxyRadius, Y: galaxyRadius}
	f.YUp = true
	f.Legend = append(f.Legend,
		sim.Swatch{Label: "mine", Color: mineColor}, sim.Swatch{Label: "factory", Color: factoryColor}, sim.Swatch{Label: "market", Color: marketColor})
	for role, color := range roleColors {
		f.Legend = append(f.Legend, sim.Swatch{Label: roles[role].name, Color: color})
	}
	for i := range g.Stations {
		s, stock := &g.Stations[i], int64(0)
		for _, units := range s.Stock {
			stock += units
		}
		// A station swells with its stock.
		f.Points = append(f.Points, sim.Point{Pos: s.Position.Vec3(), Radius: 6 + float64(stock)/25, Color: stationColors[s.Recipe], ID: -1})
	}
	for i := range g.Ships {
		s := &g.Ships[i]
		point := sim.Point{Pos: s.Position.Vec3(), Radius: 5, Color: roleColors[s.Role], ID: int64(i)}
		if s.Target != nothing {
			line := sim.Line{From: point.Pos, To: g.Stations[s.Target].Position.Vec3(), Color: faded(point.Color, 60)}
			if s.Cargo > 0 && s.Role != scout {
				line.Color.A = 170
			}
			f.Lines, point.Heading = append(f.Lines, line), line.To.Sub(line.From)
		}
		f.Points = append(f.Points, point)
	}
}

// drawChoices links a ship to every station that would buy its cargo.
func drawChoices(_ *context, g *galaxy, id int64, f *sim.Frame) {
	if id < 0 || id >= int64(len(g.Ships)) {
		return
	}
	for i := range g.Stations {
		if s, ship := &g.Stations[i], &g.Ships[id]; s.wants(ship) {
			f.Lines = append(f.Lines, sim.Line{From: ship.Position.Vec3(), To: s.Position.Vec3(), Color: faded(stationColors[s.Recipe], 130)})
		}
	}
}
