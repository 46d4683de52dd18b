package swarm_test

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/retick/retick/dmath"
	"github.com/retick/retick/internal/core/state"
	"github.com/retick/retick/internal/kit/swarmview"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/swarm"
)

type vec = dmath.Vec3

// keys is a config. The value of a key that names a file is a columns, a csv or a sim.File.
type keys map[string]any

type columns map[string][]float64

func (k keys) with(more keys) keys {
	all := maps.Clone(k)
	maps.Copy(all, more)
	return all
}

// config has no faults unless the keys ask for them.
func (k keys) config() sim.Config {
	config := sim.Config{Values: map[string]string{"fault_prob": "0"}, Files: map[string]sim.File{}, Workers: 1}
	for key, value := range k {
		switch value := value.(type) {
		case columns:
			config.Files[key] = value.file()
		case csv:
			config.Files[key] = value.file(key + ".csv")
		case sim.File:
			config.Files[key] = value
		default:
			config.Values[key] = fmt.Sprint(value)
		}
	}
	return config
}

func (table columns) file() sim.File {
	file := sim.File{Name: "agents.csv"}
	for name, cells := range table {
		file.Columns = append(file.Columns, sim.Column{Name: name, Type: sim.FloatColumn, Floats: cells})
	}
	for row := range table["position_x"] {
		file.Lines = append(file.Lines, row+2)
	}
	return file
}

// csv is a table whose rows are set apart by spaces.
type csv string

func (text csv) file(name string) sim.File {
	file, lines := sim.File{Name: name}, strings.Fields(string(text))
	for name := range strings.SplitSeq(lines[0], ",") {
		file.Columns = append(file.Columns, sim.Column{Name: name})
	}
	for row, line := range lines[1:] {
		file.Lines = append(file.Lines, row+2)
		for k, cell := range strings.Split(line, ",") {
			if c := &file.Columns[k]; slices.Contains([]string{"kind", "controller", "color", "shape"}, c.Name) {
				c.Type, c.Texts = sim.TextColumn, append(c.Texts, cell)
			} else {
				number, _ := strconv.ParseFloat(cmp.Or(cell, "NaN"), 64)
				c.Type, c.Floats = sim.FloatColumn, append(c.Floats, number)
			}
		}
	}
	return file
}

func placed(positions, velocities []vec) columns {
	c := columns{}
	for name, vectors := range map[string][]vec{"position_": positions, "velocity_": velocities} {
		for _, v := range vectors {
			c[name+"x"], c[name+"y"], c[name+"z"] = append(c[name+"x"], v.X), append(c[name+"y"], v.Y), append(c[name+"z"], v.Z)
		}
	}
	return c
}

// flock is a thousand agents on a slow, lossy radio.
var flock = keys{
	"dt": 0.1, "num_agents": 1000, "bound": 50, "integrator": "velocity_verlet", "seed": 42, "init_speed": 2, "controller": "flocking",
	"collision_radius": 0.5, "collision_restitution": 0.8,
	"comm_range": 10, "comm_bw_kbps": 8, "comm_loss_prob": 0.1, "comm_latency_ms": 300, "comm_seed": 7,
}

type world struct {
	sim.World
	swarmview.Swarm
	t testing.TB
}

func start(t testing.TB, k keys) world {
	t.Helper()
	return open(t, swarm.Model, k.config())
}

func open(t testing.TB, model sim.Model, config sim.Config) world {
	t.Helper()
	w, err := model.New(config)
	if err != nil {
		t.Fatal(err)
	}
	direct, _ := swarmview.Of(w)
	return world{w, direct, t}
}

func (w world) run(steps int, inputs ...sim.Input) world {
	for range steps {
		if err := w.Step(inputs); err != nil {
			w.t.Fatal(err)
		}
	}
	return w
}

func (w world) metric(name string) float64 {
	var m sim.Metrics
	w.Metrics(&m)
	metric, ok := m.Get(name)
	if !ok {
		w.t.Fatalf("no metric %s", name)
	}
	return metric.Value
}

// table returns a table's columns by name.
func (w world) table(name string) map[string]sim.Column {
	var rows sim.Rows
	if err := sim.Tabulate(w.World, name, &rows); err != nil {
		w.t.Fatal(err)
	}
	table := map[string]sim.Column{}
	for _, c := range rows.Columns {
		table[c.Name] = c
	}
	return table
}

func (w world) warnings() string { return strings.Join(w.World.(sim.Warner).Warnings(), "\n") }

func (w world) positions() []vec {
	p, _, _, _ := w.Agents()
	return p
}

func (w world) velocities() []vec {
	_, v, _, _ := w.Agents()
	return v
}

func (w world) plan() *state.Plan {
	plan, err := state.PlanOf(w.State())
	if err != nil {
		w.t.Fatal(err)
	}
	return plan
}

func (w world) hash() uint64 { return w.plan().Hash(w.State()) }

func (w world) snapshot() []byte { return w.plan().Append(nil, w.State()) }

func (w world) restore(snapshot []byte) error {
	if err := w.plan().Restore(w.State(), snapshot); err != nil {
		return err
	}
	return w.Restored()
}
