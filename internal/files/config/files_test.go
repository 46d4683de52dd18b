package config

import (
	"bufio"
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"strings"
	"testing"

	"github.com/retick/retick/sim"
)

var scene = sim.Description{Name: "scene", Params: []sim.Param{
	{Key: "kinds", Type: sim.TableParam, Columns: [][]string{{"kind"}, {"mass"}}, TextColumns: []string{"kind"}, Blanks: true,
		Cells: []sim.Param{{Key: "mass", Type: sim.FloatParam}}},
	{Key: "init_file", Type: sim.TableParam, Columns: [][]string{{"x"}, {"kind"}}, TextColumns: []string{"kind"}},
	{Key: "plan", Type: sim.TextParam, Picture: true},
	{Key: "pattern", Type: sim.TextParam},
	{Key: "steps", Type: sim.IntParam},
}}

func loadScene(text string, files map[string][]byte, more ...Setting) (*Run, error) {
	settings, err := Parse("a.cfg", []byte(text))
	if err != nil {
		return nil, err
	}
	return LoadWithin(scene, append(settings, more...), FromBytes(files), 1<<20)
}

func TestKindsAreReadOnlyWithTheirTable(t *testing.T) {
	files := map[string][]byte{"k": []byte("kind,mass\nscout,\nbase,2\n"), "i": []byte("x,kind\n1,base\n"), "notes": []byte("x,kind,kinds\n1,,\n")}
	run, err := loadScene("init_file: i\nkinds: k\nScout.Mass: 3.0", files)
	if err != nil {
		t.Fatal(err)
	}
	kinds, start := run.Config.Files["kinds"].Columns, run.Config.Files["init_file"].Columns
	if got := fmt.Sprint(kinds[0].Texts, kinds[1].Floats, start[1].Texts, run.Config.Values["scout.mass"]); got != "[scout base] [NaN 2] [base]3" {
		t.Error(got)
	}
	if run, err = loadScene("init_file: notes", files); err != nil || len(run.Config.Files["init_file"].Columns) != 1 {
		t.Errorf("without kinds: %+v, %v", run, err)
	}
}

func TestTheFlagGivesTheLengthOfAModelThatHasAKeySteps(t *testing.T) {
	run, err := loadScene("steps: 3", nil, Setting{Key: "steps", Value: "9", Source: StepsFlag})
	if err != nil || run.Config.Values["steps"] != "3" || run.Config.Steps != 9 || run.Warnings != nil {
		t.Errorf("got %+v, %v", run, err)
	}
	if run, err = loadScene("steps: 3", nil); err != nil || run.HasSteps || len(run.Warnings) != 1 {
		t.Errorf("without the flag: %+v, %v", run, err)
	}
}

func encodePNG(t *testing.T, picture image.Image) string {
	var out bytes.Buffer
	if err := png.Encode(&out, picture); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestPictures(t *testing.T) {
	grey := image.NewGray(image.Rect(0, 0, 2, 2))
	grey.Pix = []byte{0, 255, 51, 102}
	deep := image.NewNRGBA64(grey.Rect)
	for i, v := range grey.Pix {
		deep.Set(i%2, i/2, color.Gray{Y: v})
	}
	for name, contents := range map[string]string{
		"grey PNG": encodePNG(t, grey), "16-bit PNG": encodePNG(t, deep),
		"P2":        "P2\r\n# map\r\n2 2\r\n5\r\n0 5\r\n1 2",
		"P5":        "P5\n# CREATOR: map_saver 0.05 m/pix\n2 2\n255\n\x00\xff\x33\x66",
		"16-bit P5": "P5 2 2 1000\n\x00\x00\x03\xe8\x00\xc8\x01\x90",
	} {
		run, err := loadScene("plan: p", map[string][]byte{"p": []byte(contents)})
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		if f := run.Config.Files["plan"]; fmt.Sprint(f.Width, f.Height, f.Pixels) != "2 2 [{0 0 0 255} {255 255 255 255} {51 51 51 255} {102 102 102 255}]" {
			t.Errorf("%s: got %+v", name, f)
		}
	}
}

func TestFilesThatAreRefused(t *testing.T) {
	large := encodePNG(t, image.NewGray(image.Rect(0, 0, 400, 400)))
	for _, c := range [][3]string{
		{"plan", "P5 100000 100000 255\n", "4096 by 4096"},
		{"plan", large, "the picture needs about"},
		{"plan", large[:20], "the PNG is damaged"},
		{"plan", "P5 2 2 255\n\x00", "cut short at column 2 of row 1"},
		{"plan", "P5 1 1 255\r\n\x20", "holds more than"},
		{"plan", "\xff\xd8\xff\xe0", "JPEG"},
		{"pattern", large, "the key takes none"},
		{"pattern", "\x1f\x8b\x08\x00", "gzip"},
		{"pattern", "# caf\xe9\ncaf\xe9\n", "p:2: the line has a character that is not UTF-8"},
		{"init_file", "PK\x03\x04", "save the sheet as CSV"},
		{"init_file", "x\n" + strings.Repeat("1\n", 100_000), "the table needs about"},
	} {
		if _, err := loadScene(c[0]+": p", map[string][]byte{"p": []byte(c[1])}); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%.30q: got %v, want %s", c[1], err, c[2])
		}
	}
	if _, err := loadScene("pattern: p", map[string][]byte{"p": []byte("#C caf\xe9\nx = 1, y = 1\no!\nby Ren\xe9")}); err != nil {
		t.Errorf("accents in comments: %v", err)
	}
}

func FuzzPGM(f *testing.F) {
	f.Add("2\n# a\n2 1 9\n1 2\n")
	f.Add("5 1 1 256\n\x00\x01")
	f.Fuzz(func(t *testing.T, rest string) {
		if rest == "" {
			return
		}
		if file, err := readPGM(bufio.NewReader(strings.NewReader("P"+rest)), 1<<20); err == nil && len(file.Pixels) != file.Width*file.Height {
			t.Fatalf("%d pixels for %d by %d", len(file.Pixels), file.Width, file.Height)
		}
	})
}
