//go:build !js

package app

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/retick/retick/internal/config"
	"github.com/retick/retick/sim"
)

const defaultRunSteps = 1000

type runFlags struct {
	configFlags
	metrics       string
	force, asJSON bool
}

func (p *program) runCommand() *cobra.Command {
	var f runFlags
	cmd := &cobra.Command{
		Use:   "run MODEL",
		Short: "Run a model",
		Long:  "Run a model, for 1000 steps unless told otherwise, and print its hash and metrics.",
		Args:  wantArgs("MODEL"),
		RunE:  func(cmd *cobra.Command, args []string) error { return p.run(cmd.Context(), args[0], &f) },
	}
	f.register(cmd)
	cmd.Flags().StringVar(&f.metrics, "metrics", "", "write every step's metrics to `FILE.csv`")
	cmd.Flags().BoolVar(&f.force, "force", false, "replace the files of an earlier run")
	cmd.Flags().BoolVar(&f.asJSON, "json", false, "print one JSON object")
	return cmd
}

// stepper moves a world forward, one step at a time.
type stepper interface {
	World() sim.World
	Step() error
	Close() error
}

// bareWorld is a stepper with no inputs and no history.
type bareWorld struct{ world sim.World }

func (b bareWorld) World() sim.World { return b.world }
func (b bareWorld) Step() error      { return b.world.Step(nil) }
func (b bareWorld) Close() error     { return nil }

// newStepper makes the world in state 0.
func (f *runFlags) newStepper(model sim.Model, run *config.Run) (stepper, error) {
	world, err := model.New(run.Config)
	return bareWorld{world}, err
}

func (p *program) run(ctx context.Context, name string, f *runFlags) error {
	model, err := p.model(name)
	if err != nil {
		return err
	}
	run, err := f.load(model, defaultRunSteps)
	if err != nil {
		return err
	}
	run.Output.Force = f.force
	if err := checkOutputs(run, f.metrics); err != nil {
		return err
	}
	s, err := f.newStepper(model, run)
	if err != nil {
		return run.Locate(err)
	}
	logs, err := openLogs(run, f.metrics, s.World())
	if err != nil {
		return errors.Join(err, s.Close())
	}
	warnings := p.warn(nil, s.World())
	step, err := p.advance(ctx, s, logs, 0, run.Config.Steps)
	if err := errors.Join(err, logs.close(), s.Close()); err != nil {
		return err
	}
	result, err := statusOf(model.Describe().Name, step, s.World(), p.warn(warnings, s.World()))
	if err == nil {
		err = p.printStatus(result, f.asJSON)
	}
	if err == nil && step < run.Config.Steps {
		return fmt.Errorf("interrupted at step %d of %d", step, run.Config.Steps)
	}
	return err
}

// advance logs the step from, steps until to or Ctrl-C, and returns the step that it reached.
func (p *program) advance(ctx context.Context, s stepper, logs runLogs, from, to int64) (int64, error) {
	bar := p.startProgress(to-from, "steps")
	defer bar.finish()
	for step := from; ; step++ {
		if err := logs.log(step, s.World()); err != nil || step >= to || ctx.Err() != nil {
			return step, err
		}
		if err := s.Step(); err != nil {
			return step, fmt.Errorf("stopped after step %d: %w", step, err)
		}
		bar.set(step + 1 - from)
	}
}
