//go:build !js

package app

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/cobra"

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
		_, err = fmt.Fprint(p.stdout, c)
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
	if c.Effect != nil {
		c.Effect.A, c.Effect.B = jsonValue(c.Effect.A), jsonValue(c.Effect.B)
	}
	if len(c.Fields) > 0 {
		first := c.Fields[0]
		if d.Field, d.A, d.B = &first.Field, first.A, first.B; first.Agent >= 0 {
			d.Agent = &first.Agent
		}
	}
	return d
}
