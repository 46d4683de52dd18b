//go:build !js

package app

import (
	"context"
	"fmt"
	"maps"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/retick/retick/internal/files/config"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/timeline"
)

type showFlags struct {
	recordingFlags
	step, agent   stepNumber
	checkpoint    string
	force, asJSON bool
}

// shown is a status with what else a recording knows.
type shown struct {
	status
	Branch   string            `json:"branch"`
	Branches []timeline.Branch `json:"branches"`
	Config   map[string]string `json:"config"`
	Build    string            `json:"build"`
	Agent    map[string]any    `json:"agent,omitempty"`
}

func (p *program) showCommand() *cobra.Command {
	var f showFlags
	cmd := &cobra.Command{
		Use:   "show FILE[@BRANCH]",
		Short: "Print a step of a recording",
		Long:  "Print the hash, the metrics and the keys at one step of a recording, and its branches.",
		Args:  wantArgs("FILE"),
		RunE:  func(cmd *cobra.Command, args []string) error { return p.show(cmd.Context(), args[0], &f) },
	}
	cmd.Flags().Var(&f.step, "step", "show step `N` (default: the last)")
	cmd.Flags().Var(&f.agent, "agent", "add the fields of the agent with that `ID`")
	cmd.Flags().StringVar(&f.checkpoint, "checkpoint", "", "save that step alone as `FILE.retick`")
	cmd.Flags().BoolVar(&f.force, "force", false, "replace an earlier checkpoint")
	cmd.Flags().BoolVar(&f.asJSON, "json", false, "print one JSON object")
	f.register(cmd)
	return cmd
}

func (p *program) show(ctx context.Context, arg string, f *showFlags) error {
	tl, err := p.openRecording(ctx, timeline.Open, arg, f.options())
	if err != nil {
		return err
	}
	defer tl.Close()
	if err := p.seekLogged(ctx, tl, f.step); err != nil {
		return err
	}
	s := shown{Branch: tl.Branch().Name, Branches: tl.Branches(), Config: tl.Values(), Build: tl.Build()}
	if s.status, err = p.statusAt(tl, nil); err != nil {
		return err
	}
	if f.agent.given {
		if s.Agent = agentFields(tl.World(), f.agent.n); s.Agent == nil {
			return usagef("there is no agent %d at step %d", f.agent.n, s.Step)
		}
	}
	if err := f.saveCheckpoint(tl, arg); err != nil {
		return err
	}
	if f.asJSON {
		return p.printJSON(s)
	}
	return p.printShown(s)
}

func (f *showFlags) saveCheckpoint(tl *timeline.Timeline, arg string) error {
	if f.checkpoint == "" {
		return nil
	}
	path, _ := splitBranch(arg)
	run := &config.Run{Sources: []string{path}}
	run.Output.Force = f.force
	if err := checkOutputs(run, f.checkpoint); err != nil {
		return err
	}
	data, err := tl.Checkpoint()
	if err != nil {
		return err
	}
	return os.WriteFile(f.checkpoint, data, 0o666)
}

func agentFields(w sim.World, id int64) map[string]any {
	var rows sim.Rows
	if t, ok := w.(sim.Tabulator); ok {
		t.Tabulate("agents", &rows)
	}
	ids, _ := rows.Column("agent_id")
	at := slices.Index(ids.Ints, id)
	if at < 0 {
		return nil
	}
	fields := map[string]any{}
	for _, c := range rows.Columns {
		switch {
		case at < len(c.Floats):
			fields[c.Name] = jsonValue(c.Floats[at])
		case at < len(c.Ints):
			fields[c.Name] = c.Ints[at]
		case at < len(c.Texts):
			fields[c.Name] = c.Texts[at]
		}
	}
	return fields
}

// jsonValue turns the floats that JSON lacks into text.
func jsonValue(value any) any {
	if v, ok := value.(float64); ok && (math.IsNaN(v) || math.IsInf(v, 0)) {
		return fmt.Sprint(v)
	}
	return value
}

func (p *program) printShown(s shown) error {
	if err := p.printStatus(s.status, false); err != nil {
		return err
	}
	out := tabwriter.NewWriter(p.stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(out, "config")
	for _, key := range slices.Sorted(maps.Keys(s.Config)) {
		fmt.Fprintf(out, "  %s\t%s\n", key, printable(s.Config[key]))
	}
	fmt.Fprintln(out, "branches")
	for _, b := range s.Branches {
		mark, from := " ", ""
		if b.Name == s.Branch {
			mark = "*"
		}
		if b.Parent != "" {
			from = ", from " + b.Parent
		}
		fmt.Fprintf(out, "%s %s\tsteps %d to %d%s\n", mark, b.Name, b.Start, b.End, from)
	}
	fmt.Fprintln(out, "recorded by", printable(s.Build))
	if s.Agent != nil {
		fmt.Fprintln(out, "agent", s.Agent["agent_id"])
	}
	for _, name := range slices.Sorted(maps.Keys(s.Agent)) {
		fmt.Fprintf(out, "  %s\t%s\n", name, printable(s.Agent[name]))
	}
	return out.Flush()
}

// printable keeps a recording's text from steering the terminal.
func printable(value any) string {
	text := fmt.Sprint(value)
	if strings.ContainsFunc(text, unicode.IsControl) {
		return strconv.Quote(text)
	}
	return text
}
