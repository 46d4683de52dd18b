package export

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/retick/retick/internal/core/memory"
	"github.com/retick/retick/sim"
)

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func mustRead(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	return string(data)
}

func texts(name string, cells ...string) sim.Column {
	return sim.Column{Name: name, Type: sim.TextColumn, Texts: cells}
}

type pair struct{ sim.World }

func (pair) StepSeconds() float64 { return 0.5 }

func (pair) Tables() []string { return []string{"links"} }

func (pair) Tabulate(table string, rows *sim.Rows) {
	if table == "links" {
		copy(rows.Ints("step", 1), []int64{7})
		copy(rows.Ints("source", 1), []int64{3})
		copy(rows.Ints("target", 1), []int64{4})
	}
	if table != "agents" {
		return
	}
	copy(rows.Ints("agent_id", 2), []int64{0, 1})
	for _, name := range []string{"position_x", "velocity_x", "velocity_y", "soc"} {
		copy(rows.Floats(name, 2), []float64{1, 2})
	}
}

func TestLogger(t *testing.T) {
	role := texts("role", "a", "b")
	for want, c := range map[string]struct {
		Output
		own []sim.Column
	}{
		"timestamp,agent_id,position_x,velocity_x,velocity_y,step 0.0,0,1.0,1.0,1.0,0 0.0,1,2.0,2.0,2.0,0 1.0,0,1.0,1.0,1.0,2 1.0,1,2.0,2.0,2.0,2 ": {
			Output{Every: 2, Columns: []string{"Velocities", "step", "position_x"}}, nil},
		"timestamp,step,source,target 0.0,7,3,4 ":                                           {Output{Every: 9, Table: "Links"}, nil},
		"timestamp,agent_id,soc 0.0,0,1.0 0.0,1,2.0 ":                                       {Output{Every: 9, Columns: []string{"soc"}, Only: true}, nil},
		"timestamp,agent_id,position_x,role 0.0,0,1.0, 0.0,1,2.0, 1.0,0,1.0,a 1.0,1,2.0,b ": {Output{Every: 2, CallerColumns: true}, []sim.Column{role}},
	} {
		c.Path = filepath.Join(t.TempDir(), "out.csv")
		l, err := NewLogger(c.Output, pair{})
		must(t, err)
		must(t, l.Log(0, pair{}), l.Log(1, pair{}, c.own...), l.Log(2, pair{}, c.own...), l.Flush())
		if got := strings.ReplaceAll(mustRead(t, c.Path), "\n", " "); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
		if l.Admit([]sim.Column{texts("late")}) == nil || l.Admit([]sim.Column{texts("timestamp")}) == nil {
			t.Error("a late or clashing column was admitted")
		}
		must(t, l.Close())
	}
}

func TestATableIsCountedAndMustExist(t *testing.T) {
	path := filepath.Join(t.TempDir(), "out.csv")
	if _, err := NewLogger(Output{Path: path, Table: "lnks"}, pair{}); err == nil || !strings.Contains(err.Error(), "only agents, links") {
		t.Errorf("got %v", err)
	}
	err := Options{Path: path, MaxBytes: 20}.write(1, func() (int64, sim.World, error) { return 0, pair{}, nil })
	if _, missing := os.Stat(path); !errors.As(err, new(*memory.LimitError)) || missing == nil {
		t.Errorf("got %v, and of the file %v", err, missing)
	}
}

func TestARunThatNeverStartsReplacesNothing(t *testing.T) {
	path := filepath.Join(t.TempDir(), "out.csv")
	must(t, os.WriteFile(path, []byte("earlier"), 0o666))
	rows, err := NewLogger(Output{Path: path, Force: true}, pair{})
	must(t, err, rows.Close())
	metrics, err := NewMetricsLogger(path, true)
	if must(t, err, metrics.Close()); mustRead(t, path) != "earlier" {
		t.Error("the earlier file is gone")
	}
}
