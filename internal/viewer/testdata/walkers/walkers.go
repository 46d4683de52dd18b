// Package walkers is a model for tests, whose every state can be worked out by hand.
//
// The world is 100 by 50, with y up. Walker i starts at (0, 10 + 10i) and goes right by speed at each
// step. The lower left quarter of the ground is blue. Every name that a model can choose ends in [Markup].
package walkers

import (
	"time"

	"github.com/retick/retick/dmath"
	"github.com/retick/retick/sim"
)

// Markup would add an element, and run a script, if a page took it for HTML.
const Markup = `<img src=x class=injected onerror="window.injected=1">`

// The colours of the drawing.
var (
	Red   = sim.RGB(0xff0000)
	Blue  = sim.RGB(0x0000ff)
	Green = sim.RGB(0x00ff00)
	White = sim.RGB(0xffffff)
)

type params struct {
	Speed   float64 `default:"1" min:"0" max:"5" live:"true"`
	Label   string  `live:"true"`
	Height  float64 `help:"makes the world 3D"`
	DelayMs int64   `help:"slows each step down"`
	Links   int     `help:"how many lines to draw"`
	Crowd   int     `help:"how many more points to draw"`
	Ends    int64   `help:"the step at which the world is done"`
	Scenery bool    `group:"scenery" help:"draws a green wall, a green map and a white bold line"`
	Wall    float64 `group:"scenery" needs:"scenery" default:"10" help:"how wide the wall is"`
}

type walker struct {
	Position dmath.Vec2
	Behavior string
}

type state struct{ Walkers sim.Table[walker] }

type context = sim.Context[params]

// Model takes the inputs "add", at a position, and "clear".
var Model = sim.Define(sim.Definition[params, state]{
	Name:      "walkers",
	Summary:   "Walkers go right. " + Markup,
	Inputs:    []sim.InputKind{{Name: "add", Help: Markup, Args: []string{"x", "y"}}, {Name: "clear"}},
	EditParam: func(p *sim.Param) { p.Unit = Markup },
	Init: func(_ *context, s *state) error {
		for i := range 3 {
			s.Walkers.Add(walker{dmath.Vec2{Y: float64(10 + 10*i)}, "walk " + Markup})
		}
		return nil
	},
	Step:     step,
	Draw:     draw,
	Done:     func(c *context, _ *state) bool { return c.Params.Ends > 0 && c.Step >= c.Params.Ends },
	Warnings: func(*context, *state) []string { return []string{"mind " + Markup} },
	Metrics: func(_ *context, s *state, m *sim.Metrics) {
		x := 0.0
		if w := s.Walkers.Get(0); w != nil {
			x = w.Position.X
		}
		m.Float("x", x)
		m.Count("walkers "+Markup, int64(s.Walkers.Len()))
	},
	// Each walker believes in one peer, 99, at the top right corner.
	DrawAgent: func(_ *context, s *state, id int64, f *sim.Frame) {
		f.Lines = append(f.Lines, sim.Line{From: s.Walkers.Get(id).Position.Vec3(), To: f.Max, Color: Red})
	},
	Tabulate: func(_ *context, s *state, table string, rows *sim.Rows) {
		if table != "peers" {
			return
		}
		receivers, senders := rows.Ints("receiver", s.Walkers.Len()), rows.Ints("sender", s.Walkers.Len())
		for i := range min(len(receivers), len(senders)) {
			receivers[i], _ = s.Walkers.At(i)
			senders[i] = 99
		}
	},
})

func step(c *context, s *state) error {
	time.Sleep(time.Duration(c.Params.DelayMs) * time.Millisecond)
	for _, w := range s.Walkers.All() {
		w.Position.X += c.Params.Speed
	}
	for _, in := range c.Inputs {
		switch in.Kind {
		case "add":
			s.Walkers.Add(walker{Position: dmath.Vec2{X: in.Args[0], Y: in.Args[1]}})
		case "clear":
			s.Walkers.RemoveIf(func(int64, *walker) bool { return true })
		}
	}
	return nil
}

func draw(c *context, s *state, f *sim.Frame) {
	f.Raster(2, 2)[0] = Blue
	f.Max, f.YUp = dmath.Vec3{X: 100, Y: 50, Z: c.Params.Height}, true
	f.Legend = append(f.Legend, sim.Swatch{Label: "walker " + Markup, Color: Red})
	for id, w := range s.Walkers.All() {
		f.Points = append(f.Points, sim.Point{Pos: w.Position.Vec3(), Radius: 2, Color: Red, ID: id})
	}
	for i := range c.Params.Crowd {
		f.Points = append(f.Points, sim.Point{ID: int64(1000 + i)})
	}
	if c.Params.Scenery {
		drawScenery(c.Params.Wall, f)
	}
	for i := range c.Params.Links {
		f.Lines = append(f.Lines, sim.Line{To: dmath.Vec3{X: float64(i)}, Color: Blue})
	}
}

// drawScenery puts a wall at (80, 25), and shrinks the cells to a map whose one green cell is
// around (55, 40). The bold line lies within the first walker.
func drawScenery(wall float64, f *sim.Frame) {
	f.Shapes = append(f.Shapes, sim.Shape{Pos: dmath.Vec3{X: 80, Y: 25}, Size: dmath.Vec3{X: wall, Y: 20}, Color: Green})
	f.Cells[0], f.CellsMin, f.CellsMax = Green, dmath.Vec2{X: 50, Y: 35}, dmath.Vec2{X: 70, Y: 55}
	at := f.Points[0].Pos
	f.BoldLines = append(f.BoldLines, sim.Line{From: at.Sub(dmath.Vec3{Y: 0.5}), To: at.Add(dmath.Vec3{Y: 0.5}), Color: White})
}
