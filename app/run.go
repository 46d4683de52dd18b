//go:build !js

package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/retick/retick/internal/files/config"
	"github.com/retick/retick/internal/kit/kernel"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/timeline"
)

const defaultRunSteps = 1000

type runFlags struct {
	configFlags
	inputFlags
	keyframeFlags
	resultFlags
	record string
}

// resultFlags are the flags of every command that steps a world and prints where it got to.
type resultFlags struct {
	metrics       string
	force, asJSON bool
}

func (f *resultFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.metrics, "metrics", "", "write every step's metrics to `FILE.csv`")
	cmd.Flags().BoolVar(&f.force, "force", false, "replace the files of an earlier run")
	cmd.Flags().BoolVar(&f.asJSON, "json", false, "print one JSON object")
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
	f.configFlags.register(cmd)
	f.inputFlags.register(cmd)
	f.registerOutputs(cmd)
	return cmd
}

func (f *runFlags) registerOutputs(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.record, "record", "", "record the run in `FILE.retick`, to rewind, resume or fork")
	f.keyframeFlags.register(cmd)
	f.resultFlags.register(cmd)
}

func (p *program) run(ctx context.Context, name string, f *runFlags) error {
	model, err := p.model(name)
	if err != nil {
		return err
	}
	run, err := f.load(model, defaultRunSteps)
	inputs, inputsErr := f.read(model.Describe(), 0)
	if err := config.Join(err, inputsErr); err != nil {
		return err
	}
	p.say(nil, run.Warnings)
	_, err = p.runModel(ctx, model, run, inputs, f)
	return err
}

// runModel makes a world, runs it to its end with the outputs that are asked for, and returns its last hash.
func (p *program) runModel(ctx context.Context, model sim.Model, run *config.Run, inputs schedule, f *runFlags) (hash uint64, err error) {
	run.Output.Force, run.Sources = f.force, append(run.Sources, f.inputsFile)
	if err := checkOutputs(run, f.metrics, f.record); err != nil {
		return 0, err
	}
	if err := rehearseChanges(model, run.Config, inputs); err != nil {
		return 0, err
	}
	opts := forwardOnly(f.options())
	opts.NoHistory = f.record == ""
	tl, err := timeline.New(model, run.Config, opts)
	if err != nil {
		return 0, run.Locate(err)
	}
	defer func() { err = cmp.Or(err, tl.Close()) }()
	if err := tl.Schedule(inputs); err != nil {
		return 0, usageError{err}
	}
	logs, err := openLogs(run, f.metrics, tl.World())
	if err != nil {
		return 0, err
	}
	if f.record != "" {
		if err := tl.Record(f.record, f.force); err != nil {
			return 0, errors.Join(err, logs.close())
		}
	}
	err = p.runTo(ctx, tl, run.Config.Steps, logs, inputs, f.asJSON)
	return tl.Hash(), err
}

// forwardOnly spares a run that never goes back the keyframes in memory, unless the user asked for some.
func forwardOnly(opts timeline.Options) timeline.Options {
	opts.KeyframeMemory = cmp.Or(opts.KeyframeMemory, 1)
	return opts
}

// runTo steps until the step to, the model's end or Ctrl-C, closes the logs and the timeline, and prints the status.
func (p *program) runTo(ctx context.Context, tl *timeline.Timeline, to int64, logs runLogs, inputs schedule, asJSON bool) error {
	warnings := p.warn(p.say(nil, append(tl.Warnings(), inputs.unreached(to)...)), tl.World())
	from, started := tl.Current(), time.Now()
	err := p.advance(ctx, tl, logs, to)
	elapsed := time.Since(started)
	if err := cmp.Or(errors.Join(err, logs.close()), tl.Close()); err != nil {
		return err
	}
	warnings = p.say(warnings, logs.warnings())
	if sim.Done(tl.World()) {
		to = tl.Current()
		warnings = p.say(warnings, inputs.unreached(to))
	}
	err = p.printStatus(p.statusAt(tl, warnings), asJSON)
	if steps := tl.Current() - from; steps > 0 && !asJSON {
		fmt.Fprintf(p.stderr, "%d steps in %.3g s, %.0f a second, with %s kernels\n",
			steps, elapsed.Seconds(), float64(steps)/elapsed.Seconds(), kernel.Name())
	}
	if err == nil && tl.Current() < to {
		return fmt.Errorf("interrupted at step %d of %d", tl.Current(), to)
	}
	return err
}

// advance logs the current step, and each one after it until the step to, the model's end or Ctrl-C.
func (p *program) advance(ctx context.Context, tl *timeline.Timeline, logs runLogs, to int64) error {
	from := tl.Current()
	bar := p.startProgress(to-from, "steps")
	defer bar.finish()
	for step := from; ; step++ {
		if err := logs.log(step, tl.World()); err != nil || step >= to || ctx.Err() != nil || sim.Done(tl.World()) {
			return err
		}
		if err := tl.Step(); err != nil {
			return stopped(tl, err, step > from)
		}
		bar.set(step + 1 - from)
	}
}

// stopped is the error of a run whose next step failed.
func stopped(tl *timeline.Timeline, err error, ran bool) error {
	if _, recorded := tl.Size(); recorded > 0 && errors.Is(err, sim.ErrRefused) && !errors.As(err, new(*timeline.ActionsError)) {
		err = fmt.Errorf("%w; the recording keeps that input, so to go on without it, fork at step %d", err, tl.Current())
	}
	err = withStack(fmt.Errorf("stopped after step %d: %w", tl.Current(), inFlags(err)))
	if ran { // Not wrapped: a config's fault would exit 2, which says that nothing was run.
		return errors.New(err.Error())
	}
	return err
}

// withStack adds, to the error of a model's panic, what its author needs to find it.
func withStack(err error) error {
	if p, ok := errors.AsType[*timeline.PanicError](err); ok {
		return fmt.Errorf("%w\n\n%s", err, p.Stack)
	}
	return err
}
