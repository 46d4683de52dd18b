package sweep

import (
	"bytes"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/retick/retick/internal/files/config"
	"github.com/retick/retick/sim"
)

type rampParams struct {
	Slope     float64
	Limit     float64 `default:"100"`
	Trouble   string
	RadioSeed int64 `seed:"true"`
	Notes     sim.File
	// Ceiling ends a run, and Appetite is the memory that it needs once it steps.
	Ceiling  float64 `optional:"true"`
	Appetite int64   `optional:"true"`
}

var stepsTaken atomic.Int64

// ramp's height is seed + slope * step.
func ramp(revision int) sim.Model {
	return editedRamp(revision, func(slope float64) float64 { return slope })
}

func editedRamp(revision int, rise func(slope float64) float64) sim.Model {
	type state struct{ Height float64 }
	type context = sim.Context[rampParams]
	return sim.Define(sim.Definition[rampParams, state]{
		Name: "ramp", Revision: revision,
		Check: func(c *context) error {
			if c.Params.Slope > c.Params.Limit {
				return sim.BadKey("slope", "it is over the limit")
			}
			return nil
		},
		Init: func(c *context, s *state) error { s.Height = float64(c.Seed); return nil },
		Step: func(c *context, s *state) error {
			stepsTaken.Add(1)
			switch s.Height += rise(c.Params.Slope); {
			case c.Params.Appetite > 0:
				return c.CheckMemory(c.Params.Appetite, "appetite")
			case c.Params.Trouble == "panic":
				panic("oh no")
			case c.Params.Trouble != "" && c.Step == 2:
				return errors.New(c.Params.Trouble)
			}
			return nil
		},
		Done: func(c *context, s *state) bool { return c.Params.Ceiling > 0 && s.Height >= c.Params.Ceiling },
		Metrics: func(c *context, s *state, m *sim.Metrics) {
			m.Float("height", s.Height)
			m.Count("slope", int64(c.Params.Slope))
		},
	})
}

const rampFile = "steps: 4\naverage_from: 2\nreplicates: 3\nslope: [1, 2, 5]\nseed: 10\nnotes: n.txt\n"

func readText(text string, revision int, notes string) (*Study, error) {
	return readFor(ramp(revision), text, notes)
}

// readFor reads a sweep file. What follows "--" in it is the file t.csv.
func readFor(model sim.Model, text, notes string) (*Study, error) {
	text, table, _ := strings.Cut(text, "\n--\n")
	settings, err := config.Parse("s.sweep", []byte(text))
	return Read(settings, Options{
		Name: "s.sweep", Unread: err, Open: config.FromBytes(map[string][]byte{"n.txt": []byte(notes), "t.csv": []byte(table)}),
		Find: func(string) (sim.Model, error) { return model, nil }, MaxMemory: 1 << 20,
	})
}

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

// complete runs what is left of a study, and returns its results.csv, if it has one.
func complete(t *testing.T, text, dir string, cores int, how Resume) string {
	t.Helper()
	s, err := readText(text, 1, "")
	must(t, err)
	results, _ := finish(t, s, dir, cores, how)
	return results
}

// finish also returns the warnings.
func finish(t *testing.T, s *Study, dir string, cores int, how Resume) (results, warnings string) {
	t.Helper()
	f, q, err := Start(t.Context(), dir, s, how, cores)
	must(t, err)
	must(t, f.Run(t.Context(), q, cores, func(int64) {}))
	summary, err := f.Finish()
	if must(t, err); summary.Results == "" {
		return "", ""
	}
	return string(readFile(t, summary.Results)), strings.Join(summary.Warnings, "\n")
}

func readFile(t *testing.T, path ...string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	must(t, err)
	return data
}

// columnsOf returns each column of a CSV file as its cells joined by spaces.
func columnsOf(t *testing.T, text string) map[string]string {
	t.Helper()
	rows, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	must(t, err)
	columns := map[string]string{}
	for i, name := range rows[0] {
		var cells []string
		for _, row := range rows[1:] {
			cells = append(cells, row[i])
		}
		columns[name] = strings.Join(cells, " ")
	}
	return columns
}

