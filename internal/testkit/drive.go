// Package testkit is what the tests of several packages share: ways to drive a world, small configs
// and models, and frames that are the same on every CPU.
package testkit

import (
	"strings"
	"testing"

	"github.com/retick/retick/sim"
)

// Config reads settings written as "key=value key=value".
func Config(settings string) sim.Config {
	values := map[string]string{}
	for setting := range strings.FieldsSeq(settings) {
		key, value, _ := strings.Cut(setting, "=")
		values[key] = value
	}
	return sim.Config{Values: values, Workers: 1}
}

// Start makes a world from such settings, and runs it for that many steps.
func Start(t testing.TB, model sim.Model, settings string, steps int) sim.World {
	t.Helper()
	w, err := model.New(Config(settings))
	if err != nil {
		t.Fatal(err)
	}
	Run(t, w, steps)
	return w
}

// Run advances a world, with the inputs in the first of those steps.
func Run(t testing.TB, w sim.World, steps int, inputs ...sim.Input) {
	t.Helper()
	for range steps {
		if err := w.Step(inputs); err != nil {
			t.Fatal(err)
		}
		inputs = nil
	}
}

// Metric returns the present value of one of a world's metrics.
func Metric(t testing.TB, w sim.World, name string) float64 {
	t.Helper()
	var metrics sim.Metrics
	w.Metrics(&metrics)
	metric, ok := metrics.Get(name)
	if !ok {
		t.Fatalf("there is no metric %q", name)
	}
	return metric.Value
}

// Column returns one column of one of a world's tables.
func Column(t testing.TB, w sim.World, table, name string) sim.Column {
	t.Helper()
	rows := sim.Rows{Want: []string{name}}
	w.(sim.Tabulator).Tabulate(table, &rows)
	column, ok := rows.Column(name)
	if !ok {
		t.Fatalf("the table %q has no column %q", table, name)
	}
	return column
}
