package timeline

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/retick/retick/sim"
)

// String returns the lines that the command diff prints. The warnings are not among them.
func (c Comparison) String() string {
	var out strings.Builder
	line := func(format string, args ...any) { fmt.Fprintf(&out, format+"\n", args...) }
	if c.Equal {
		line("equal at every step from %d to %d", c.From, c.To)
	} else {
		line("first difference at step %d", c.Step)
	}
	if len(c.Fields) > 0 && c.FieldsStep != c.Step {
		line("at step %d", c.FieldsStep)
	}
	for _, f := range c.Fields {
		line("  %s", f.Describe("A", "B"))
	}
	if c.Effect != nil {
		line("first effect at step %d\n  %s", c.EffectStep, c.Effect.Describe("A", "B"))
	}
	if len(c.Config) > 0 {
		line("config")
	}
	for _, k := range c.Config {
		line("  %s: %s | %s", printable(k.Key), printable(cmp.Or(k.A, "unset")), printable(cmp.Or(k.B, "unset")))
	}
	if len(c.Inputs) > 0 {
		line("inputs")
	}
	for _, in := range c.Inputs {
		line("  at step %d: %s | %s", in.Step, describeInputs(in.A, in.B), describeInputs(in.B, in.A))
	}
	return out.String()
}

// Describe words the difference in one line, given what the two runs are called.
func (f FieldDifference) Describe(nameA, nameB string) string {
	place, a, b := "", f.A, f.B
	switch {
	case f.Only == "A":
		return fmt.Sprintf("agent %d exists only in %s", f.Agent, nameA)
	case f.Only == "B":
		return fmt.Sprintf("agent %d exists only in %s", f.Agent, nameB)
	case f.Agent >= 0:
		place = fmt.Sprint(" of agent ", f.Agent)
	case len(f.Cell) == 2:
		place = fmt.Sprintf(" of the cell x=%d, y=%d", f.Cell[0], f.Cell[1])
	case len(f.Index) > 0:
		place = fmt.Sprint(" at ", f.Index)
	}
	if len(f.Labels) == 2 && f.Labels[0] != f.Labels[1] {
		a, b = f.Labels[0], f.Labels[1]
	}
	return fmt.Sprintf("%s%s: %s | %s", f.Field, place, printable(a), printable(b))
}

// describeInputs lists one side's inputs of a step. Of a long one it shows the first number that the other side does not share.
func describeInputs(inputs, others []sim.Input) string {
	const mostArgs = 6
	var words []string
	for i, in := range inputs {
		name := strings.TrimSpace(in.Kind + " " + in.Key)
		if len(in.Agents) > 0 && len(in.Agents) <= mostArgs {
			name += fmt.Sprint(" for agents ", in.Agents)
		}
		switch {
		case in.Kind == sim.SetKind:
			words = append(words, in.Key+"="+in.Value)
		case len(in.Args) <= mostArgs:
			words = append(words, fmt.Sprint(name, " ", in.Args))
		case i < len(others) && others[i].Kind == in.Kind:
			words = append(words, fmt.Sprintf("%s (%d numbers%s)", name, len(in.Args), firstOther(in.Args, others[i].Args)))
		default:
			words = append(words, fmt.Sprintf("%s (%d numbers)", name, len(in.Args)))
		}
	}
	return printable(cmp.Or(strings.Join(words, ", "), "none"))
}

func firstOther(own, others []float64) string {
	for i := range min(len(own), len(others)) {
		if own[i] != others[i] {
			return fmt.Sprintf("; at index %d, %v", i, own[i])
		}
	}
	return ""
}

// printable keeps a recording's text from steering a terminal.
func printable(value any) string {
	text := fmt.Sprint(value)
	if strings.ContainsFunc(text, unicode.IsControl) {
		return strconv.Quote(text)
	}
	return text
}
