package golden

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/zeebo/xxh3"

	"github.com/retick/retick/internal/builtin"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/swarm"
	"github.com/retick/retick/timeline"
)

// Each folder in testdata/released was written by that release's own code, with this flag, and is never rewritten.
var writeRelease = flag.String("write-release", "", "fill this new folder with what the present code stores")

func releasedModels() []sim.Model { return append(builtin.Models(), herd, meadow) }

func TestWhatAReleaseStoredOpensWhole(t *testing.T) {
	if *writeRelease != "" {
		storeRelease(t, *writeRelease)
	}
	lists, err := filepath.Glob("testdata/released/*/looks.txt")
	if err != nil || len(lists) == 0 {
		t.Fatalf("found no release: %v", err)
	}
	for _, list := range lists {
		text, err := os.ReadFile(list)
		if err != nil {
			t.Fatal(err)
		}
		for want := range strings.SplitSeq(strings.TrimSpace(string(text)), "\n\n") {
			name, _, _ := strings.Cut(want, "\n")
			t.Run(name, func(t *testing.T) {
				if got := look(t, filepath.Dir(list), name); got != want {
					t.Errorf("got\n%s\n\nwant\n%s", got, want)
				}
			})
		}
	}
}

// look verifies a recording, runs it five steps past its end, and lists all that a user sees there.
func look(t *testing.T, dir, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(dir, name))
	if err != nil {
		t.Fatal(err)
	}
	tl, err := timeline.Load(data, releasedModels(), timeline.Options{})
	if err == nil {
		err = tl.Verify(t.Context(), nil)
	}
	if err == nil {
		err = tl.Seek(t.Context(), tl.Branch().End+5, nil)
	}
	if err != nil {
		t.Fatal(err)
	}
	var metrics sim.Metrics
	tl.World().Metrics(&metrics)
	lines := []string{name, fmt.Sprintf("step %d, hash %016x", tl.Current(), tl.Hash()), fmt.Sprint("keys ", tl.Values())}
	for _, m := range metrics {
		lines = append(lines, fmt.Sprintf("metric %s %s", m.Name, m))
	}
	for _, table := range []string{"agents", "peers", "cells"} {
		var rows sim.Rows
		tl.World().(sim.Tabulator).Tabulate(table, &rows)
		for _, c := range rows.Columns {
			if c.Name == "aoi" { // The first release gave 0, not NaN, to an agent that hears nobody.
				c.Floats = slices.DeleteFunc(c.Floats, func(age float64) bool { return !(age > 0) })
			}
			lines = append(lines, fmt.Sprintf("column %s.%s %s %016x", table, c.Name, c.Type, xxh3.HashString(fmt.Sprint(c.Floats, c.Ints, c.Texts))))
		}
	}
	return strings.Join(lines, "\n")
}

func storeRelease(t *testing.T, dir string) {
	if err := os.Mkdir(dir, 0o777); err != nil {
		t.Fatal(err)
	}
	const flock = "dt=0.1 init_speed=2 controller=flocking comm_range=9 comm_loss_prob=0.1 "
	names, _ := filepath.Glob("testdata/*.retick")
	for i, name := range names {
		names[i] = "../../" + filepath.Base(name)
	}
	for _, run := range []struct {
		name       string
		model      sim.Model
		keys       string
		steps      int64
		set        sim.Input
		checkpoint bool
	}{
		{"herd", herd, "speed_limit=0.7 sensor_range=2.5 kinds=4 comm_latency_steps=2 comm_ttl_steps=3", 30, sim.Set("drag", "0.6"), false},
		{"meadow", meadow, "seed=3", 40, sim.Set("links", "5"), false},
		{"large-flock", swarm.Model, flock + "num_agents=2100 bound=40 comm_ttl_steps=1", 4, sim.Set("comm_loss_prob", "0.2"), false},
		{"checkpoint", swarm.Model, flock + "num_agents=20 bound=9 comm_latency_steps=3", 20, sim.Set("comm_range", "7"), true},
	} {
		config := sim.Config{Values: map[string]string{}}
		for pair := range strings.FieldsSeq(run.keys) {
			key, value, _ := strings.Cut(pair, "=")
			config.Values[key] = value
		}
		tl, err := timeline.New(run.model, config, timeline.Options{})
		if err == nil {
			err = tl.Schedule(map[int64][]sim.Input{run.steps / 2: {run.set}})
		}
		if err == nil {
			err = tl.Seek(t.Context(), run.steps, nil)
		}
		var out bytes.Buffer
		if err == nil {
			_, err = tl.WriteTo(&out)
		}
		data := out.Bytes()
		if err == nil && run.checkpoint {
			data, err = tl.Checkpoint()
		}
		if names = append(names, run.name+".retick"); err == nil {
			err = os.WriteFile(filepath.Join(dir, run.name+".retick"), data, 0o666)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	var looks strings.Builder
	for _, name := range names {
		looks.WriteString(look(t, dir, name) + "\n\n")
	}
	if err := os.WriteFile(filepath.Join(dir, "looks.txt"), []byte(looks.String()), 0o666); err != nil {
		t.Fatal(err)
	}
}
