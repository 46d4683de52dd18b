package config

import (
	"errors"
	"fmt"
	"maps"
	"strings"
	"testing"
	"unicode/utf16"

	"pgregory.net/rapid"

	"github.com/retick/retick/sim"
)

var toy = sim.Description{Name: "toy", Params: []sim.Param{
	{Key: "dt", Type: sim.FloatParam, Above: new(0.0)},
	{Key: "num_agents", Type: sim.IntParam, Min: new(1.0), Max: new(1e6)},
	{Key: "comm_range", Type: sim.FloatParam},
	{Key: "integrator", Type: sim.StringParam, Choices: []string{"euler", "rk4"}},
	{Key: "label", Type: sim.StringParam},
	{Key: "init_file", Type: sim.TableParam, Columns: [][]string{{"position_x", "x"}}},
	{Key: "pattern", Type: sim.TextParam},
}}

func load(text string) (*Run, error) {
	settings, parseErr := Parse("a.cfg", []byte(text))
	run, err := Load(toy, settings, FromBytes(nil))
	return run, Join(parseErr, err)
}

func utf16Text(text string, bigEndian bool) string {
	var out []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		if bigEndian {
			unit = unit<<8 | unit>>8
		}
		out = append(out, byte(unit), byte(unit>>8))
	}
	return string(out)
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const clean = "dt: 0.1\nnum_agents: 1000\nintegrator: rk4\nlabel: café\n"
	want := map[string]string{"dt": "0.1", "num_agents": "1000", "integrator": "rk4", "label": "café"}
	for name, text := range map[string]string{
		"clean":           clean,
		"equals and tabs": "\tdt\t=\t.1\n\n\nnum_agents=1e3\nintegrator = rk4\nlabel=café",
		"comments":        "# top: 1\ndt: 0.1 # it's seconds\nnum_agents: 1000#many\n  # indented\nintegrator: rk4\nlabel: café",
		"quotes":          "\"dt\": '0.1'\nnum_agents: \"1000.0\" # x\nintegrator: “rk4”\nlabel: ‘café’",
		"letter case":     "DT: 0.1\nNum Agents: +1000\nIntegrator: RK4\nLABEL: café",
		"yaml marks":      "---\n" + clean + "...\n",
		"crlf and bom":    "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"old mac":         strings.ReplaceAll(clean, "\n", "\r"),
		"windows-1252":    "# \xe9t\xe9\n" + strings.ReplaceAll(clean, "0.1", "0.1 # \xb5s"),
		"json, comments":  "// run 3\n/* a\nb */ {\"dt\": 0.1, # s\n\"num_agents\": 1e3, \"integrator\": \"rk4\", \"label\": \"café\"} // end",
		"utf-16le":        utf16Text("\ufeff"+clean, false),
		"utf-16be":        utf16Text("\ufeff"+clean, true),
		"pasted spaces":   "dt:\u00a00.1\u200b\nnum-agents : 1000\nintegrator: rk4\nlabel: café",
		"json":            "\ufeff {\"dt\": 0.1, \"NUM_AGENTS\": \"1000\",\n\"integrator\": \"rk4\", \"label\": \"caf\\u00e9\"}\n",
		"fenced json":     "```json\n# pasted\n{\"dt\": 0.1, \"num_agents\": 1e3, \"integrator\": \"rk4\", \"label\": \"café\"}\n```",
		"model named":     clean + "model: Toy",
	} {
		if run, err := load(text); err != nil || !maps.Equal(run.Config.Values, want) {
			t.Errorf("%s: got %+v, %v", name, run, err)
		}
	}
}

