//go:build !js

package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/retick/retick/internal/files/config"
	"github.com/retick/retick/internal/history/determinism"
)

const defaultCheckSteps = 100

type checkFlags struct {
	configFlags
	inputFlags
	source string
	asJSON bool
}

// checked is what check prints as JSON.
type checked struct {
	OK       bool                  `json:"ok"`
	Model    string                `json:"model"`
	Steps    int64                 `json:"steps"`
	Passed   []string              `json:"passed"`
	Fault    *determinism.Fault    `json:"fault"`
	Scanned  bool                  `json:"scanned"`
	Findings []determinism.Finding `json:"findings"`
}

func (p *program) checkCommand() *cobra.Command {
	var f checkFlags
	cmd := &cobra.Command{
		Use:   "check MODEL",
		Short: "Hunt for non-determinism in a model",
		Long: "Run a model for 100 steps, unless told otherwise: twice, with 1, 2 and 7 workers, drawn and measured\n" +
			"between steps, and saved and restored at every step. Then try each live key and kind of input.\n" +
			"Given the source, also name each line that gives other results on another CPU.\n" +
			"It exits 1 at the first step and field that differ, or at such a line.",
		Args: wantArgs("MODEL"),
		RunE: func(cmd *cobra.Command, args []string) error { return p.check(cmd.Context(), args[0], &f) },
	}
	f.configFlags.register(cmd)
	f.inputFlags.register(cmd)
	cmd.Flags().StringVar(&f.source, "source", "", "scan the Go package in `DIR` (default: this folder, if it holds this program's source)")
	cmd.Flags().BoolVar(&f.asJSON, "json", false, "print one JSON object")
	return cmd
}

func (p *program) check(ctx context.Context, name string, f *checkFlags) error {
	model, err := p.model(name)
	if err != nil {
		return err
	}
	run, err := f.load(model, defaultCheckSteps)
	inputs, inputsErr := f.read(model.Describe(), 0)
	if err := config.Join(err, inputsErr); err != nil {
		return err
	}
	p.say(nil, run.Warnings)
	if info, err := os.Stat(f.source); f.source != "" && (err != nil || !info.IsDir()) {
		return usagef("--source: there is no folder %s", f.source)
	}
	c := checked{Model: model.Describe().Name, Steps: run.Config.Steps, Passed: []string{}, Findings: []determinism.Finding{}}
	err = determinism.Check(ctx, determinism.Run{Model: model, Config: run.Config, Steps: c.Steps, Inputs: inputs}, func(trial string) {
		if c.Passed = append(c.Passed, trial); !f.asJSON {
			fmt.Fprintln(p.stdout, "ok   ", trial)
		}
	})
	if err != nil && !errors.As(err, &c.Fault) {
		return run.Locate(err)
	}
	if dir := cmp.Or(f.source, ownSource(ctx)); dir != "" {
		findings, err := determinism.Scan(ctx, dir)
		if err != nil {
			return err
		}
		c.Scanned = true
		c.Findings = append(c.Findings, slices.DeleteFunc(findings, func(f determinism.Finding) bool { return f.Suspect && c.Fault == nil })...)
	}
	if c.OK = c.Fault == nil && len(c.Findings) == 0; f.asJSON {
		err = p.printJSON(c)
	} else {
		p.printChecked(c)
	}
	if !c.OK {
		return errReported
	}
	return err
}

// ownSource returns "." if the working directory holds this program's main package.
func ownSource(ctx context.Context) string {
	info, ok := debug.ReadBuildInfo()
	if _, err := os.Stat("go.mod"); !ok || err != nil {
		return ""
	}
	if out, err := exec.CommandContext(ctx, "go", "list", ".").Output(); err != nil || strings.TrimSpace(string(out)) != info.Path {
		return ""
	}
	return "."
}

func (p *program) printChecked(c checked) {
	if c.Fault != nil {
		fmt.Fprintf(p.stdout, "FAIL  %s: at step %d, %s\n      %s.\n", c.Fault.Trial, c.Fault.Step, c.Fault.What, c.Fault.Cause)
	}
	switch {
	case !c.Scanned:
		fmt.Fprintln(p.stdout, "skip  scanning the source: pass --source DIR")
	case len(c.Findings) == 0:
		fmt.Fprintln(p.stdout, "ok    scanning the source")
	default:
		fmt.Fprintln(p.stdout, "FAIL  scanning the source; a comment //retick:allow clears a line that cannot reach the state")
	}
	for _, f := range c.Findings {
		fmt.Fprintln(p.stdout, "     ", f)
	}
	if c.OK {
		fmt.Fprintf(p.stdout, "%s gave the same %d steps every way\n", c.Model, c.Steps)
	}
}
