// Command bench runs Retick beside its peers, interleaved, and prints the ratios as Markdown.
//
//	go run ./bench [-rounds N] [-manual] [suite]...
//
// Run it from the root of the checkout. With no suite named it runs them all.
package main

import (
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"runtime"
	"slices"
	"strings"

	"github.com/retick/retick/internal/kit/kernel"
)

// suites is filled by each suite's file.
var suites = map[string]func(*report) error{}

// children are what a suite runs in a process of its own, through [child].
var children = map[string]func(args []string) error{}

func main() {
	if len(os.Args) > 2 && os.Args[1] == "-child" {
		exitOn(children[os.Args[2]](os.Args[3:]))
		return
	}
	rounds := flag.Int("rounds", 5, "how often each side of a comparison runs")
	only := flag.String("only", "", "run only the rows whose names contain this text")
	manual := flag.Bool("manual", false, "print the tables for docs/benchmarks.md, and the targets on standard error")
	flag.Parse()
	known := slices.Sorted(maps.Keys(suites))
	names := flag.Args()
	if len(names) == 0 {
		names = known
	}
	for _, name := range names {
		if suites[name] == nil {
			fmt.Fprintf(os.Stderr, "bench: there is no suite %q, only %s\n", name, strings.Join(known, ", "))
			os.Exit(2)
		}
	}
	fmt.Printf("Measured on %s, %d cores, %s, %s kernels, %d rounds.\n", cpuName(), runtime.NumCPU(), runtime.Version(), kernel.Name(), *rounds)
	var faults []error // A missing peer should not cost the other suites their run.
	for _, name := range names {
		if err := suites[name](&report{rounds: max(*rounds, 1), only: *only, manual: *manual}); err != nil {
			faults = append(faults, fmt.Errorf("%s: %w", name, err))
		}
	}
	exitOn(errors.Join(faults...))
}

func exitOn(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func cpuName() string {
	info, _ := os.ReadFile("/proc/cpuinfo") // Elsewhere the architecture will do.
	for line := range strings.Lines(string(info)) {
		if key, value, _ := strings.Cut(line, ":"); strings.TrimSpace(key) == "model name" {
			return strings.TrimSpace(value)
		}
	}
	return runtime.GOARCH
}
