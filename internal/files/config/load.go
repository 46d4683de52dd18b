package config

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/retick/retick/internal/files/table"
	"github.com/retick/retick/sim"
)

// Run is a checked config, with the runner's keys split off.
type Run struct {
	// Config is for the model. Its Values are canonical, and its Steps is the key steps, if HasSteps.
	Config   sim.Config
	HasSteps bool
	// Output holds the output_ keys. Its Path is empty if there is to be none.
	Output table.Output
	// Sources names the files that were read.
	Sources []string

	settings map[string]Setting
}

// RunnerParams describes the keys that the runner takes for every model.
func RunnerParams() []sim.Param {
	return []sim.Param{
		{Key: "steps", Type: sim.IntParam, Unset: "1000 for run", Min: new(0.0), Max: new(1e15), Help: "how long the command line runs"},
		{Key: "output_path", Type: sim.StringParam, Unset: "no output", Help: "where the agents' rows go"},
		{Key: "output_frequency", Type: sim.IntParam, Default: "1", Unit: "steps", Min: new(1.0), Help: "step 0 and every such step are logged"},
		{Key: "output_format", Type: sim.StringParam, Default: "csv", Choices: []string{"csv", "parquet"}, Help: "parquet is a file for each logged step, in <output_path>.parts/"},
		{Key: "output_columns", Type: sim.StringParam, Unset: "none", Help: `further columns, separated by commas, or "all"`},
	}
}

// Load checks settings against a model, and reads the files that they name. Of two settings of one
// key the later wins, and an empty value unsets a key that names a file.
func Load(model sim.Description, settings []Setting, open Opener) (*Run, error) {
	r := &Run{
		Config:   sim.Config{Values: map[string]string{}, Files: map[string]sim.File{}},
		Output:   table.Output{Format: table.CSV, Every: 1},
		settings: map[string]Setting{},
	}
	winners := map[string]int{}
	for i, s := range settings {
		winners[s.Key], r.settings[s.Key] = i, s
		if s.Line > 0 && !slices.Contains(r.Sources, s.Source) {
			r.Sources = append(r.Sources, s.Source)
		}
	}
	known := sim.Description{Params: slices.Concat(model.Params, RunnerParams())}
	var faults []error
	for i, s := range settings {
		if winners[s.Key] == i {
			faults = append(faults, r.set(model, known, s, open))
		}
	}
	if err := r.Locate(errors.Join(faults...)); err != nil {
		return nil, err
	}
	return r, nil
}

func (r *Run) set(model, known sim.Description, s Setting, open Opener) error {
	p, err := known.Param(s.Key)
	switch {
	case err != nil && s.Key == "model":
		if !strings.EqualFold(s.Value, model.Name) {
			return s.Errorf("this config is for %.40q, not for %s", s.Value, model.Name)
		}
		return nil
	case err != nil:
		return err
	case s.Items != nil && s.Key != "output_columns":
		return s.Errorf("a list of values belongs in a sweep file; give one value")
	}
	value, err := p.Parse(s.Value)
	switch {
	case err != nil:
		return err
	case p.Type == sim.TextParam || p.Type == sim.TableParam:
		return r.setFile(p, s, open)
	case slices.ContainsFunc(model.Params, func(p sim.Param) bool { return p.Key == s.Key }):
		r.Config.Values[s.Key] = value
	default:
		r.setRunnerKey(s.Key, value)
	}
	return nil
}

func (r *Run) setRunnerKey(key, value string) {
	number, _ := strconv.ParseInt(value, 10, 64) // The value is canonical.
	switch key {
	case "steps":
		r.Config.Steps, r.HasSteps = number, true
	case "output_path":
		r.Output.Path = expandHome(value)
	case "output_frequency":
		r.Output.Every = number
	case "output_format":
		if value == "parquet" {
			r.Output.Format = table.Parts
		}
	case "output_columns":
		r.Output.Columns = strings.Fields(strings.NewReplacer(",", " ", ";", " ").Replace(value))
	}
}

// Locate adds to each [*sim.ConfigError] in err, such as a model's, the place where its key was set.
func (r *Run) Locate(err error) error {
	faults := Split(err)
	for i, err := range faults {
		if fault, ok := errors.AsType[*sim.ConfigError](err); ok && fault.File == "" {
			s := r.settings[fault.Key]
			faults[i] = &sim.ConfigError{Key: fault.Key, File: s.Source, Line: s.Line, Cause: fault.Cause}
		}
	}
	return Join(faults...)
}

// Change returns the input that gives a live key a value, in canonical form.
func Change(model sim.Description, key, value string) (sim.Input, error) {
	p, err := model.Param(key)
	if err != nil {
		return sim.Input{}, err
	}
	if !p.Live {
		return sim.Input{}, sim.BadKey(key, "this key cannot change during a run")
	}
	value, err = p.Parse(value)
	return sim.Set(key, value), err
}
