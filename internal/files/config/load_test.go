package config

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/retick/retick/internal/files/export"
	"github.com/retick/retick/internal/files/table"
	"github.com/retick/retick/sim"
)

func TestRunnerKeysAreSplitOff(t *testing.T) {
	settings, err := FromMap(map[string]any{
		"DT": 0.5, "num_agents": json.Number("1e2"), "steps": 7, "label": nil,
		"output_path": "out", "output_format": "Parquet", "output_frequency": "5", "output_columns": []any{"soc", "velocity"},
	})
	run, loadErr := Load(toy, settings, nil)
	if err != nil || loadErr != nil {
		t.Fatal(err, loadErr)
	}
	if got := fmt.Sprint(run.Config.Values, run.Config.Steps, run.HasSteps); got != "map[dt:0.5 num_agents:100] 7 true" {
		t.Error(got)
	}
	if want := (export.Output{Path: "out", Format: table.Parts, Every: 5, Columns: []string{"soc", "velocity"}}); !reflect.DeepEqual(run.Output, want) {
		t.Errorf("got %+v", run.Output)
	}
}

func TestPathsAreRelativeToTheirFile(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, text := range map[string]string{
		"sub/a.cfg": "init_file: in\\a.csv\npattern: p.txt", "sub/in/a.csv": "x\n1\n", "sub/p.txt": "inner", "p.txt": "\ufeffouter\r\n",
	} {
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o777), os.WriteFile(name, []byte(text), 0o666)); err != nil {
			t.Fatal(err)
		}
	}
	file, fileErr := ReadFile("sub/a.cfg")
	flags, flagErr := ParseSets([]string{"Pattern=p.txt"})
	run, err := Load(toy, append(file, flags...), FromDisk)
	if err := errors.Join(fileErr, flagErr, err); err != nil {
		t.Fatal(err)
	}
	if files := run.Config.Files; files["init_file"].Columns[0].Floats[0] != 1 || files["pattern"].Text != "outer\n" {
		t.Errorf("got %+v", files)
	}
}

func TestOutputMayGoToTheHomeFolder(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	if run, err := load("output_path: ~/out.csv"); err != nil || run.Output.Path != filepath.Join(home, "out.csv") {
		t.Errorf("got %+v, %v", run, err)
	}
}

func TestLocateAddsWhereAKeyWasSet(t *testing.T) {
	run, err := load("\n\ndt: 1")
	if err != nil {
		t.Fatal(err)
	}
	got := run.Locate(errors.Join(sim.BadKey("dt", "too long"), &sim.ConfigError{Key: "dt", File: "b.csv", Line: 9, Cause: "bad"}))
	if got.Error() != "a.cfg:3: dt: too long\nb.csv:9: bad" {
		t.Error(got)
	}
}
