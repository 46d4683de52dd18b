//go:build !js

package app

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/retick/retick/internal/files/config"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/timeline"
)

// extendFlags are the flags of the commands that add steps to a recording.
type extendFlags struct {
	recordingFlags
	inputFlags
	resultFlags
	steps         stepNumber
	sets          []string
	replayActions bool
}

func (f *extendFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&f.sets, "set", nil, "change a live key in the first step, as `KEY=VALUE`; may be repeated")
	f.inputFlags.register(cmd)
	cmd.Flags().BoolVar(&f.replayActions, "replay-actions", false, "go on with the actions that an outside controller gave, and none after them")
	f.resultFlags.register(cmd)
	f.recordingFlags.register(cmd)
}

func (f *extendFlags) options() timeline.Options {
	opts := f.recordingFlags.options()
	opts.GuardActions = !f.replayActions
	return forwardOnly(opts)
}

func (p *program) resumeCommand() *cobra.Command {
	var f extendFlags
	cmd := &cobra.Command{
		Use:   "resume FILE[@BRANCH] --steps N",
		Short: "Run a recording further",
		Long:  "Add steps to a recording, as if its run had never stopped. It may have been cut short or killed.",
		Args:  wantArgs("FILE"),
		RunE:  func(cmd *cobra.Command, args []string) error { return p.resume(cmd.Context(), args[0], &f) },
	}
	cmd.Flags().Var(&f.steps, "steps", "run `N` steps further")
	_ = cmd.MarkFlagRequired("steps") // It fails only for a flag that is not there.
	f.register(cmd)
	return cmd
}

func (p *program) resume(ctx context.Context, arg string, f *extendFlags) (err error) {
	tl, err := p.openToExtend(ctx, arg, f.options())
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, tl.Close()) }()
	if err := p.seekLogged(ctx, tl, stepNumber{}); err != nil {
		return err
	}
	inputs, logs, err := f.prepare(tl, arg, nil)
	if err != nil {
		return err
	}
	if err := tl.Schedule(inputs); err != nil {
		return cmp.Or(err, logs.close())
	}
	return p.runTo(ctx, tl, tl.Current()+f.steps.n, logs, inputs, f.asJSON)
}

// prepare checks all that the flags ask for before the recording is changed, and opens the logs.
func (f *extendFlags) prepare(tl *timeline.Timeline, arg string, first []sim.Input) (schedule, runLogs, error) {
	model, step := tl.Model().Describe(), tl.Current()
	settings, err := config.ParseSets(f.sets)
	faults := []error{err}
	for _, s := range settings {
		in, err := config.Change(model, s.Key, s.Value)
		first, faults = append(first, in), append(faults, err)
	}
	inputs, err := f.read(model, step)
	if err := config.Join(append(faults, err)...); err != nil {
		return nil, runLogs{}, err
	}
	if len(first) > 0 {
		inputs[step] = append(first, inputs[step]...)
	}
	if !f.replayActions {
		if err := tl.CheckHandOver(inputs[step]...); err != nil {
			return nil, runLogs{}, inFlags(err)
		}
	}
	if err := cmp.Or(tl.CheckSchedule(inputs), tryInputs(tl, inputs[step])); err != nil {
		return nil, runLogs{}, usageError{err}
	}
	path, _ := splitBranch(arg)
	run := &config.Run{Sources: []string{path, f.inputsFile}}
	run.Output.Force = f.force
	if err := checkOutputs(run, f.metrics); err != nil {
		return nil, runLogs{}, err
	}
	logs, err := openLogs(run, f.metrics, tl.World())
	return inputs, logs, err
}

// inFlags words the refusal of an outside controller's actions with the command's flags.
func inFlags(err error) error {
	refusal, ok := errors.AsType[*timeline.ActionsError](err)
	if !ok {
		return err
	}
	ways := "pass --replay-actions to go on with them all the same"
	if len(refusal.Controllers) > 0 {
		ways = "hand over to a built-in one with --set controller=" + strings.Join(refusal.Controllers, "|") + ", or " + ways
	}
	return usagef("an outside controller drove this run, and its logged actions answer only the states that it saw; %s", ways)
}

// tryInputs gives inputs to a spare world, since some changes are wrong only beside the other keys.
func tryInputs(tl *timeline.Timeline, inputs []sim.Input) error {
	if len(inputs) == 0 || sim.Done(tl.World()) {
		return nil
	}
	spare, err := timeline.New(tl.Model(), tl.Config(), timeline.Options{NoHistory: true})
	if err != nil {
		return err
	}
	if err := spare.Restart(tl.Current(), tl.Snapshot(nil)); err != nil {
		return err
	}
	if err := spare.Step(inputs...); errors.Is(err, sim.ErrRefused) {
		return usageError{err}
	}
	return nil
}
