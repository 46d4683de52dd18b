//go:build !js

package app

import (
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/retick/retick/internal/files/config"
	"github.com/retick/retick/internal/files/export"
	"github.com/retick/retick/internal/files/table"
	"github.com/retick/retick/sim"
)

// runLogs are the tables that a run writes as it goes. The zero value writes none.
type runLogs struct {
	agents  *export.Logger
	metrics *export.MetricsLogger
}

// checkOutputs refuses a run that would replace a file by mistake, before any file is touched.
// The further paths are plain files, and may be empty.
func checkOutputs(run *config.Run, paths ...string) error {
	taken := slices.Clone(run.Sources)
	for i, path := range append([]string{run.Output.Path}, paths...) {
		if path == "" {
			continue
		}
		format := table.CSV
		if i == 0 {
			format = run.Output.Format
		}
		target := format.Target(path)
		holds := func(other string) bool {
			return other != "" && (sameFile(target, other) || format == table.Parts && sameFile(target, filepath.Dir(other)))
		}
		if slices.ContainsFunc(taken, holds) {
			return usagef("%s is already read or written by this run; choose another name", target)
		}
		if err := table.CheckFree(path, format, run.Output.Force); err != nil {
			return usageError{err}
		}
		taken = append(taken, target)
	}
	return nil
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	if errA == nil && errB == nil {
		return os.SameFile(infoA, infoB)
	}
	a, errA = filepath.Abs(a)
	b, errB = filepath.Abs(b)
	return errA == nil && errB == nil && a == b
}

func openLogs(run *config.Run, metricsPath string, w sim.World) (logs runLogs, err error) {
	run.Output.MaxBytes = run.Config.MaxMemory
	if logs.agents, err = export.NewLogger(run.Output, w); err != nil {
		return logs, run.Locate(err)
	}
	if logs.metrics, err = export.NewMetricsLogger(metricsPath, run.Output.Force); err != nil {
		return logs, errors.Join(err, logs.close())
	}
	return logs, nil
}

func (l runLogs) log(step int64, w sim.World) error {
	if err := l.agents.Log(step, w); err != nil {
		return err
	}
	return l.metrics.Log(step, w)
}

func (l runLogs) warnings() []string { return l.agents.Warnings("output_table") }

func (l runLogs) close() error { return errors.Join(l.agents.Close(), l.metrics.Close()) }
