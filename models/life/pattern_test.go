package life

import (
	"errors"
	"strings"
	"testing"

	"github.com/retick/retick/internal/testkit"
	"github.com/retick/retick/sim"
)

var gliders = []string{
	"#N Glider\n#C x = 9, o$o!\nx = 3, y = 3, rule = B3/S23\nbob$2bo$3o!\n",
	"\ufeff#CXRLE Pos=-1,-1\r\n\r\nx=3,y=3,rule=b3/s23\r\nbo$2bo$3o!\r\n",
	"X = 3, Y = 3, RULE = 23/3\rBO$2BO$3O!",
	"x = 3, y = 3, rule = S23/B3\n bo $ 2bo\n#C within\n$3o! Found in 1969.",
	"x = 3, y = 3, rule = B3S23\n.A$2.A$3A!",
	"x = 3, y = 3, rule = Life\nbo$2bo$3o$!",
	"x = 5, y = 5, rule = B3/S23:T5,5\nbo$2bo$3o!",
	"x = 0, y = 0\n2$1\n3bo$1\r\n4bo$12b3o!", // Counts split across lines, and a margin.
	"#r 23/3\nbo$2bo$3o!",
	"!Name: Glider\n!\n.O.\n..O\nOOO\n",
	"\ufeff!Name: Glider\r\n\r\n.o \r\n..o\r\nooo\r\n\r\n",
	"  .*\n  ..*\n!remark\n  ***",
}

func TestEverySpellingOfAGliderIsCentred(t *testing.T) {
	for _, text := range gliders {
		if got := picture(t, mustLoad(t, text, "width=5 height=5")); got != "B3/S23 ..... ..O.. ...O. .OOO. ....." {
			t.Errorf("%q gives %s", text, got)
		}
	}
}

func TestTheFormatsAgree(t *testing.T) {
	for rle, cells := range map[string]string{sample(t, "gun.rle"): sample(t, "gun.cells"), "o3$bo!": "O\n\n\n.O"} {
		if a, b := picture(t, mustLoad(t, rle, "width=36 height=9")), picture(t, mustLoad(t, cells, "width=36 height=9")); a != b {
			t.Errorf("got %s\nand %s", a, b)
		}
	}
}

func TestTheKeyOverridesThePatternsRule(t *testing.T) {
	for settings, want := range map[string]string{"": "B36/S23 O", "rule=/2": "B2/S O"} {
		if got := picture(t, mustLoad(t, "x = 1, y = 1, rule = 23/36\no!", "width=1 height=1 "+settings)); got != want {
			t.Errorf("with %q, got %s", settings, got)
		}
	}
}

// The places are those that Golly gives.
func TestABoundedPlaneKeepsThePatternsPlace(t *testing.T) {
	for text, want := range map[string]string{
		"x = 4, y = 3, rule = B3/S23:P4,3\n3o!":                        "OOO. .... ....",
		"x = 1, y = 1, rule = B3/S23:P4,3\no!":                         ".... ..O. ....",
		"x = 2, y = 2, rule = B3/S23:P4,3\n$bo!":                       ".... ..O. ....",
		"x = 0, y = 0, rule = B3/S23:P4,3\no!":                         "O... .... ....",
		"#CXRLE Pos=-1,1 Gen=7\nx = 3, y = 1, rule = B3/S23:P4,3\n3o!": ".... .... .OOO",
	} {
		for _, rule := range []string{"", " rule=B3/S23"} {
			if got := picture(t, mustLoad(t, text, "width=4 height=3 wrap=off"+rule)); got != "B3/S23 "+want {
				t.Errorf("%q with %q gives %s, want %s", text, rule, got, want)
			}
		}
	}
	w := mustLoad(t, "x = 10, y = 10, rule = B3/S23:P10,10\n3o!", "width=10 height=10 wrap=off")
	if testkit.Run(t, w, 2); testkit.Metric(t, w, "population") != 0 {
		t.Error("a blinker against the wall outlives generation 2")
	}
	_, err := load("#CXRLE Pos=0,0\nx = 3, y = 1, rule = B3/S23:P4,3\n3o!", "width=4 height=3 wrap=off")
	if err == nil || !strings.Contains(err.Error(), "outside its own grid of 4 by 3") {
		t.Errorf("a pattern through the wall gives %v", err)
	}
}

var faults = map[string]string{
	"":                                      "p.rle: pattern: the file holds no pattern",
	"x = 9, y = 1\n9o!":                     "it is 9 by 1 cells, and does not fit in the grid of 5 by 5; raise width or height",
	"o200000000$o!":                         "it is 1 by 200000001 cells",
	"99999999999999999999o!":                "p.rle:1: pattern: a count must be",
	"x = 3, y = 3\nbo$2bo":                  "may be cut short",
	"x = 3, y = 3\n\nbo$2C!":                "p.rle:3: pattern: 'C' is not b, o, $ or !",
	"x = three, y = 3\no!":                  "p.rle:1: pattern: the header",
	"#C\nx = 1, y = 1, rule = B2-a/S12\no!": `p.rle:2: pattern: its rule "B2-a/S12" is not supported`,
	"x = 1, y = 1, rule = 345/2/4\no!":      "is not supported",
	"x = 1, y = 1, rule = B2/S34H\no!":      "is not supported",
	"x = 1, y = 1, rule = LifeHistory\nA!":  "is not supported",
	"x = 1, y = 1, rule = WireWorld\nC!":    `its rule "WireWorld" is not supported`,
	"x = 1, y = 1, rule = B3/S23:P9,7\no!":  "set width=9, height=7 and wrap=false, or set rule=B3/S23",
	"x = 1, y = 1, rule = B3/S23:K5*,5\no!": `its grid "K5*,5" is not supported`,
	"#Life 1.06\n0 0":                       "save the pattern as RLE",
	"[M2] (golly 4.3)\n":                    "save the pattern as RLE",
	"#MCell 4.20\n#GAME Life\n#L 3A":        "p.rle:1: pattern: the format MCell is not supported",
	"\x1f\x8b\x08":                          "compressed with gzip",
	".O\n. O":                               "p.rle:2: pattern: ' ' is neither",
	" O\n  O\nOOO":                          "p.rle:2: pattern: the rows are not indented alike",
}

func TestAFaultyPatternGetsAClearError(t *testing.T) {
	for text, want := range faults {
		if _, err := load(text, "width=5 height=5"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %q", text, err, want)
		}
	}
	for _, rule := range []string{"B3", "3", "B3/23", "B3/B3", "B39/S23", "B3/S23/C4", "conway"} {
		if _, err := load("o!", "rule="+rule); err == nil || !strings.Contains(err.Error(), "is not supported; write the counts") {
			t.Errorf("the rule %s gives %v", rule, err)
		}
	}
}

// Any text is refused with a config error, or gives cells that read back the same as plaintext.
func FuzzPattern(f *testing.F) {
	for _, text := range append(gliders, sample(f, "gun.rle"), sample(f, "gun.cells")) {
		f.Add(text)
	}
	for text := range faults {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		w, err := load(text, "width=40 height=12")
		if err != nil {
			if _, ok := errors.AsType[*sim.ConfigError](err); !ok {
				t.Fatalf("%v is no config error", err)
			}
			return
		}
		rule, rows, _ := strings.Cut(picture(t, w), " ")
		again := mustLoad(t, strings.ReplaceAll(rows, " ", "\n"), "width=40 height=12 rule="+rule)
		if picture(t, again) != picture(t, w) {
			t.Fatalf("%s\nread back as %s", picture(t, w), picture(t, again))
		}
	})
}
