//go:build !js

package viewer_test

import (
	"bytes"
	"image"
	"image/png"
	"testing"

	"github.com/retick/retick/internal/viewer/browsertest"
	"github.com/retick/retick/internal/viewer/testdata/walkers"
	"github.com/retick/retick/sim"
)

func screen(t *testing.T, p *browsertest.Page) image.Image {
	t.Helper()
	picture, err := png.Decode(bytes.NewReader(p.Screenshot()))
	if err != nil {
		t.Fatal(err)
	}
	return picture
}

// hue returns Red, Green, Blue or White for a pixel that is mostly so, and otherwise no colour.
func hue(picture image.Image, x, y float64) sim.Color {
	switch r, g, b, _ := picture.At(int(x), int(y)).RGBA(); {
	case r > 0x6000 && g+b < 0x2000:
		return walkers.Red
	case b > 0x6000 && r+g < 0x2000:
		return walkers.Blue
	case g > 0x6000 && r+b < 0x2000:
		return walkers.Green
	case min(r, g, b) > 0xe000:
		return walkers.White
	}
	return sim.Color{}
}

func TestBothRenderersDrawTheWorldWhereItIs(t *testing.T) {
	for renderer, script := range map[string]string{"webgl2": "", "canvas": browsertest.WithoutWebGL} {
		t.Run(renderer, func(t *testing.T) {
			flat := serve(t, run(t, walkers.Model, nil, 30, nil))
			solid := serve(t, run(t, walkers.Model, map[string]string{"height": "40"}, 30, nil))
			scenery := serve(t, run(t, walkers.Model, map[string]string{"scenery": "on"}, 30, nil))
			p := browsertest.New(t)
			p.Prepare(script)
			p.Go(flat)
			p.Wait(`document.querySelector(".pane")?.dataset.renderer === "` + renderer + `"`)
			wantColors := func(when string, colors map[[2]float64]sim.Color) {
				t.Helper()
				picture := screen(t, p)
				for at, color := range colors {
					if x, y := inWorld(p, at[0], at[1]); hue(picture, x, y) != color {
						t.Errorf("%s, the place of %v is %v, want %v", when, at, picture.At(int(x), int(y)), color)
					}
				}
			}
			red, blue, dark := walkers.Red, walkers.Blue, sim.Color{}
			wantColors("at first", map[[2]float64]sim.Color{{30, 10}: red, {30, 30}: red, {33, 10}: blue, {30, 40}: dark, {55, 10}: dark})
			fromX, y := inWorld(p, 60, 40)
			toX, _ := inWorld(p, 80, 40)
			p.Drag(fromX, y, toX, y)
			wantColors("panned", map[[2]float64]sim.Color{{50, 10}: red, {65, 10}: blue, {10, 10}: dark})
			p.Press("f+")
			wantColors("zoomed", map[[2]float64]sim.Color{{20, 32.5}: red, {30, 30}: dark})

			p.Go(scenery)
			settle(p, "main", 30)
			green := walkers.Green
			wantColors("with scenery", map[[2]float64]sim.Color{
				{80, 33}: green, {86, 25}: dark, {80, 37}: dark, {55, 40}: green, {65, 40}: dark, {45, 40}: dark, {30, 10}: walkers.White,
			})

			p.Go(solid + "#agent=2")
			underRing := func() (x, y float64) {
				picture := screen(t, p)
				if x, y = p.Spot(".ring:not(.differing)", 0.5, 0.55); hue(picture, x, y) != red {
					t.Errorf("the selected agent's place is %v", picture.At(int(x), int(y)))
				}
				return x, y
			}
			p.WaitText("#fields", "30")
			before, _ := underRing()
			p.Drag(100, y, 600, y)
			if after, _ := underRing(); after < before+20 {
				t.Errorf("half a turn took an agent on the left from x = %v to %v", before, after)
			}
		})
	}
}

func TestALostContextFallsBackToTheCanvas(t *testing.T) {
	p := browsertest.Open(t, serve(t, run(t, walkers.Model, nil, 30, nil)))
	p.Wait(`document.querySelector(".pane").dataset.renderer === "webgl2"`)
	p.Eval(`document.querySelector("canvas").getContext("webgl2").getExtension("WEBGL_lose_context").loseContext()`)
	p.Wait(`document.querySelector(".pane").dataset.renderer === "canvas"`)
	if x, y := inWorld(p, 30, 30); hue(screen(t, p), x, y) != walkers.Red {
		t.Error("the walker is not drawn")
	}
}
