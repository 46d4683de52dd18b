package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A side is one contestant. Each call measures it once.
type side func() (float64, error)

// samples is a side's result in each round.
type samples []float64

// interleave runs the sides in turn, round after round, so that the machine's moods hit all alike.
func (r *report) interleave(sides ...side) ([]samples, error) {
	results := make([]samples, len(sides))
	for range r.rounds {
		for i, run := range sides {
			v, err := run()
			if err != nil {
				return nil, err
			}
			results[i] = append(results[i], v)
		}
	}
	return results, nil
}

// over returns the ratio in each round.
func (s samples) over(other samples) samples {
	ratios := make(samples, len(s))
	for i := range s {
		ratios[i] = s[i] / other[i]
	}
	return ratios
}

func (s samples) median() float64 {
	sorted := slices.Sorted(slices.Values(s))
	return (sorted[len(s)/2] + sorted[(len(s)-1)/2]) / 2
}

// in formats the median with its unit, such as " ns", "×" or "%".
func (s samples) in(unit string) string { return digits(s.median()) + unit }

// spread adds the least and the greatest.
func (s samples) spread(unit string) string {
	least, most := digits(slices.Min(s)), digits(slices.Max(s))
	if least == most {
		return s.in(unit)
	}
	return fmt.Sprintf("%s (%s to %s)", s.in(unit), least, most)
}

func digits(v float64) string {
	if v >= 1000 {
		return strconv.FormatFloat(v, 'f', 0, 64)
	}
	return strconv.FormatFloat(v, 'g', 3, 64)
}

// timed returns the seconds that work takes.
func timed(work func() error) (float64, error) {
	start := time.Now()
	err := work()
	return time.Since(start).Seconds(), err
}

// output runs a command and returns what it prints. An error carries the end of what it printed.
func output(cmd *exec.Cmd) (string, error) {
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); err != nil {
		said := stdout.String() + stderr.String()
		return "", fmt.Errorf("%s: %w\n%s", cmd.Args[0], err, said[max(len(said)-2000, 0):])
	}
	return stdout.String(), nil
}

// child returns the command that runs one of the children.
func child(name string, args ...string) *exec.Cmd {
	self, _ := os.Executable() // If there is none, the command says so.
	return exec.Command(self, append([]string{"-child", name}, args...)...)
}

// peakBytes returns the most memory that this process has held.
func peakBytes() (int, error) {
	status, err := os.ReadFile("/proc/self/status")
	_, line, found := strings.Cut(string(status), "VmHWM:")
	if !found {
		return 0, fmt.Errorf("peak memory is read from Linux's /proc: %w", err)
	}
	kib, err := strconv.Atoi(strings.Fields(line)[0])
	return kib * 1024, err
}
