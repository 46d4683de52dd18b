//go:build !js

package viewer_test

import (
	"image"
	"image/color"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/retick/retick/internal/shared/wire"
	"github.com/retick/retick/internal/shared/wire/pixels"
	"github.com/retick/retick/internal/viewer/browsertest"
	"github.com/retick/retick/internal/viewer/link"
	"github.com/retick/retick/internal/viewer/testdata/walkers"
)

// TestThePagesModules runs the tests in unit/ with node. Those of the codecs read what Go's encoders wrote.
func TestThePagesModules(t *testing.T) {
	browsertest.RequireProgram(t, "node")
	world := run(t, walkers.Model, map[string]string{"scenery": "on", "links": "2"}, 7, nil).World()
	frame, err := new(link.Painter).Paint(world, link.Place{Branch: "main", Step: 7}, 0xabc, new(int64(1)))
	if err != nil {
		t.Fatal(err)
	}
	black, _ := pixels.Black(200, 2)
	dotted, _ := pixels.Black(200, 2)
	dotted.Set(150, 1, color.RGBA{1, 2, 3, 255})
	var packet []byte
	for _, from := range []*image.RGBA{nil, black} {
		packet = wire.Append(packet, &wire.Image{Key: from == nil, Width: 200, Height: 2, Pixels: new(pixels.Encoder).Diff(from, dotted)})
	}
	dir := t.TempDir()
	for name, data := range map[string][]byte{"frame": frame, "packet": packet} {
		if err := os.WriteFile(filepath.Join(dir, name), data, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	tests, _ := filepath.Glob("unit/*.test.js")
	cmd := exec.CommandContext(t.Context(), "node", append([]string{"--test"}, tests...)...)
	cmd.Env = append(os.Environ(), "ENCODED="+dir)
	if out, err := cmd.CombinedOutput(); err != nil || len(tests) == 0 {
		t.Errorf("%v\n%s", err, out)
	}
}
