package render

import (
	"math"
	"testing"

	"github.com/retick/retick/dmath"
	"github.com/retick/retick/internal/testkit"
	"github.com/retick/retick/sim"
)

func TestShapesAndBoldLinesCoverTheirPlans(t *testing.T) {
	// An outline adds half a pixel all round.
	for name, c := range map[string]struct {
		frame      sim.Frame
		area, x, y float64
	}{
		"box":      {sim.Frame{Shapes: []sim.Shape{{Pos: at(100, 90), Size: at(120, 60), Color: white}}}, 121 * 61, 100, 90},
		"cylinder": {sim.Frame{Shapes: []sim.Shape{{Kind: sim.CylinderShape, Pos: at(99, 90), Size: at(120, 0), Color: white}}}, 60.5 * 60.5 * math.Pi, 99, 90},
		"sphere":   {sim.Frame{Shapes: []sim.Shape{{Kind: sim.SphereShape, Pos: at(99, 90), Size: at(120, 0), Color: white}}}, 60.5 * 60.5 * math.Pi, 99, 90},
		"bold":     {sim.Frame{BoldLines: []sim.Line{{From: at(20, 30), To: at(110, 150), Color: white}}}, 150*2.4 + 1.44*math.Pi, 65, 90},
		"map":      {sim.Frame{Width: 2, Height: 1, Cells: []sim.Color{{}, white}, CellsMin: dmath.Vec2{X: -80, Y: 10}, CellsMax: dmath.Vec2{X: 40, Y: 30}}, 800, 20, 20},
	} {
		c.frame.Max, c.frame.Background = at(600, 600), black
		area, centre := ink(new(Renderer).Image(&c.frame, 600, 600))
		if math.Abs(area/c.area-1) > 0.02 || centre.Sub(dmath.Vec2{X: c.x, Y: c.y}).Len() > 0.2 {
			t.Errorf("%s covers %.1f pixels about %.2f, want %.1f about (%v, %v)", name, area, centre, c.area, c.x, c.y)
		}
	}
}

// From far away a body's shadow has the area of its faces, each weighted by how squarely it is seen.
func TestSolidsHaveTheirSilhouettes(t *testing.T) {
	near := abs(camera.near)
	for name, c := range map[string]struct {
		shape sim.Shape
		area  float64
	}{
		"box":      {sim.Shape{Size: dmath.Vec3{X: 8, Y: 6, Z: 4}}, near.Dot(dmath.Vec3{X: 6 * 4, Y: 8 * 4, Z: 8 * 6})},
		"endless":  {sim.Shape{Size: at(8, 6)}, near.Dot(dmath.Vec3{X: 6 * 20, Y: 8 * 20, Z: 8 * 6})},
		"cylinder": {sim.Shape{Kind: sim.CylinderShape, Size: dmath.Vec3{X: 8, Z: 5}}, 16*math.Pi*near.Z + 8*5*math.Hypot(near.X, near.Y)},
		"sphere":   {sim.Shape{Kind: sim.SphereShape, Size: at(8, 0)}, 16 * math.Pi},
	} {
		c.shape.Color = sim.RGB(0xff0000)
		corner := dmath.Vec3{X: 10, Y: 10, Z: 10}
		f := sim.Frame{Min: corner.Scale(-1), Max: corner, Background: black, Shapes: []sim.Shape{c.shape}}
		img, scale, red := new(Renderer).Image(&f, 800, 800), NewView(&f, 800, 800).scale, 0.0
		for i := 0; i < len(img.Pix); i += 4 {
			if int(img.Pix[i]) > int(img.Pix[i+1])+90 {
				red++
			}
		}
		if area := red / scale / scale; math.Abs(area/c.area-1) > 0.02 {
			t.Errorf("%s covers %.1f, want %.1f", name, area, c.area)
		}
	}
}

func TestPointsShowOverShapesAndBoldLinesOverPoints(t *testing.T) {
	red, green := sim.RGB(0xff0000), sim.RGB(0x00ff00)
	f := sim.Frame{
		Max: at(64, 64), Shapes: []sim.Shape{{Pos: at(32, 32), Size: at(60, 60), Color: white}},
		Points:    []sim.Point{{Pos: at(32, 32), Radius: 9, Color: red}},
		BoldLines: []sim.Line{{From: at(32.5, 32.5), To: at(32.5, 32.5), Color: green}},
	}
	img := new(Renderer).Image(&f, 64, 64)
	if line, point, shape := colorAt(img, 32, 32), colorAt(img, 37, 32), colorAt(img, 50, 32); line != green || point != red || shape != white {
		t.Errorf("from the middle out, the colours are %v, %v and %v", line, point, shape)
	}
}

func TestAnyShapeIsSafe(t *testing.T) {
	var r Renderer
	for seed := range int64(500) {
		f, width, height := testkit.Wild(seed)
		for i, l := range f.Lines {
			f.Shapes = append(f.Shapes, sim.Shape{Kind: sim.ShapeKind(i % 4), Pos: l.From, Size: l.To, Color: l.Color})
			f.CellsMin, f.CellsMax = dmath.Vec2{X: l.From.X, Y: l.From.Y}, dmath.Vec2{X: l.To.X, Y: l.To.Y}
		}
		if f.BoldLines = f.Lines; !r.Image(f, width, height).Opaque() {
			t.Fatalf("seed %d: the picture is not opaque", seed)
		}
	}
}
