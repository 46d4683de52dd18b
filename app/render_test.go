//go:build !js

package app

import (
	"bytes"
	"context"
	"fmt"
	"image/gif"
	"io"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/retick/retick/internal/builtin"
	"github.com/retick/retick/sim"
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

// checkMoves fails unless the command draws two pictures, neither blank nor the same.
func checkMoves(t *testing.T, args []string) {
	out := filepath.Join(t.TempDir(), "out.gif")
	p := program{models: builtin.Models(), stdout: io.Discard, stderr: t.Output()}
	if code := p.execute(t.Context(), append(args, "--out", out)); code != 0 {
		t.Fatalf("%s: exit code %d", args, code)
	}
	g, err := readGIF(out)
	if err != nil {
		t.Fatal(err)
	}
	if first := g.Image[0].Pix; len(g.Image) != 2 || bytes.Count(first, first[:1]) == len(first) || len(g.Image[1].Pix) == 1 {
		t.Errorf("%s is blank, or stands still", args)
	}
}

func TestEveryModelRendersAsTheGallerySays(t *testing.T) {
	page, err := os.ReadFile("../docs/gallery.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, model := range builtin.Models() {
		name := model.Describe().Name
		entry := regexp.MustCompile(`\((images/\S+)\)\n\n    retick (render ` + name + ` .*) --out \S+`).FindSubmatch(page)
		if entry == nil {
			t.Errorf("the gallery lacks %s", name)
			continue
		}
		if _, err := os.Stat(filepath.Join("../docs", string(entry[1]))); err != nil {
			t.Error(err)
		}
		// The command must still be a valid one. Later flags win, and cut it short.
		args := strings.Fields(strings.ReplaceAll(string(entry[2]), "examples/", "../examples/"))
		args = append(args, "--from", "0", "--steps", "8", "--every", "8", "--size", "128", "--no-legend")
		checkMoves(t, args)
	}
}

func TestCtrlCLeavesAValidGIF(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	type stepContext = sim.Context[struct{}]
	model := sim.Define(sim.Definition[struct{}, struct{}]{Name: "m", Step: func(c *stepContext, _ *struct{}) error {
		if c.Step == 5 {
			interrupt()
		}
		return nil
	}})
	defer interrupt()
	out := filepath.Join(t.TempDir(), "out.gif")
	p := program{models: []sim.Model{model}, stdout: io.Discard, stderr: io.Discard}
	code := p.execute(ctx, []string{"render", "m", "--size", "8", "--out", out})
	if g, err := readGIF(out); code != 1 || err != nil || len(g.Image) < 5 || len(g.Image) > 6 {
		t.Errorf("exit code %d, GIF %+v: %v", code, g, err)
	}
}
