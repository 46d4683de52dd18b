package render_test

import (
	"io"
	"runtime"
	"testing"

	"github.com/retick/retick/render"
	"github.com/retick/retick/sim"
)

func TestMemoryCoversWhatDrawingTakes(t *testing.T) {
	var f sim.Frame
	for i := range f.Raster(300, 300) {
		f.Cells[i] = sim.RGB(uint32(i%4096) * 4093)
	}
	var before, afterPicture, afterGIF runtime.MemStats
	runtime.ReadMemStats(&before)
	img := new(render.Renderer).Image(&f, 900, 900)
	runtime.ReadMemStats(&afterPicture)
	if err := render.NewGIF(io.Discard, 0).Add(img); err != nil {
		t.Fatal(err)
	}
	runtime.ReadMemStats(&afterGIF)
	picture, animation := render.Memory(&f, 900, 900)
	for counted, taken := range map[int64]uint64{picture: afterPicture.TotalAlloc - before.TotalAlloc, animation: afterGIF.TotalAlloc - before.TotalAlloc} {
		if ratio := float64(counted) / float64(taken); ratio < 1 || ratio > 2 {
			t.Errorf("%d bytes were counted, and %d taken", counted, taken)
		}
	}
}
