package config

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/retick/retick/internal/files/export"
	"github.com/retick/retick/internal/files/table"
	"github.com/retick/retick/internal/files/textfile"
	"github.com/retick/retick/sim"
)

// Run is a checked config, with the runner's keys split off.
type Run struct {
	// Config is for the model. Its Values are canonical, and its Steps is the key steps, if HasSteps.
	Config   sim.Config
	HasSteps bool
	// Output holds the output_ keys. Its Path is empty if there is to be none.
	Output export.Output
	// Sources names the files that were read.
	Sources []string
	// Warnings holds what the user should hear before the run.
	Warnings []string

	settings map[string]Setting
}

// RunnerParams describes the keys that the runner takes for every model.
func RunnerParams() []sim.Param {
	return []sim.Param{
		{Key: "steps", Type: sim.IntParam, Unset: "1000 for run", Min: new(0.0), Max: new(1e15), Help: "how long the command line runs"},
		{Key: "output_path", Type: sim.StringParam, Unset: "no output", Help: "where the rows go"},
		{Key: "output_table", Type: sim.StringParam, Default: "agents", Help: "which of the model's tables is written"},
		{Key: "output_frequency", Type: sim.IntParam, Default: "1", Unit: "steps", Min: new(1.0), Help: "step 0 and every such step are logged"},
		{Key: "output_format", Type: sim.StringParam, Default: "csv", Choices: []string{"csv", "parquet"}, Help: "parquet is a file for each logged step, in <output_path>.parts/"},
		{Key: "output_columns", Type: sim.StringParam, Unset: "none", Help: `further columns, separated by commas, or "all"`},
	}
}

// StepsFlag is the Source of a setting of steps that is the runner's even if the model has a key of that name.
const StepsFlag = "--steps"

// Load checks settings against a model, and reads the files that they name. Of two settings of one
// key the later wins, and an empty value unsets a key that names a file.
func Load(model sim.Description, settings []Setting, open Opener) (*Run, error) {
	return LoadWithin(model, settings, open, 0)
}

// LoadWithin is [Load] that refuses a table or a picture which needs more than maxBytes, unless that is zero.
func LoadWithin(model sim.Description, settings []Setting, open Opener, maxBytes int64) (*Run, error) {
	r := &Run{
		Config:   sim.Config{Values: map[string]string{}, Files: map[string]sim.File{}},
		Output:   export.Output{Format: table.CSV, Every: 1},
		settings: map[string]Setting{},
	}
	type slot struct {
		key   string
		model bool
	}
	slotOf := func(s Setting) slot {
		return slot{s.Key, s.Source != StepsFlag && slices.ContainsFunc(model.Params, func(p sim.Param) bool { return p.Key == s.Key })}
	}
	winners := map[slot]int{}
	for i, s := range settings {
		winners[slotOf(s)], r.settings[s.Key] = i, s
		if s.Line > 0 && !slices.Contains(r.Sources, s.Source) {
			r.Sources = append(r.Sources, s.Source)
		}
	}
	files := Files{Model: model, Open: open, MaxBytes: maxBytes, IsSet: func(key string) bool { return r.settings[key].Value != "" }}
	var faults []error
	for i, s := range settings {
		if winners[slotOf(s)] == i {
			faults = append(faults, r.set(files, s))
		}
	}
	if err := r.Locate(errors.Join(faults...)); err != nil {
		return nil, err
	}
	if _, own := r.Config.Values["steps"]; own && !r.HasSteps {
		r.Warnings = append(r.Warnings, "steps is a key of this model, so it does not say how long to run; "+StepsFlag+" does")
	}
	return r, nil
}

func (r *Run) set(files Files, s Setting) error {
	model := files.Model
	p, err := model.Param(s.Key)
	runners := err != nil || s.Source == StepsFlag
	if runners {
		p, err = sim.Description{Params: slices.Concat(RunnerParams(), model.Params)}.Param(s.Key)
	}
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
	case runners:
		r.setRunnerKey(s.Key, value)
	case p.Type != sim.TextParam && p.Type != sim.TableParam:
		r.Config.Values[s.Key] = value
	case s.Value != "":
		r.Config.Values[s.Key] = s.Value
		r.Config.Files[s.Key], err = files.Read(p, s)
		r.Sources = append(r.Sources, r.Config.Files[s.Key].Name)
	}
	return err
}

func (r *Run) setRunnerKey(key, value string) {
	number, _ := strconv.ParseInt(value, 10, 64) // The value is canonical.
	switch key {
	case "steps":
		r.Config.Steps, r.HasSteps = number, true
	case "output_path":
		r.Output.Path = expandHome(value)
	case "output_table":
		r.Output.Table = value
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
		} else if ok && textfile.Garbled(fault.Cause) && !strings.Contains(fault.Cause, textfile.NotUTF8) {
			faults[i] = &sim.ConfigError{Key: fault.Key, File: fault.File, Line: fault.Line, Cause: fault.Cause + "; the line " + textfile.NotUTF8}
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
	if textfile.Garbled(value) {
		return sim.Input{}, sim.BadKey(key, "%.40q %s", value, textfile.NotUTF8)
	}
	value, err = p.Parse(value)
	return sim.Set(key, value), err
}
