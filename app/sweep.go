//go:build !js

package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/retick/retick/internal/files/config"
	"github.com/retick/retick/internal/sweep"
)

type sweepFlags struct {
	limitFlags
	sets, merge          []string
	out, shard           string
	retry, force, asJSON bool
}

func (p *program) sweepCommand() *cobra.Command {
	var f sweepFlags
	cmd := &cobra.Command{
		Use:   "sweep FILE --out DIR",
		Short: "Run a parameter study",
		Long: "Run a sweep file's lists and samples, and write results.csv, results.parquet and report.html.\n" +
			"The same command resumes a study that was stopped, and extends one that has more replicates or values.",
		Args: wantArgs("FILE"),
		RunE: func(cmd *cobra.Command, args []string) error { return p.sweep(cmd.Context(), args[0], &f) },
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&f.out, "out", "", "keep the study in the folder `DIR`")
	flags.StringArrayVar(&f.sets, "set", nil, "set `KEY=VALUE`, KEY=[A,B] or a range, over the file; may be repeated")
	flags.StringVar(&f.shard, "shard", "", "make only the share `I/N` of the runs")
	flags.StringArrayVar(&f.merge, "merge", nil, "first take in the runs of a shard's folder `DIR`; may be repeated")
	flags.BoolVar(&f.retry, "retry-failed", false, "make the runs that failed again")
	f.register(cmd)
	flags.BoolVar(&f.force, "force", false, "drop the folder's earlier results and start afresh")
	flags.BoolVar(&f.asJSON, "json", false, "print one JSON object")
	return cmd
}

func (p *program) sweep(ctx context.Context, file string, f *sweepFlags) error {
	shard, err := sweep.ParseShard(f.shard)
	switch {
	case err != nil:
		return usageError{err}
	case f.out == "":
		return usagef("missing --out DIR, the folder for the results")
	}
	study, err := p.readStudy(file, f)
	if err != nil {
		return err
	}
	folder, queue, err := sweep.Start(ctx, f.out, study, sweep.Resume{Shard: shard, Merge: f.merge, RetryFailed: f.retry, Force: f.force}, int(f.workers))
	if err != nil {
		return err
	}
	said := p.say(nil, study.Warnings)
	bar := p.startProgress(queue.Len(), "runs")
	err = folder.Run(ctx, queue, int(f.workers), bar.set)
	if bar.finish(); err == nil { // Another shard may have run another program.
		err = folder.Verify(ctx, int(f.workers))
	}
	if errors.Is(err, context.Canceled) {
		err = errors.New("interrupted; the same command resumes the study")
	}
	if err != nil {
		return errors.Join(err, folder.Close())
	}
	summary, err := folder.Finish()
	if err != nil {
		return err
	}
	summary.Warnings = append([]string{}, p.say(said, summary.Warnings)...)
	if err = p.printSummary(summary, queue.Len(), f.asJSON); summary.Failed == summary.Runs {
		return cmp.Or(err, errReported)
	}
	return err
}

func (p *program) readStudy(file string, f *sweepFlags) (*sweep.Study, error) {
	settings, fileErr := config.ReadFile(file)
	sets, setErr := config.ParseSets(f.sets)
	if len(settings) == 0 && fileErr != nil {
		return nil, fileErr
	}
	o := sweep.Options{
		Name: file, Find: p.model, Open: config.FromDisk, DefaultModel: "swarm",
		MaxMemory: int64(f.maxMemory), Unread: errors.Join(fileErr, setErr),
	}
	if len(p.models) == 1 {
		o.DefaultModel = p.models[0].Describe().Name
	}
	return sweep.Read(append(settings, sets...), o)
}

func (p *program) printSummary(s sweep.Summary, made int64, asJSON bool) error {
	if asJSON {
		return p.printJSON(s)
	}
	text := fmt.Sprintf("%d of %d runs are done, %d of them now; %d failed\n", s.Done, s.Runs, made, s.Failed)
	if s.Results != "" {
		text += s.Results + "\n" + s.Report + "\n"
	}
	_, err := io.WriteString(p.stdout, text)
	return err
}
