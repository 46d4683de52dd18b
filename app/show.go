//go:build !js

package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/retick/retick/internal/files/atomicfile"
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
	tl, err := p.openAt(ctx, arg, f)
	if err != nil {
		return err
	}
	defer tl.Close()
	s := shown{Branch: tl.Branch().Name, Branches: tl.Branches(), Config: tl.Values(), Build: tl.Build()}
	s.status = p.statusAt(tl, nil)
	if f.agent.given {
		if s.Agent, err = agentFields(tl, f.agent.n, int64(f.maxMemory)); err != nil {
			return err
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

// openAt opens a recording at the step to show. If its model has changed, that step may have no state.
func (p *program) openAt(ctx context.Context, arg string, f *showFlags) (*timeline.Timeline, error) {
	tl, err := p.openRecording(ctx, timeline.Open, arg, f.options())
	if err == nil {
		if err = p.seekLogged(ctx, tl, f.step); err == nil {
			return tl, nil
		}
		if errors.As(err, new(usageError)) || ctx.Err() != nil {
			return nil, errors.Join(err, tl.Close())
		}
		if !errors.As(err, new(*timeline.MismatchError)) { // An edit may also make a step fail.
			err = cmp.Or(tl.CheckAgreement(ctx, nil), err)
		}
		_ = tl.Close() // It was only read.
	}
	if !errors.Is(err, timeline.ErrModelChanged) && !errors.As(err, new(*timeline.MismatchError)) {
		return nil, err
	}
	if tl, err = p.openKeyframes(ctx, arg, f.options(), err); err != nil {
		return nil, err
	}
	if err := p.seekLogged(ctx, tl, f.step); err != nil {
		return nil, errors.Join(err, tl.Close())
	}
	return tl, nil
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
	return atomicfile.WriteFile(f.checkpoint, data, atomicfile.Options{Replace: f.force})
}

func agentFields(tl *timeline.Timeline, id, maxBytes int64) (map[string]any, error) {
	if !tl.Reachable(tl.Current()) {
		return nil, fmt.Errorf("step %d has no stored keyframe, so its agents cannot be shown", tl.Current())
	}
	rows := sim.Rows{MaxBytes: maxBytes}
	if err := sim.Tabulate(tl.World(), "agents", &rows); err != nil && !errors.Is(err, sim.ErrNoTable) {
		return nil, err
	}
	ids, _ := rows.Column("agent_id")
	at := slices.Index(ids.Ints, id)
	if at < 0 {
		return nil, usagef("there is no agent %d at step %d", id, tl.Current())
	}
	fields := map[string]any{}
	for _, c := range rows.Columns {
		switch {
		case at < len(c.Floats):
			fields[c.Name] = jsonValue(c.Floats[at])
		case at < len(c.Texts):
			fields[c.Name] = c.Texts[at]
		case at >= len(c.Ints):
		case c.Unsigned:
			fields[c.Name] = uint64(c.Ints[at])
		case c.Label != nil:
			fields[c.Name] = labelled{c.Ints[at], c.Label(c.Ints[at])}
		default:
			fields[c.Name] = c.Ints[at]
		}
	}
	return fields, nil
}

// labelled is an enum's value: its number in JSON, and its name too in text.
type labelled struct {
	number int64
	name   string
}

func (l labelled) String() string               { return fmt.Sprintf("%d (%s)", l.number, l.name) }
func (l labelled) MarshalJSON() ([]byte, error) { return strconv.AppendInt(nil, l.number, 10), nil }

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
