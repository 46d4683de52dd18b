//go:build !js

package app

import (
	"encoding/json"
	"fmt"
	"slices"
	"text/tabwriter"

	"github.com/retick/retick/sim"
)

// status is the one object that --json prints about a world.
type status struct {
	Model    string      `json:"model"`
	Step     int64       `json:"step"`
	Hash     string      `json:"hash"`
	Metrics  sim.Metrics `json:"metrics"`
	Warnings []string    `json:"warnings"`
	// Done says that the model has come to its end.
	Done bool `json:"done,omitempty"`
}

func (p *program) printStatus(s status, asJSON bool) error {
	if asJSON {
		return p.printJSON(s)
	}
	out := tabwriter.NewWriter(p.stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintf(out, "%s at step %d, hash %s\n", s.Model, s.Step, s.Hash)
	for _, m := range s.Metrics {
		fmt.Fprintf(out, "  %s\t%s\n", m.Name, m)
	}
	if s.Done {
		fmt.Fprintln(out, ended(s.Step))
	}
	return out.Flush()
}

func ended(step int64) string { return fmt.Sprintf("the model is done: it ended at step %d", step) }

// printJSON prints one value on one line.
func (p *program) printJSON(value any) error {
	out := json.NewEncoder(p.stdout)
	out.SetEscapeHTML(false)
	return out.Encode(value)
}

// warn prints those of a world's warnings that are not in said, and returns said with them added.
// Call it at the start and the end of a run.
func (p *program) warn(said []string, w sim.World) []string {
	warner, ok := w.(sim.Warner)
	if !ok {
		return said
	}
	return p.say(said, warner.Warnings())
}

// say prints those warnings that are not in said, and returns said with them added.
func (p *program) say(said, warnings []string) []string {
	for _, warning := range warnings {
		if !slices.Contains(said, warning) {
			fmt.Fprintln(p.stderr, "warning:", warning)
			said = append(said, warning)
		}
	}
	return said
}
