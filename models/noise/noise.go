// Package noise is a canvas without entities: layers of gradient noise that drift through time,
// drawn as a map of islands.
package noise

import (
	"github.com/retick/retick/dmath"
	"github.com/retick/retick/grid"
	"github.com/retick/retick/rng"
	"github.com/retick/retick/sim"
)

type params struct {
	Width     int     `default:"240" min:"1" help:"columns of cells"`
	Height    int     `default:"160" min:"1" help:"rows of cells"`
	Scale     float64 `default:"64" min:"1" max:"1e6" live:"true" unit:"cells" help:"the size of the largest features"`
	Layers    int     `default:"4" min:"1" max:"8" live:"true" help:"layers, each twice as fine as the last"`
	Roughness float64 `default:"0.5" min:"0" max:"1" live:"true" help:"each layer's strength against the last"`
	Speed     float64 `default:"0.01" min:"0" max:"1" live:"true" help:"how far the noise changes in a step"`
}

type (
	cell  struct{ Level float32 } // from -1 to 1
	field struct {
		Key  rng.Key
		Time float64
	}

	view     = grid.View[params, cell, grid.None, field]
	universe = grid.Universe[params, cell, grid.None, field]
)

// Model is the canvas.
var Model = grid.Define(grid.Definition[params, cell, grid.None, field]{
	Name:    "noise",
	Summary: "animated layers of gradient noise",
	Size:    func(p params) grid.Size { return grid.Size{Width: p.Width, Height: p.Height} },
	Init: func(u *universe) error {
		*u.Globals() = field{Key: rng.Key(u.Rand().Uint64())}
		for p, c := range u.AllCells() {
			*c = sample(&u.View, p, *c)
		}
		return nil
	},
	Step:     grid.Phases(grid.Edit(func(u *universe) { u.Globals().Time += u.Params.Speed }), grid.EachCell(sample)),
	Metrics:  measure,
	DrawCell: shade,
})

func sample(v *view, p grid.Pos, _ cell) cell {
	at := p.Center().Div(v.Params.Scale)
	at.Z = v.Globals().Time
	sum, total, strength := 0.0, 0.0, 1.0
	for layer := range v.Params.Layers {
		sum += dmath.Mul(strength, gradientNoise(v.Globals().Key.At(int64(layer)), at))
		total += strength
		strength = dmath.Mul(strength, v.Params.Roughness)
		at = at.Scale(2).Add(dmath.Vec3{X: 0.37, Y: 0.59, Z: 0.23}) // Shifted, so that the lattices do not line up.
	}
	return cell{float32(min(max(sum/total, -1), 1))}
}

func measure(v *view, m *sim.Metrics) {
	var land int64
	for _, c := range v.AllCells() {
		if c.Level > 0 {
			land++
		}
	}
	m.Count("land", land)
}

var tints = []struct {
	level float32
	color sim.Color
}{
	{-0.5, sim.RGB(0x081c3a)}, {-0.15, sim.RGB(0x12507f)}, {-0.03, sim.RGB(0x2fa3b5)}, {0, sim.RGB(0x9be0d2)},
	{0.02, sim.RGB(0xf0e2b0)}, {0.07, sim.RGB(0x8dbb61)}, {0.2, sim.RGB(0x2f7047)}, {0.32, sim.RGB(0x85796a)},
	{0.42, sim.RGB(0xf7f7f2)},
}

// shade tints a cell by its level, and lights the land from the top left.
func shade(v *view, p grid.Pos, c cell) sim.Color {
	color := tints[0].color
	for i, tint := range tints[1:] {
		if below := tints[i]; c.Level > below.level {
			color = below.color.Mix(tint.color, float64((c.Level-below.level)/(tint.level-below.level)))
		}
	}
	if behind := p.Add(grid.Pos{X: -1, Y: -1}); c.Level > 0 && v.Contains(behind) {
		slope := float64(v.Cell(behind).Level-c.Level) * v.Params.Scale
		return color.Mix(sim.RGB(0x10222e), min(slope/6, 0.6))
	}
	return color
}