func TestFaultsNameTheirPlace(t *testing.T) {
	for text, want := range map[string]string{
		"\ncomm_rnage: 3":              `a.cfg:2: unknown key "comm_rnage"; did you mean "comm_range"?`,
		"\nlabel: caf\xe9":             "a.cfg:2: \"label: caf\ufffd\" has a character that is not UTF-8; save the file as UTF-8",
		"{\"label\": \"\xe9\"}":        "save the file as UTF-8",
		"label:\n- \xe9":               "save the file as UTF-8",
		utf16Text("dt: 1", false):      "save it as UTF-8",
		"Run 3\n{\"dt\": 1}":           "a.cfg:2: a JSON object starts here",
		"stesp: 3":                     `did you mean "steps"?`,
		"dt: 1\r\nDT: 1":               "a.cfg:2: dt: the key is given twice, first on line 1",
		"{\"dt\": 1,\n\"dt\": 2}":      "a.cfg:2: dt: the key is given twice",
		"num_agents: 0":                "a.cfg:1: num_agents: 0 is out of range",
		"dt: NaN":                      "not a finite number",
		"dt: 0,1":                      "ambiguous",
		"num_agents: 1,000":            "ambiguous",
		"dt: [0,5, 1]":                 "ambiguous",
		"dt: [1,000]":                  "ambiguous",
		"dt:":                          "the value is empty",
		"dt 0.1":                       `a.cfg:1: "dt 0.1" is not "key: value"`,
		"label: \"open":                "does not close",
		"dt: [1, 2]":                   "belongs in a sweep file",
		"dt: [1, 2\nlabel: x":          `a.cfg:1: dt: the list does not end`,
		`{"dt": null}`:                 "a.cfg:1: dt: the value must be",
		`{"dt": {"a": 1}}`:             "must be a string or a number",
		"{\"dt\": 1,\n\"label\" 2}":    "a.cfg:2: this is not valid JSON",
		`{"dt": 1`:                     "not valid JSON",
		`{"dt": 1} dt: 2`:              "more after the object",
		"model: fish":                  `this config is for "fish"`,
		"init_file: /etc/passwd":       "no file of that name was sent along",
		"\x7fELF\x02\x01\x00\x00":      "a.cfg: this is not a text file",
		strings.Repeat("#", 1<<20+1):   "at most 1 MiB",
		strings.Repeat("wrong\n", 999): "a.cfg:51: and more faults",
	} {
		if _, err := load(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %.300v, want %s", text, err, want)
		}
	}
}

func TestAllFaultsComeAtOnceInOrder(t *testing.T) {
	_, err := load("num_agents: 2.5\nnonsense\nzzz: 1\ndt: 1\ndt: 2\nintegrator: rk5")
	var lines []int
	for _, fault := range Split(err) {
		if known, ok := errors.AsType[*sim.ConfigError](fault); ok {
			lines = append(lines, known.Line)
		}
	}
	if fmt.Sprint(lines) != "[1 2 3 5 6]" {
		t.Errorf("got faults on lines %v:\n%v", lines, err)
	}
}

func TestLists(t *testing.T) {
	for text, want := range map[string]string{
		"k: [0, 0.2,0.5,]":                 `["0" "0.2" "0.5"]`,
		"k: [1,2,3]":                       `["1" "2" "3"]`,
		"k = ['a, b', \"#c\"] # d":         `["a, b" "#c"]`,
		"k: [1, # one\n\n 2]\nj: 3":        `["1" "2"]`,
		"k:\n  - 1 # one\n\n  - -2\nj: 3":  `["1" "-2"]`,
		`{"k": [1e3, "x", true], "j": 3 }`: `["1e3" "x" "true"]`,
	} {
		if settings, err := Parse("a", []byte(text)); err != nil || fmt.Sprintf("%q", settings[0].Items) != want {
			t.Errorf("%q: got %+v, %v", text, settings, err)
		}
	}
}

func TestQuotedTextStaysAsItIs(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		value := rapid.StringMatching(`[a-zé#:=,\[\]{}'\\ ]{0,12}`).Draw(t, "value")
		settings, err := Parse("a", []byte(`label: "`+value+`" # note`))
		if err != nil || len(settings) != 1 || settings[0].Value != value {
			t.Fatalf("got %+v, %v", settings, err)
		}
	})
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"dt: 0.1 # s\nlabel = 'x'", `{"dt": [1, "2"], "label": null}`, "k:\n- 1\nj: [1,\n2]", utf16Text("\ufeffdt: 1", false)} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		run, err := load(text)
		for _, fault := range Split(err) {
			if known, ok := errors.AsType[*sim.ConfigError](fault); !ok || known.File != "a.cfg" {
				t.Fatalf("%q names no file", fault)
			}
		}
		if err == nil {
			if _, err := toy.Resolve(run.Config.Values); err != nil {
				t.Fatalf("the model refuses what Load passed: %v", err)
			}
		}
	})
}