func TestResults(t *testing.T) {
	dir := t.TempDir()
	results := complete(t, rampFile, dir, 0, Resume{})
	const header = "run,slope,replicate,seed,radio_seed,step,hash,height,final_slope,mean_height,mean_slope,warnings,error,build\n"
	if !strings.HasPrefix(results, header) {
		t.Errorf("got %s", results)
	}
	got := columnsOf(t, results)
	for name, want := range map[string]string{
		"slope":       "1.0 1.0 1.0 2.0 2.0 2.0 5.0 5.0 5.0",
		"seed":        "10 11 12 10 11 12 10 11 12",
		"radio_seed":  strings.TrimSpace(strings.Repeat("1000000 1000001 1000002 ", 3)),
		"height":      "14.0 15.0 16.0 18.0 19.0 20.0 30.0 31.0 32.0",
		"mean_height": "13.0 14.0 15.0 16.0 17.0 18.0 25.0 26.0 27.0",
	} {
		if got[name] != want {
			t.Errorf("%s is %s, want %s", name, got[name], want)
		}
	}
	rows, err := parquet.ReadFile[struct {
		Hash   string  `parquet:"hash"`
		Seed   int64   `parquet:"seed"`
		Height float64 `parquet:"mean_height"`
	}](filepath.Join(dir, parquetFile))
	if must(t, err); len(rows) != 9 || fmt.Sprint(rows[8]) != "{"+strings.Fields(got["hash"])[8]+" 12 27}" {
		t.Errorf("results.parquet holds %v", rows)
	}
}

func TestSameBytesHoweverItRuns(t *testing.T) {
	const text = rampFile + "trouble: ['', bad]"
	want := complete(t, text, t.TempDir(), 1, Resume{})
	if got := complete(t, text, t.TempDir(), 7, Resume{}); got != want {
		t.Errorf("on 7 cores:\n%s", got)
	}
	shared, apart := t.TempDir(), []string{t.TempDir(), t.TempDir(), t.TempDir()}
	for i, name := range []string{"2/3", "3/3", "1/3"} {
		shard, err := ParseShard(name)
		must(t, err)
		if got := complete(t, text, shared, 2, Resume{Shard: shard}); i < 2 && got != "" || i == 2 && got != want {
			t.Errorf("after shard %s:\n%s", name, got)
		}
		complete(t, text, apart[i], 2, Resume{Shard: shard})
	}
	before := stepsTaken.Load()
	if got := complete(t, text, t.TempDir(), 2, Resume{Merge: apart}); got != want || stepsTaken.Load() != before {
		t.Errorf("merged, with %d more steps:\n%s", stepsTaken.Load()-before, got)
	}
}

func TestAJournalCutOrDamagedAnywhereLosesOnlyWhatFollows(t *testing.T) {
	const text = "steps: 1\nreplicates: 4"
	dir := t.TempDir()
	want := complete(t, text, dir, 1, Resume{})
	paths, err := journalsIn(dir)
	must(t, err)
	journal := readFile(t, paths[0])
	for size := 0; size <= len(journal); size += 3 {
		kept, err := DecodeResults(journal[min(size, recordHead+9):size])
		must(t, err)
		broken := bytes.Clone(journal[:size])
		if size%2 == 1 && size < len(journal) {
			broken = append(append(broken, ^journal[size]), journal[size+1:]...)
		}
		must(t, os.RemoveAll(filepath.Dir(paths[0])), os.Mkdir(filepath.Dir(paths[0]), 0o777), os.WriteFile(paths[0], broken, 0o666))
		before := stepsTaken.Load()
		if got := complete(t, text, dir, 1, Resume{}); got != want || stepsTaken.Load()-before != int64(4-len(kept)) {
			t.Fatalf("at byte %d, with %d runs kept and %d made:\n%s", size, len(kept), stepsTaken.Load()-before, got)
		}
	}
}

func TestAnInterruptedRunLeavesNoRow(t *testing.T) {
	s, err := readText("steps: 1e12", 1, "")
	must(t, err)
	ctx, stop := context.WithCancel(t.Context())
	stop()
	if result, finished := s.Execute(ctx, 0, 1, 0); finished {
		t.Errorf("got %+v", result)
	}
}

