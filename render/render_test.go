package render

import (
	"bytes"
	"image"
	"image/png"
	"math"
	"slices"
	"testing"

	"github.com/retick/retick/dmath"
	"github.com/retick/retick/internal/testkit"
	"github.com/retick/retick/rng"
	"github.com/retick/retick/sim"
)

func at(x, y float64) dmath.Vec3 { return dmath.Vec3{X: x, Y: y} }

func colorAt(img *image.RGBA, x, y int) sim.Color { return sim.Color(img.RGBAAt(x, y)) }

// ink returns how many pixels' worth of white lie on a black picture, and their centre.
func ink(img *image.RGBA) (area float64, centre dmath.Vec2) {
	for y := range img.Rect.Dy() {
		for x := range img.Rect.Dx() {
			share := float64(img.RGBAAt(x, y).G) / 255
			area, centre = area+share, centre.Add(dmath.Vec2{X: float64(x) + 0.5, Y: float64(y) + 0.5}.Scale(share))
		}
	}
	return area, centre.Div(area)
}

func TestShapesCoverTheirAreas(t *testing.T) {
	for name, c := range map[string]struct {
		points     []sim.Point
		lines      []sim.Line
		area, x, y float64
	}{
		"disc":        {points: []sim.Point{{Pos: at(20.3, 30.6), Radius: 7, Color: white}}, area: 49 * math.Pi, x: 20.3, y: 30.6},
		"translucent": {points: []sim.Point{{Pos: at(20, 30), Radius: 8, Color: sim.Color{G: 255, A: 128}}}, area: 32 * math.Pi, x: 20, y: 30},
		"cut disc":    {points: []sim.Point{{Pos: at(0, 30), Radius: 9, Color: white}}, area: 40.5 * math.Pi, x: 12 / math.Pi, y: 30},
		// Two triangles of base 2r and height r, whose corners average to the centre.
		"dart":       {points: []sim.Point{{Pos: at(30, 30), Radius: 10, Heading: at(3, -4), Color: white}}, area: 200, x: 30, y: 30},
		"line":       {lines: []sim.Line{{From: at(40.25, 20), To: at(10.25, 30), Color: white}}, area: 30, x: 25.25, y: 25},
		"steep line": {lines: []sim.Line{{From: at(5, 2.5), To: at(9, 52.5), Color: white}}, area: 50, x: 7, y: 27.5},
		"long line":  {lines: []sim.Line{{From: at(-1e9, 8), To: at(1e9, 8), Color: white}}, area: 64, x: 32, y: 8},
	} {
		f := sim.Frame{Max: at(64, 64), Background: black, Points: c.points, Lines: c.lines}
		area, centre := ink(new(Renderer).Image(&f, 64, 64))
		if math.Abs(area/c.area-1) > 0.02 || centre.Sub(dmath.Vec2{X: c.x, Y: c.y}).Len() > 0.15 {
			t.Errorf("%s covers %.1f pixels about %.2f, want %.1f about (%.2f, %.2f)", name, area, centre, c.area, c.x, c.y)
		}
	}
}

func TestSharpPointsHaveOneColor(t *testing.T) {
	f := sim.Frame{Max: at(64, 64), Background: black}
	f.Points = []sim.Point{{Pos: at(20.3, 30.6), Radius: 12, Color: white}, {Pos: at(50, 50), Color: white}}
	img := (&Renderer{Sharp: true}).Image(&f, 64, 64)
	area, _ := ink(img)
	if greys := slices.ContainsFunc(img.Pix, func(v byte) bool { return v%255 != 0 }); greys || math.Abs(area-144*math.Pi-4) > 5 || colorAt(img, 50, 50) != white {
		t.Errorf("%v pixels are covered, some are grey, or the speck is lost", area)
	}
}

func TestDartPointsAlongItsHeadingAndSpecksStayVisible(t *testing.T) {
	f := sim.Frame{Max: at(64, 64), YUp: true, Background: black}
	f.Points = []sim.Point{{Pos: at(32, 32), Radius: 10, Heading: at(0, 1), Color: white}, {Pos: at(5.5, 5.5), Color: white}}
	img := new(Renderer).Image(&f, 64, 64)
	if tip, notch, speck := colorAt(img, 32, 22), colorAt(img, 32, 41), colorAt(img, 5, 58); tip != white || notch != black || speck != white {
		t.Errorf("the tip is %v, the notch %v and the speck %v", tip, notch, speck)
	}
}

func TestEachPixelIsTheMeanOfItsCells(t *testing.T) {
	for seed := range int64(200) {
		r := rng.NewKey(seed).Stream()
		f := sim.Frame{Background: black, YUp: r.Chance(0.5)}
		for i := range f.Raster(1+r.IntN(9), 1+r.IntN(9)) {
			f.Cells[i] = sim.Color{R: uint8(r.Uint64()), A: uint8(255 * r.IntN(2))}
		}
		width, height := 1+r.IntN(20), 1+r.IntN(20)
		if r.Chance(0.3) {
			width, height = Fit(&f, 30, 30)
		}
		img, area := new(Renderer).Image(&f, width, height), NewView(&f, width, height).area
		// On a grid this fine, each point lies in just one pixel and one cell.
		sums := map[image.Point]int{}
		for y := range area.Dy() * f.Height {
			for x := range area.Dx() * f.Width {
				cell, pixel := f.Cells[y/area.Dy()*f.Width+x/area.Dx()], image.Pt(x/f.Width, y/f.Height)
				if f.YUp {
					pixel.Y = area.Dy() - 1 - pixel.Y
				}
				sums[pixel.Add(area.Min)] += int(cell.R) * int(cell.A) / 255
			}
		}
		for p, sum := range sums {
			if got, want := img.RGBAAt(p.X, p.Y).R, float64(sum)/float64(len(f.Cells)); math.Abs(float64(got)-want) > 0.501 {
				t.Fatalf("seed %d: pixel %v is %d, want %.2f", seed, p, got, want)
			}
		}
	}
}

