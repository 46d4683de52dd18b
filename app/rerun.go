//go:build !js

package app

import (
	"context"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/retick/retick/internal/files/config"
	"github.com/retick/retick/internal/sweep"
)

func (p *program) rerunCommand() *cobra.Command {
	var f runFlags
	cmd := &cobra.Command{
		Use:   "rerun DIR RUN",
		Short: "Make one run of a sweep again, and check its hash",
		Long:  "Make the run with that number in DIR/results.csv again. It exits 1 unless it gives the row's hash.",
		Args:  wantArgs("DIR", "RUN"),
		RunE:  func(cmd *cobra.Command, args []string) error { return p.rerun(cmd.Context(), args[0], args[1], &f) },
	}
	f.limitFlags.register(cmd)
	f.registerOutputs(cmd)
	return cmd
}

func (p *program) rerun(ctx context.Context, dir, number string, f *runFlags) error {
	run, err := strconv.ParseInt(number, 10, 64)
	if err != nil {
		return usagef("RUN is a number from the column run of results.csv, not %.40q", number)
	}
	folder, err := sweep.Load(dir, p.model)
	if err != nil {
		return err
	}
	if folder.Study.Driven {
		return usagef("a Python function drove this study; use retick.rerun(%q, %d, run=that_function)", dir, run)
	}
	row, err := folder.Result(run)
	if err != nil {
		return err
	}
	c := folder.Study.Config(run)
	f.apply(&c)
	hash, err := p.runModel(ctx, folder.Study.SimModel(), &config.Run{Config: c}, nil, f)
	if err != nil {
		return err
	}
	return row.Check(hash)
}
