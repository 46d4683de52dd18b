package main

import (
	"fmt"
	"os"
	"strings"
)

// A report prints one suite as it goes.
type report struct {
	rounds int
	only   string
	// manual leaves our own targets out of the tables, and prints them on standard error.
	manual bool
}

// section starts a table, under its heading and its method.
func (r *report) section(heading, method string) {
	fmt.Printf("\n## %s\n\n%s\n\n", heading, strings.TrimSpace(method))
	r.line("Measure", "Retick", "Against", "Result", "Target")
	r.line("---", "---", "---", "---", "---")
}

func (r *report) line(measure, ours, theirs, result, goal string) {
	cells := []string{measure, ours, theirs, result}
	if !r.manual {
		cells = append(cells, goal)
	}
	fmt.Println("| " + strings.Join(cells, " | ") + " |")
}

// wants reports whether a row was asked for.
func (r *report) wants(measure string) bool { return strings.Contains(measure, r.only) }

// A target is a bound on the median of a result. The zero value is none.
type target struct {
	least, most float64
	bounded     bool
}

func atLeast(v float64) target { return target{least: v} }
func atMost(v float64) target  { return target{most: v, bounded: true} }

// row prints a result with its spread, and says whether it meets its target.
func (r *report) row(measure, ours, theirs string, result samples, unit string, t target) {
	goal, met := "", true
	switch {
	case t.bounded:
		goal, met = "at most "+digits(t.most)+unit, result.median() <= t.most
	case t.least > 0:
		goal, met = "at least "+digits(t.least)+unit, result.median() >= t.least
	}
	if !met {
		goal += ": **missed**"
	}
	r.line(measure, ours, theirs, result.spread(unit), goal)
	if r.manual && goal != "" {
		fmt.Fprintf(os.Stderr, "%s: %s; the target is %s\n", measure, result.in(unit), goal)
	}
}

// note prints a paragraph below the table.
func (r *report) note(format string, args ...any) { fmt.Printf("\n"+format+"\n", args...) }
