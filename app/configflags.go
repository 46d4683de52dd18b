//go:build !js

package app

import (
	"github.com/spf13/cobra"

	"github.com/retick/retick/internal/files/config"
	"github.com/retick/retick/sim"
)

// limitFlags are --workers and --max-memory, which change no result.
type limitFlags struct {
	workers   workerCount
	maxMemory byteSize
}

func (f *limitFlags) register(cmd *cobra.Command) {
	f.maxMemory = defaultMaxMemory
	cmd.Flags().Var(&f.workers, "workers", "use at most `N` cores (default: all)")
	cmd.Flags().Var(&f.maxMemory, "max-memory", "refuse a world that needs more than `SIZE`")
}

func (f *limitFlags) apply(c *sim.Config) {
	c.Workers, c.MaxMemory = int(f.workers), int64(f.maxMemory)
}

// configFlags are the flags of every command that makes a world from a model.
type configFlags struct {
	limitFlags
	file  string
	sets  []string
	steps string
}

func (f *configFlags) register(cmd *cobra.Command) {
	cmd.Flags().SortFlags = false
	cmd.Flags().StringVarP(&f.file, "config", "c", "", "read keys from `FILE`")
	cmd.Flags().StringArrayVar(&f.sets, "set", nil, "set `KEY=VALUE`, over the file; may be repeated")
	cmd.Flags().StringVar(&f.steps, "steps", "", "run `N` steps, over the key steps")
	f.limitFlags.register(cmd)
}

// load checks the flags and the file. Config.Steps is defaultSteps unless the user said otherwise.
func (f *configFlags) load(model sim.Model, defaultSteps int64) (*config.Run, error) {
	var settings []config.Setting
	var faults []error
	if f.file != "" {
		fromFile, err := config.ReadFile(f.file)
		settings, faults = fromFile, append(faults, err)
	}
	fromFlags, err := config.ParseSets(f.sets)
	settings, faults = append(settings, fromFlags...), append(faults, err)
	if f.steps != "" {
		settings = append(settings, config.Setting{Key: "steps", Value: f.steps, Source: config.StepsFlag})
	}
	run, err := config.LoadWithin(model.Describe(), settings, config.FromDisk, int64(f.maxMemory))
	if err := config.Join(append(faults, err)...); err != nil {
		return nil, err
	}
	if !run.HasSteps {
		run.Config.Steps = defaultSteps
	}
	f.apply(&run.Config)
	return run, nil
}
