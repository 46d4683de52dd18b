//go:build !js

package app

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/timeline"
)

// difference is what diff prints as JSON: the first field's difference, then all of the comparison.
type difference struct {
	Equal bool    `json:"equal"`
	Step  *int64  `json:"step"`
	Field *string `json:"field"`
	Agent *int64  `json:"agent"`
	A     any     `json:"a"`
	B     any     `json:"b"`
	timeline.Comparison
}

func (p *program) diffCommand() *cobra.Command {
	var f recordingFlags
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "diff A[@BRANCH] B[@BRANCH]",
		Short: "Find where two runs first differ",
		Long: "Name the first step, field and agent at which two recordings or branches differ, and the keys\n" +
			"and inputs that differ. Only steps that both have are compared. It exits 1 if they differ.",
		Args: wantArgs("A", "B"),
		RunE: func(cmd *cobra.Command, args []string) error { return p.diff(cmd.Context(), args, &f, asJSON) },
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON object")
	f.register(cmd)
	return cmd
}

func (p *program) diff(ctx context.Context, args []string, f *recordingFlags, asJSON bool) error {
	var sides [2]*timeline.Timeline
	for i, arg := range args {
		tl, err := p.openRecording(ctx, timeline.Open, arg, f.options())
		if err != nil {
			return err
		}
		defer tl.Close()
		sides[i] = tl
	}
	c, err := timeline.Diff(ctx, sides[0], sides[1])
	if err != nil {
		return err
	}
	for i, tl := range sides {
		for _, warning := range tl.Warnings() {
			c.Warnings = append(c.Warnings, args[i]+": "+warning)
		}
	}
	p.say(nil, c.Warnings)
	if asJSON {
		err = p.printJSON(differenceOf(c))
	} else {
		p.printComparison(c)
	}
	if !c.Equal {
		return cmp.Or(err, errReported)
	}
	return err
}

func differenceOf(c timeline.Comparison) difference {
	d := difference{Equal: c.Equal, Comparison: c}
	if !c.Equal {
		d.Step = &c.Step
	}
	for i, f := range c.Fields {
		c.Fields[i].A, c.Fields[i].B = jsonValue(f.A), jsonValue(f.B)
	}
	if len(c.Fields) > 0 {
		first := c.Fields[0]
		if d.Field, d.A, d.B = &first.Field, first.A, first.B; first.Agent >= 0 {
			d.Agent = &first.Agent
		}
	}
	return d
}

func (p *program) printComparison(c timeline.Comparison) {
	if c.Equal {
		fmt.Fprintf(p.stdout, "equal at every step from %d to %d\n", c.From, c.To)
	} else {
		fmt.Fprintf(p.stdout, "first difference at step %d\n", c.Step)
	}
	if len(c.Fields) > 0 && c.FieldsStep != c.Step {
		fmt.Fprintf(p.stdout, "at step %d\n", c.FieldsStep)
	}
	for _, f := range c.Fields {
		p.printField(f)
	}
	if c.Effect != nil {
		fmt.Fprintf(p.stdout, "first effect at step %d\n", c.EffectStep)
		p.printField(*c.Effect)
	}
	if len(c.Config) > 0 {
		fmt.Fprintln(p.stdout, "config")
	}
	for _, k := range c.Config {
		fmt.Fprintf(p.stdout, "  %s: %s | %s\n", k.Key, printable(cmp.Or(k.A, "unset")), printable(cmp.Or(k.B, "unset")))
	}
	if len(c.Inputs) > 0 {
		fmt.Fprintln(p.stdout, "inputs")
	}
	for _, in := range c.Inputs {
		fmt.Fprintf(p.stdout, "  at step %d: %s | %s\n", in.Step, describeInputs(in.A), describeInputs(in.B))
	}
}

func (p *program) printField(f timeline.FieldDifference) {
	place := ""
	if f.Agent >= 0 {
		place = fmt.Sprint(" of agent ", f.Agent)
	} else if len(f.Index) > 0 {
		place = fmt.Sprint(" at ", f.Index)
	}
	fmt.Fprintf(p.stdout, "  %s%s: %s | %s\n", f.Field, place, printable(f.A), printable(f.B))
}

func describeInputs(inputs []sim.Input) string {
	const mostArgs = 6
	var words []string
	for _, in := range inputs {
		switch {
		case in.Kind == sim.SetKind:
			words = append(words, in.Key+"="+in.Value)
		case len(in.Args) > mostArgs:
			words = append(words, fmt.Sprintf("%s (%d numbers)", in.Kind, len(in.Args)))
		default:
			words = append(words, fmt.Sprint(in.Kind, " ", in.Args))
		}
	}
	return printable(cmp.Or(strings.Join(words, ", "), "none"))
}