func TestViewMapsBothWays(t *testing.T) {
	flat := sim.Frame{Min: at(-10, 0), Max: at(10, 10), YUp: true}
	if x, y := NewView(&flat, 100, 100).Pixel(at(-10, 10)); x != 0 || y != 25 {
		t.Errorf("the top left corner is at (%v, %v), want (0, 25)", x, y)
	}
	solid := sim.Frame{Min: dmath.Vec3{X: -10, Z: -4}, Max: dmath.Vec3{X: 10, Y: 10, Z: 4}}
	for _, f := range []sim.Frame{flat, solid} {
		v := NewView(&f, 300, 200)
		if got := v.World(v.Pixel(at(3, 7))); got.Sub(at(3, 7)).Len() > 1e-9 {
			t.Errorf("(3, 7) comes back as %v", got)
		}
		for corner := range 8 {
			if p := v.corner(corner); p.X < 0 || p.X > 300 || p.Y < 0 || p.Y > 200 {
				t.Errorf("corner %d is drawn at %v", corner, p)
			}
		}
	}
	// From the camera x runs to the right, y away, and z up.
	if v := NewView(&solid, 300, 200); v.right.X <= 0 || v.down.Y >= 0 || v.down.Z >= 0 {
		t.Errorf("the view is mirrored: %+v", v)
	}
}

func TestNearPointsHideFarOnes(t *testing.T) {
	near := sim.Point{Pos: camera.near, Radius: 0.3, Color: sim.RGB(0xff0000)}
	far := sim.Point{Pos: camera.near.Scale(-1), Radius: 0.3, Color: sim.RGB(0x00ff00)}
	for _, points := range [][]sim.Point{{near, far}, {far, near}} {
		f := sim.Frame{Min: dmath.Vec3{X: -1, Y: -1, Z: -1}, Max: dmath.Vec3{X: 1, Y: 1, Z: 1}, Points: points}
		if c := colorAt(new(Renderer).Image(&f, 99, 99), 49, 49); c.R < 200 || c.G > 40 {
			t.Errorf("the middle is %v", c)
		}
	}
}

func TestFit(t *testing.T) {
	for _, c := range []struct {
		frame sim.Frame
		w, h  int
	}{
		{sim.Frame{Max: at(4, 1)}, 800, 200},
		{sim.Frame{Max: at(1e-3, 1e6)}, 1, 600},
		{sim.Frame{Max: at(70, 70), Width: 70, Height: 70}, 560, 560},
		{sim.Frame{Max: at(2000, 1000), Width: 2000, Height: 1000}, 800, 400},
		{sim.Frame{}, 600, 600},
	} {
		if w, h := Fit(&c.frame, 800, 600); w != c.w || h != c.h {
			t.Errorf("a world of %v fits in %dx%d, want %dx%d", c.frame.Max, w, h, c.w, c.h)
		}
	}
}

func TestAnyFrameIsSafeAndLeavesNoTrace(t *testing.T) {
	reused := Renderer{Legend: true}
	for seed := range int64(1500) {
		f, width, height := testkit.Wild(seed)
		img := reused.Image(f, width, height)
		if fresh := (&Renderer{Legend: true}).Image(f, width, height); !bytes.Equal(img.Pix, fresh.Pix) || !img.Opaque() {
			t.Fatalf("seed %d: a used renderer draws other pixels, or they are not opaque", seed)
		}
		reused.ANSI(f, width, height)
		reused.Text(f, width, height)
	}
}

func TestPNGHoldsTheImageAndItsLegend(t *testing.T) {
	r, f := Renderer{Legend: true}, testkit.Busy(true)
	var file bytes.Buffer
	if err := r.PNG(&file, f, 200, 150); err != nil {
		t.Fatal(err)
	}
	decoded, err := png.Decode(&file)
	if err != nil {
		t.Fatal(err)
	}
	got, plain := decoded.(*image.RGBA), new(Renderer).Image(f, 200, 150)
	if got.Rect.Dy() != 150+legendRow+2*legendPad || !bytes.HasPrefix(got.Pix, plain.Pix) {
		t.Errorf("the PNG, of %v, is not the picture with one row below it", got.Rect)
	}
	if swatch := colorAt(got, legendPad+6, 150+legendPad+legendRow/2); swatch != f.Legend[0].Color {
		t.Errorf("the first swatch is %v, want %v", swatch, f.Legend[0].Color)
	}
}

func TestDrawingAgainAllocatesNothing(t *testing.T) {
	r := Renderer{Legend: true}
	for _, f := range []*sim.Frame{testkit.Busy(false), testkit.Busy(true)} {
		if n := testing.AllocsPerRun(3, func() { r.Image(f, 200, 150); r.ANSI(f, 80, 24); r.Text(f, 80, 24) }); n != 0 {
			t.Errorf("%v allocations", n)
		}
	}
}

func BenchmarkImage(b *testing.B) {
	r := rng.NewKey(1).Stream()
	var f sim.Frame
	cells := f.Raster(800, 800)
	for range 2400 {
		cells[r.IntN(len(cells))] = white
		f.Points = append(f.Points, sim.Point{Pos: at(r.Range(0, 800), r.Range(0, 800)), Radius: 2, Heading: r.Unit3(), Color: white})
	}
	for name, size := range map[string]int{"sharp": 800, "scaled": 640} {
		b.Run(name, func(b *testing.B) {
			var r Renderer
			for b.Loop() {
				r.Image(&f, size, size)
			}
		})
	}
}
