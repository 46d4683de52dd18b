//go:build !js

package app

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/retick/retick/internal/core/buildinfo"
	"github.com/retick/retick/internal/core/suggest"
	"github.com/retick/retick/internal/kit/kernel"
	"github.com/retick/retick/sim"
)

// Main runs the command that the process's arguments name, and exits: with 0 for success, 1 for a
// failure or a difference, and 2 for a wrong call or config.
//
// Of several revisions of one model, a new run gets the highest. The others replay their recordings.
func Main(models ...sim.Model) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // A second Ctrl-C kills at once.
	p := &program{name: filepath.Base(os.Args[0]), models: newestFirst(models), stdout: os.Stdout, stderr: os.Stderr}
	os.Exit(p.execute(ctx, os.Args[1:]))
}

// program is what every command shares. A command's context ends at Ctrl-C.
type program struct {
	name           string
	models         []sim.Model
	stdout, stderr io.Writer
}

func (p *program) execute(ctx context.Context, args []string) int {
	cobra.EnableCommandSorting = false
	root := &cobra.Command{
		Use:           p.name,
		Short:         "Deterministic multi-agent simulation that you can rewind",
		Version:       buildinfo.String() + ", " + kernel.Name() + " kernels",
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	// Whatever goes wrong before a command starts is cobra's complaint about the call.
	started := false
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		err := errors.Join(cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups())
		started = err == nil
		return err
	}
	root.AddCommand(p.commands()...)
	root.SetArgs(args)
	root.SetOut(p.stdout)
	root.SetErr(p.stderr)
	cmd, err := root.ExecuteContextC(ctx)
	if err != nil && !started {
		err = usagef("%s\nSee \"%s --help\".", strings.TrimSpace(err.Error()), cmd.CommandPath())
	}
	return p.report(err)
}

// model returns the model of that name, in any letter case.
func (p *program) model(name string) (sim.Model, error) {
	var names []string
	for _, m := range p.models {
		if names = append(names, m.Describe().Name); strings.EqualFold(m.Describe().Name, name) {
			return m, nil
		}
	}
	names = slices.Compact(names)
	return nil, usagef("unknown model %.80q%s\nThe models are: %s.", name, suggest.Hint(name, names), strings.Join(names, ", "))
}

// wantArgs accepts exactly the named arguments.
func wantArgs(names ...string) cobra.PositionalArgs {
	return func(_ *cobra.Command, args []string) error {
		switch {
		case len(args) < len(names):
			return fmt.Errorf("missing %s", strings.Join(names[len(args):], " and "))
		case len(args) > len(names):
			return fmt.Errorf("unexpected argument %.80q", args[len(names)])
		}
		return nil
	}
}