func TestAFailedRunIsARowAndTextStaysText(t *testing.T) {
	const hostile = "=1+1<script>alert(1)</script>"
	const text = "steps: 3\nplot_y: height\ntrouble: ['" + hostile + "', panic, '']\nslope: [1, 2]\nplot_x: trouble"
	dir := t.TempDir()
	got := columnsOf(t, complete(t, text, dir, 0, Resume{}))
	if want := fmt.Sprintf("'%s '%[1]s %s %[2]s  ", hostile, "the model panicked: oh no"); got["error"] != want {
		t.Errorf("the errors are %q", got["error"])
	}
	if got["height"] != "    3.0 6.0" || got["step"] != "1 1 0 0 3 3" {
		t.Errorf("got %q", got)
	}
	if page := string(readFile(t, dir, reportFile)); strings.Contains(page, "<scr") || !strings.Contains(page, "&lt;script&gt;") {
		t.Error("the report does not show the text as text")
	}
	before := stepsTaken.Load()
	if complete(t, text, dir, 0, Resume{RetryFailed: true}); stepsTaken.Load()-before != 2+2+1+1 {
		t.Errorf("retrying took %d steps", stepsTaken.Load()-before)
	}
}

func TestAChangedStudyIsRefused(t *testing.T) {
	dir := t.TempDir()
	complete(t, rampFile, dir, 0, Resume{})
	start := func(text string, revision int, notes string) error {
		s, err := readText(text, revision, notes)
		must(t, err)
		_, _, err = Start(t.Context(), dir, s, Resume{}, 0)
		return err
	}
	must(t, start("# the same\nSEED = 1e1\nplot_y: height\n"+strings.ReplaceAll(rampFile, "seed: 10", ""), 1, ""))
	for want, err := range map[string]error{
		"slope was [1, 2, 5] and is now [1, 3, 5]": start(strings.ReplaceAll(rampFile, " 2,", " 3,"), 1, ""),
		"limit was unset and is now 50":            start(rampFile+"limit: 50", 1, ""),
		"revision was 1 and is now 2":              start(rampFile, 2, ""),
		"the digest of n.txt was":                  start(rampFile, 1, "edited"),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	if got := complete(t, "steps: 1", dir, 0, Resume{Force: true}); strings.Count(got, "\n") != 2 {
		t.Errorf("after force:\n%s", got)
	}
}

func TestTheWholeFileIsCheckedFirst(t *testing.T) {
	const many, latin = "[1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11]", "steps: 1\ndesign: lhs\nsamples: 4\n"
	for text, want := range map[string]string{
		"steps: 1\nslope: [1, x]\nwhat\nreplicate: 2":        "s.sweep:2: slope: \"x\" is not a number\ns.sweep:3: \"what\" is not \"key: value\"\ns.sweep:4: unknown key \"replicate\"; did you mean \"replicates\"?",
		"steps: 1\nlimit: [9, 3]\nslope: [1, 5]":             "s.sweep:3: slope: it is over the limit (with limit 3, slope 5)",
		"steps: 1\nslope: [1, 1.0]":                          "s.sweep:2: slope: the list has \"1\" twice",
		"steps: 1\nslope: uniform(0, 1)":                     "s.sweep:2: slope: a range needs design",
		"steps: 1\nsamples: 4":                               "s.sweep:2: samples: only design: lhs",
		"steps: 1\ndesign: lhs\nslope: uniform(0, 1)":        "s.sweep:2: design: the key samples is missing",
		"steps: 1\ndesign: sobl":                             `s.sweep:2: design: "sobl" is not lhs, sobol or a table of points; did you mean "sobol"?`,
		latin:                                                "s.sweep:2: design: no key has a range",
		latin + "slope: uniform(2, 1)":                       "s.sweep:4: slope: in \"uniform(2, 1)\" the first number must be the lower",
		latin + "slope: uniform(0,5, 1)":                     "s.sweep:4: slope: \"uniform(0,5, 1)\" is not a range",
		latin + "slope: normal(0, 1)":                        "s.sweep:4: slope: \"normal(0, 1)\" is not a range",
		latin + "slope: log_uniform(0, 1)":                   "s.sweep:4: slope: log_uniform must start above 0",
		latin + "slope: [uniform(0, 1), 2]":                  "s.sweep:4: slope: a range cannot stand in a list",
		latin + "slope: uniform(200, 300)":                   "s.sweep:4: slope: it is over the limit (with slope 2",
		latin + "appetite: uniform(0.5, 3)":                  "s.sweep:4: appetite: the key takes whole numbers",
		latin + "trouble: uniform(0, 1)":                     "s.sweep:4: trouble: only a number can have a range",
		"steps: 1\ndesign: t.csv\n--\nslope,limt\n1,2":       `t.csv:1: column 2: "limt" is not a key of ramp; did you mean "limit"?`,
		"steps: 1\ndesign: t.csv\n--\nslope\n1\n500":         "t.csv:3: slope: it is over the limit",
		"design: t.csv\n--\nsteps\n1\n1.5":                   "t.csv:3: steps: 1.5 is not a whole number",
		"steps: 1\ndesign: t.csv\nslope: 1\n--\nslope\n1":    "s.sweep:3: slope: the design has a column of that name too",
		"steps: 1\ntarget: t.csv\n--\nstep,height\n1,1\n2,1": "t.csv:3: column step: each cell must be a whole number from 0 to the last step, 1",
		"steps: 1\ntarget: t.csv\n--\nstep,heigth\n1,1":      `t.csv:1: column 2: "heigth" is not a metric`,
		"steps: 1\nseries: [heigth]":                         `s.sweep:2: series: "heigth" is not a metric of ramp; did you mean "height"?`,
		"steps: 1e6\nseries: height":                         "s.sweep:2: series: a run may keep at most",
		"steps: 1\nslope: []":                                "s.sweep:2: slope: the list is empty",
		"slope: [1]":                                         "s.sweep: steps: the key is missing",
		"steps: [9, 1]\naverage_from: 2":                     "s.sweep:2: average_from: 2 is after the last step, 1",
		"steps: 1\nseed: [1, 2]\nreplicates: 2":              "s.sweep:2: seed: replicates vary the seeds",
		"steps: 1\nreplicates: [1, 2]":                       "s.sweep:2: replicates: this key cannot be swept",
		"steps: 1\noutput_path: x.csv":                       "s.sweep:2: output_path: a sweep writes no trajectories",
		"steps: 1\nplot_y: hieght":                           `s.sweep:2: plot_y: the results have no such column as "hieght"; did you mean "height"?`,
		"steps: 1\nreplicates: 1e6\nslope: " + many:          "s.sweep:3: slope: a study may have at most 10000000 runs",
		"steps: 1\nnotes: [n.txt, missing.txt]\nseed: 1":     `s.sweep:2: notes: cannot read "missing.txt"`,
	} {
		if _, err := readText(text, 1, ""); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(rampFile + "plot_y: height + final_slope\nplot_x: mean_height\nplot_by: slope")
	f.Add("steps: 2\ndesign: sobol\nsamples: 2\nslope: uniform(0, 1)\nseries: height\ntarget: t.csv\n--\nstep,height\n1,2")
	f.Add("design: t.csv\n--\nsteps,trouble\n1,a")
	f.Fuzz(func(t *testing.T, text string) {
		s, err := readText(text, 1, "")
		if err != nil {
			return
		}
		if _, err := s.model.New(s.Config(s.Runs() - 1)); err != nil {
			t.Fatalf("the check passed a config that the model refuses: %v", err)
		}
	})
}

func FuzzJournal(f *testing.F) {
	f.Add([]byte("\x02a\x02b\x06int"), []byte("\x02\x04"), "text")
	f.Fuzz(func(t *testing.T, layout, result []byte, text string) {
		r := decodeResult(append([]byte{resultRecord}, result...), decodeLayout(append([]byte{layoutRecord}, layout...)), nil)
		r.Cells = []Cell{{Name: text, Type: sim.TextColumn, Text: text}, {Type: sim.IntColumn, Int: r.Step, Float: float64(r.Step)}}
		if again, err := DecodeResults(new(Encoder).Append(nil, r)); err != nil || !reflect.DeepEqual(again, []Result{r}) {
			t.Fatalf("%+v came back as %+v, %v", r, again, err)
		}
	})
}
