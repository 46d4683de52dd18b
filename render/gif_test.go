package render

import (
	"bytes"
	"errors"
	"image"
	"image/draw"
	"image/gif"
	"io"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/retick/retick/internal/testkit"
	"github.com/retick/retick/sim"
)

// replay encodes the pictures, decodes them with the standard library, and returns what a browser would show.
func replay(t *testing.T, pictures ...*image.RGBA) (shown []*image.RGBA, size int) {
	t.Helper()
	var file bytes.Buffer
	g := NewGIF(&file, 38*time.Millisecond)
	for _, img := range pictures {
		if err := g.Add(img); err != nil {
			t.Fatal(err)
		}
	}
	if err := g.Close(); err != nil {
		t.Fatal(err)
	}
	size = file.Len()
	decoded, err := gif.DecodeAll(&file)
	if err != nil || len(decoded.Image) != len(pictures) || decoded.LoopCount != 0 {
		t.Fatalf("decoded %+v: %v", decoded, err)
	}
	screen := image.NewRGBA(image.Rect(0, 0, decoded.Config.Width, decoded.Config.Height))
	for i, img := range decoded.Image {
		if decoded.Delay[i] != 4 || decoded.Disposal[i] != gif.DisposalNone {
			t.Errorf("picture %d has delay %d and disposal %d", i, decoded.Delay[i], decoded.Disposal[i])
		}
		draw.Draw(screen, img.Rect, img, img.Rect.Min, draw.Over)
		shown = append(shown, &image.RGBA{Pix: slices.Clone(screen.Pix), Stride: screen.Stride, Rect: screen.Rect})
	}
	return shown, size
}

func painted(width, height int, color func(x, y int) sim.Color) *image.RGBA {
	var f sim.Frame
	for i := range f.Raster(width, height) {
		f.Cells[i] = color(i%width, i/width)
	}
	return new(Renderer).Image(&f, width, height)
}

func TestGIFIsExactUpTo255Colors(t *testing.T) {
	var pictures []*image.RGBA
	for _, colors := range []int{1, 1, 2, 3, 4, 255, 255, 16, 1} {
		pictures = append(pictures, painted(60, 50, func(x, y int) sim.Color { return sim.RGB(uint32((x*y + x) % colors * 0x010307)) }))
	}
	shown, _ := replay(t, pictures...)
	for i := range pictures {
		if !bytes.Equal(shown[i].Pix, pictures[i].Pix) {
			t.Errorf("picture %d changed", i)
		}
	}
}

func TestGIFPaletteIsCloseAndLeavesNoTrails(t *testing.T) {
	ground := sim.RGB(0x656667)
	gradient := func(left int) *image.RGBA {
		return painted(256, 128, func(x, y int) sim.Color {
			if x -= left; x < 0 || x >= 128 {
				return ground
			}
			return sim.Color{R: uint8(2 * x), G: uint8(2 * y), B: 103, A: 255}
		})
	}
	pictures := []*image.RGBA{gradient(0), gradient(50), gradient(128)}
	shown, _ := replay(t, pictures...)
	for i, want := range pictures {
		squares := 0.0
		for at, value := range want.Pix {
			off := float64(shown[i].Pix[at]) - float64(value)
			squares += off * off
			if x, y := at/4%256, at/4/256; off != 0 && colorAt(want, x, y) == ground {
				t.Fatalf("picture %d has a trail at (%d, %d)", i, x, y)
			}
		}
		// A perfect palette cuts the plane into squares of side 16, with an error of 16/√6 = 6.5.
		if rms := math.Sqrt(squares / (128 * 128)); rms > 7 {
			t.Errorf("picture %d is off by %.1f", i, rms)
		}
	}
}

func TestGIFStoresOnlyChangesAndKeepsItsSize(t *testing.T) {
	busy := new(Renderer).Image(testkit.Busy(false), 200, 150)
	_, once := replay(t, busy)
	if _, twice := replay(t, busy, busy); twice-once > 800 {
		t.Errorf("a repeated picture took %d bytes", twice-once)
	}
	plain := func(size int, c sim.Color) *image.RGBA {
		return painted(size, size, func(int, int) sim.Color { return c })
	}
	shown, _ := replay(t, plain(4, white), plain(9, black), plain(9, white).SubImage(image.Rect(5, 5, 7, 7)).(*image.RGBA))
	if area, _ := ink(shown[2]); area != 4 || shown[2].Rect.Dx() != 4 {
		t.Errorf("%v pixels of %v are white, want 4 of 16", area, shown[2].Rect)
	}
}

func TestGIFStreamsAndReportsErrors(t *testing.T) {
	img := new(Renderer).Image(testkit.Busy(true), 80, 60)
	g := NewGIF(io.Discard, 0)
	if n := testing.AllocsPerRun(5, func() { img.Pix[0]++; _ = g.Add(img) }); n > 2 { // Package lzw makes a small buffer.
		t.Errorf("a picture allocates %v times", n)
	}
	if g.Close() != nil || g.Add(img) == nil {
		t.Error("a closed GIF took a picture")
	}
	if NewGIF(io.Discard, 0).Close() == nil || NewGIF(io.Discard, 0).Add(new(image.RGBA)) == nil {
		t.Error("an empty GIF gave no error")
	}
	reader, writer := io.Pipe()
	_ = reader.Close()
	g = NewGIF(writer, 0)
	if added, closed := g.Add(img), g.Close(); !errors.Is(added, io.ErrClosedPipe) || !errors.Is(closed, io.ErrClosedPipe) {
		t.Errorf("Add gave %v, and Close %v", added, closed)
	}
}
