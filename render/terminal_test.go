package render

import (
	"regexp"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/retick/retick/internal/testkit"
	"github.com/retick/retick/sim"
)

func TestANSIStacksTwoPixelsAndRepeatsNoColor(t *testing.T) {
	red, blue := sim.RGB(0xff0000), sim.RGB(0x0000ff)
	var f sim.Frame
	copy(f.Raster(3, 2), []sim.Color{red, red, blue, blue, blue, blue})
	want := "\x1b[48;2;0;0;255m\x1b[38;2;255;0;0m▀▀ \x1b[0m\n"
	if got := string(new(Renderer).ANSI(&f, 3, 5)); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestTextTellsKindsApart(t *testing.T) {
	sheep, wolf := sim.RGB(0xeeeeee), sim.RGB(0xff0000)
	f := sim.Frame{Background: black, Legend: []sim.Swatch{{Label: "sheep", Color: sheep}, {Label: "wolf", Color: wolf}, {Label: "snow", Color: white}}}
	cells := f.Raster(24, 2)
	cells[3], cells[24+3] = white, white
	f.Points = []sim.Point{{Pos: at(0.5, 1), Color: wolf}, {Pos: at(1.5, 1), Color: sheep}, {Pos: at(24, 2), Color: sim.RGB(1)}}
	want := "X@ #                   o\n@ sheep  X wolf  # snow\n"
	if got := string((&Renderer{Legend: true}).Text(&f, 24, 9)); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestTerminalOutputFitsAndHoldsOnlyColorCodes(t *testing.T) {
	colorCode := regexp.MustCompile("\x1b\\[[0-9;]*m")
	r := Renderer{Legend: true}
	for seed := range int64(300) {
		f, columns, rows := testkit.Wild(seed)
		for _, text := range []string{colorCode.ReplaceAllString(string(r.ANSI(f, columns, rows)), ""), string(r.Text(f, columns, rows))} {
			lines := strings.Split(strings.TrimSuffix(text, "\n"), "\n")
			for _, line := range lines {
				if len(lines) > max(rows, 1)+1 || utf8.RuneCountInString(line) > max(columns, 1) || strings.ContainsFunc(line, unicode.IsControl) {
					t.Fatalf("seed %d, %d by %d: %q", seed, columns, rows, text)
				}
			}
		}
	}
}
