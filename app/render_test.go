//go:build !js

package app

import (
	"bytes"
	"fmt"
	"image/gif"
	"io"
	"log"
	"os"
	"path/filepath"
	"testing"

	"github.com/retick/retick/internal/builtin"
)

func readGIF(path string) (*gif.GIF, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return gif.DecodeAll(bytes.NewReader(data))
}

func init() {
	// picture prints a GIF's size, its number of pictures and their delay.
	testPrograms["picture"] = func() {
		g, err := readGIF(os.Args[1])
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("gif %dx%d, %d of %d\n", g.Config.Width, g.Config.Height, len(g.Image), g.Delay[0])
	}
}

func TestEveryModelRendersAndMoves(t *testing.T) {
	for _, model := range builtin.Models() {
		name, out := model.Describe().Name, filepath.Join(t.TempDir(), "out.gif")
		p := program{models: builtin.Models(), stdout: io.Discard, stderr: t.Output()}
		if code := p.execute(t.Context(), []string{"render", name, "--steps", "8", "--every", "8", "--size", "128", "--no-legend", "--out", out}); code != 0 {
			t.Fatalf("%s: exit code %d", name, code)
		}
		g, err := readGIF(out)
		if err != nil {
			t.Fatal(err)
		}
		if first := g.Image[0].Pix; len(g.Image) != 2 || bytes.Count(first, first[:1]) == len(first) || len(g.Image[1].Pix) == 1 {
			t.Errorf("%s is blank, or stands still", name)
		}
	}
}
