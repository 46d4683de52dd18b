//go:build !js

package app

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/retick/retick/internal/files/config"
	"github.com/retick/retick/sim"
)

func (p *program) modelsCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "models [MODEL]",
		Short: "List the models, or one model's keys",
		Args:  cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return p.listModels(asJSON)
			}
			return p.describeModel(args[0], asJSON)
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func (p *program) listModels(asJSON bool) error {
	all := make([]sim.Description, len(p.models))
	for i, m := range p.models {
		all[i] = m.Describe()
	}
	if asJSON {
		return p.printJSON(all)
	}
	out := tabwriter.NewWriter(p.stdout, 0, 0, 2, ' ', 0)
	// The revisions of a model stand together, with the newest first.
	for _, d := range slices.CompactFunc(all, func(a, b sim.Description) bool { return a.Name == b.Name }) {
		fmt.Fprintf(out, "%s\t%s\n", d.Name, d.Summary)
	}
	return out.Flush()
}

func (p *program) describeModel(name string, asJSON bool) error {
	model, err := p.model(name)
	if err != nil {
		return err
	}
	d := model.Describe()
	if asJSON {
		return p.printJSON(d)
	}
	var out strings.Builder
	fmt.Fprintf(&out, "%s, revision %d\n%s\n\nKeys (* may change during a run):\n", d.Name, d.Revision, d.Summary)
	printParams(&out, d.Params)
	fmt.Fprint(&out, "\nKeys of the runner:\n")
	printParams(&out, config.RunnerParams())
	if len(d.Inputs) > 0 {
		fmt.Fprint(&out, "\nInputs:\n")
	}
	for _, in := range d.Inputs {
		fmt.Fprintf(&out, "  %s(%s)\n      %s\n", in.Name, strings.Join(in.Args, ", "), in.Help)
	}
	_, err = io.WriteString(p.stdout, out.String())
	return err
}

// byGroup splits keys by their groups, in the order in which each first appears.
func byGroup(params []sim.Param) (groups [][]sim.Param) {
	for _, p := range params {
		i := slices.IndexFunc(groups, func(g []sim.Param) bool { return g[0].Group == p.Group })
		if i < 0 {
			i, groups = len(groups), append(groups, nil)
		}
		groups[i] = append(groups[i], p)
	}
	return groups
}

func printParams(out *strings.Builder, params []sim.Param) {
	groups := byGroup(params)
	for _, group := range groups {
		if len(groups) > 1 {
			fmt.Fprintf(out, "\n [%s]\n", cmp.Or(group[0].Group, "general"))
		}
		for _, p := range group {
			printParam(out, p)
		}
	}
}

func printParam(out *strings.Builder, p sim.Param) {
	live, value := "", cmp.Or(p.Unset, "unset")
	if p.Live {
		live = "*"
	}
	if p.Default != "" {
		value = strings.TrimSpace(p.Default + " " + p.Unit)
	} else if p.Unit != "" {
		value += ", in " + p.Unit
	}
	fmt.Fprintf(out, "  %-26s %s  (%s)\n", p.Key+live, value, accepted(p))
	if help := meaning(p); help != "" {
		fmt.Fprintf(out, "      %s\n", help)
	}
}

// meaning is a key's help, with the keys of its cells and what it needs in order to do anything.
func meaning(p sim.Param) string {
	words := p.Help
	if len(p.Cells) > 0 {
		var cells []string
		for _, cell := range p.Cells {
			cells = append(cells, "ROW."+cell.Key)
		}
		words += "; its cells are keys too: " + strings.Join(cells, ", ")
	}
	if len(p.Needs) > 0 {
		words += " (needs " + strings.ReplaceAll(strings.Join(p.Needs, " and "), "|", " or ") + ")"
	}
	return strings.TrimSpace(words)
}

// accepted words the values that a key takes.
func accepted(p sim.Param) string {
	if len(p.Choices) > 0 {
		return strings.Join(p.Choices, ", ")
	}
	words := []string{map[sim.ParamType]string{
		sim.BoolParam: "true or false", sim.IntParam: "whole number", sim.FloatParam: "number",
		sim.StringParam: "text", sim.TextParam: "text file", sim.TableParam: "CSV or Parquet file",
	}[p.Type]}
	if p.Picture {
		words = append(words, "PNG or PGM picture")
	}
	for i, bound := range []*float64{p.Above, p.Min, p.Max} {
		if bound != nil {
			words = append(words, [...]string{"above ", "at least ", "at most "}[i]+strconv.FormatFloat(*bound, 'g', 10, 64))
		}
	}
	return strings.Join(words, ", ")
}
