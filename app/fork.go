//go:build !js

package app

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/retick/retick/internal/history/recording"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/timeline"
)

type forkFlags struct {
	extendFlags
	step       stepNumber
	name       string
	reseed     uint64
	dropInputs bool
}

func (p *program) forkCommand() *cobra.Command {
	var f forkFlags
	cmd := &cobra.Command{
		Use:   "fork FILE[@BRANCH] --step N",
		Short: "Branch a recording, to ask what would have happened",
		Long: "Add a branch to a recording and run it. The old future is kept. The branch inherits its\n" +
			"parent's later inputs, apart from changes to the keys that it sets. Read it as FILE@NAME.",
		Args: wantArgs("FILE"),
		RunE: func(cmd *cobra.Command, args []string) error {
			return p.fork(cmd.Context(), args[0], &f, cmd.Flags().Changed("reseed"))
		},
	}
	cmd.Flags().Var(&f.step, "step", "share the parent's history up to step `N`")
	_ = cmd.MarkFlagRequired("step") // It fails only for a flag that is not there.
	cmd.Flags().StringVar(&f.name, "name", "", "call the branch `NAME` (default: branch-1, and so on)")
	cmd.Flags().Var(&f.steps, "steps", "run the branch `M` steps (default: as far as its parent)")
	cmd.Flags().Uint64Var(&f.reseed, "reseed", 0, "give every seed of the branch the value `SEED`")
	cmd.Flags().BoolVar(&f.dropInputs, "drop-inputs", false, "inherit none of the parent's later inputs")
	f.register(cmd)
	return cmd
}

func (p *program) fork(ctx context.Context, arg string, f *forkFlags, reseed bool) (err error) {
	tl, err := p.openToExtend(ctx, arg, f.options())
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, tl.Close()) }()
	if err := checkBranchName(tl, f.name); err != nil {
		return err
	}
	if err := p.seekLogged(ctx, tl, f.step); err != nil {
		return err
	}
	to := tl.Branch().End
	if f.steps.given {
		to = f.step.n + f.steps.n
	}
	var seeds []sim.Input
	if reseed {
		seeds = timeline.Reseed(tl.Model(), int64(f.reseed))
	}
	inputs, logs, err := f.prepare(tl, arg, seeds)
	if err != nil {
		return err
	}
	if err := tl.Fork(f.name, timeline.ForkOptions{DropInputs: f.dropInputs, DropActions: !f.replayActions, ReplayActions: f.replayActions}); err != nil {
		return cmp.Or(err, logs.close())
	}
	if err := tl.Schedule(inputs); err != nil {
		return cmp.Or(err, logs.close())
	}
	if path, _ := splitBranch(arg); f.name == "" {
		fmt.Fprintf(p.stderr, "the new branch is %s@%s\n", path, tl.Branch().Name)
	}
	return p.runTo(ctx, tl, to, logs, inputs, f.asJSON)
}

func checkBranchName(tl *timeline.Timeline, name string) error {
	if name == "" {
		return nil
	}
	if slices.ContainsFunc(tl.Branches(), func(b timeline.Branch) bool { return b.Name == name }) {
		return usagef("there is a branch named %q already; choose another name", name)
	}
	if err := recording.CheckName(name); err != nil {
		return usageError{err}
	}
	return nil
}
