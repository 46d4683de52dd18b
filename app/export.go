//go:build !js

package app

import (
	"context"
	"errors"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/retick/retick/internal/files/config"
	"github.com/retick/retick/internal/files/export"
	"github.com/retick/retick/internal/files/table"
	"github.com/retick/retick/sim"
)

type exportFlags struct {
	recordingFlags
	out, format, metrics string
	table                string
	from, to, every      stepNumber
	columns              []string
	force                bool
}

func (p *program) exportCommand() *cobra.Command {
	var f exportFlags
	cmd := &cobra.Command{
		Use:   "export FILE[@BRANCH] --out PATH",
		Short: "Write CSV or Parquet from a recording",
		Long:  "Replay a recording and write one of the model's tables at each step, or each step's metrics.",
		Args:  wantArgs("FILE"),
		RunE:  func(cmd *cobra.Command, args []string) error { return p.export(cmd.Context(), args[0], &f) },
	}
	cmd.Flags().StringVarP(&f.out, "out", "o", "", "write the table to `PATH`: a .csv, a .parquet, or a .parts folder with a file for each step")
	cmd.Flags().StringVar(&f.table, "table", "", "write the model's table `NAME`, such as cells or links (default: agents)")
	cmd.Flags().StringVar(&f.format, "format", "", "`csv|parquet|parts`, where PATH does not say")
	cmd.Flags().StringVar(&f.metrics, "metrics", "", "write the metrics to `FILE.csv`")
	cmd.Flags().Var(&f.from, "from", "start at step `N` (default: the first)")
	cmd.Flags().Var(&f.to, "to", "end at step `N`, inclusive (default: the last)")
	cmd.Flags().Var(&f.every, "every", "write every `N`th step from the start (default 1)")
	cmd.Flags().StringSliceVar(&f.columns, "columns", nil, "write `A,B` or all after timestamp and agent_id (default: position, or all of another table)")
	cmd.Flags().BoolVar(&f.force, "force", false, "replace an earlier export")
	cmd.MarkFlagsOneRequired("out", "metrics")
	f.register(cmd)
	return cmd
}

func (f *exportFlags) output() (export.Output, error) {
	out := export.Output{Path: strings.TrimRight(f.out, "/"), Format: table.Format(strings.ToLower(f.format)), Force: f.force}
	extension := filepath.Ext(out.Path)
	if out.Format == "" {
		out.Format = table.Format(strings.ToLower(strings.TrimPrefix(extension, ".")))
	}
	switch out.Format {
	case table.CSV, table.Parquet:
	case table.Parts:
		out.Path = strings.TrimSuffix(out.Path, ".parts")
	default:
		if f.out != "" {
			return out, usagef("which format is %s? End it in .csv, .parquet or .parts, or pass --format csv, parquet or parts", f.out)
		}
	}
	if f.every.given && f.every.n == 0 {
		return out, usagef("--every must be at least 1")
	}
	return out, nil
}

func (p *program) export(ctx context.Context, arg string, f *exportFlags) error {
	out, err := f.output()
	if err != nil {
		return err
	}
	path, _ := splitBranch(arg)
	if err := checkOutputs(&config.Run{Output: out, Sources: []string{path}}, f.metrics); err != nil {
		return err
	}
	tl, err := p.openToRead(ctx, arg, f.options())
	if err != nil {
		return err
	}
	defer tl.Close()
	o := export.Options{
		Path: out.Path, Format: out.Format, Table: f.table, MaxBytes: f.options().MaxMemory, MetricsPath: f.metrics, Force: f.force,
		From: f.from.pointer(), To: f.to.pointer(), Every: f.every.n,
	}
	for _, name := range f.columns {
		o.Columns = append(o.Columns, strings.Fields(name)...)
	}
	from, to, err := o.Steps(tl)
	if err != nil {
		return usageError{err}
	}
	bar := p.startProgress(to-from, "steps")
	o.Each = func(_, _ int64) error {
		bar.set(tl.Current() - from)
		return nil
	}
	err = export.Run(ctx, tl, o)
	bar.finish()
	p.say(nil, tl.Warnings())
	if errors.As(err, new(*sim.ConfigError)) { // Those name the keys of a run, which are flags here.
		return usagef("%s", strings.NewReplacer("output_columns", "--columns", "output_table", "--table", "output_path", "--out", " or --record", "").Replace(err.Error()))
	}
	return err
}
