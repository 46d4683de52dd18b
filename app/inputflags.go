//go:build !js

package app

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/retick/retick/internal/files/config"
	"github.com/retick/retick/internal/files/schedules"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/timeline"
)

// schedule is inputs by the step at which they are given.
type schedule map[int64][]sim.Input

// unreached warns of inputs that a run to that step does not get to.
func (s schedule) unreached(to int64) []string {
	late := int64(-1)
	for step := range s {
		if step >= to && (late < 0 || step < late) {
			late = step
		}
	}
	if late < 0 {
		return nil
	}
	return []string{fmt.Sprintf("the input at step %d has no effect yet: it would make step %d, and the run ends at step %d", late, late+1, to)}
}

// rehearseChanges gives a new run's first changes of keys to a spare world, one step after another,
// so that one which clashes with the other keys is refused now and not hours into the run.
func rehearseChanges(model sim.Model, c sim.Config, inputs schedule) error {
	const mostSteps = 16
	var spare *timeline.Timeline
	for _, step := range slices.Sorted(maps.Keys(inputs)) {
		changes := slices.DeleteFunc(slices.Clone(inputs[step]), func(in sim.Input) bool { return in.Kind != sim.SetKind })
		if len(changes) == 0 {
			continue
		}
		var err error
		if spare == nil {
			spare, err = timeline.New(model, c, timeline.Options{NoHistory: true})
		}
		if err == nil {
			err = spare.Step(changes...)
		}
		if errors.Is(err, sim.ErrRefused) && errors.As(err, new(*sim.ConfigError)) {
			return usagef("step %d: %w", step, err)
		}
		if err != nil || spare.Current() == mostSteps {
			break // The run itself reports any other fault.
		}
	}
	return nil
}

// inputFlags are --at and --inputs.
type inputFlags struct {
	at         []string
	inputsFile string
}

func (f *inputFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&f.at, "at", nil, "change a live key on the way, as `STEP:KEY=VALUE`; may be repeated")
	cmd.Flags().StringVar(&f.inputsFile, "inputs", "", "read inputs by step from `FILE.csv`")
}

// read returns the inputs, which must be at the step first or later. Those of --at come last, and so win.
func (f *inputFlags) read(model sim.Description, first int64) (schedule, error) {
	inputs := schedule{}
	var faults []error
	if f.inputsFile != "" {
		file, err := os.Open(f.inputsFile)
		if err != nil {
			return nil, &sim.ConfigError{File: "--inputs", Cause: err.Error()}
		}
		defer file.Close()
		if inputs, err = schedules.Read(f.inputsFile, file, model); err != nil {
			return nil, err
		}
	}
	for _, typed := range f.at {
		step, in, err := parseAt(model, typed)
		if err != nil {
			faults = append(faults, &sim.ConfigError{File: fmt.Sprintf("--at %.80s", typed), Cause: err.Error()})
			continue
		}
		inputs[step] = append(inputs[step], in)
	}
	for step := range inputs {
		if step < first {
			return nil, &sim.ConfigError{Cause: fmt.Sprintf("there is an input before step %d, where this run starts", first)}
		}
	}
	return inputs, config.Join(faults...)
}

// parseAt reads STEP:KEY=VALUE, or STEP:KIND=ARG,ARG for one of the model's own kinds of input.
func parseAt(model sim.Description, typed string) (int64, sim.Input, error) {
	when, change, _ := strings.Cut(typed, ":")
	settings, err := config.ParseSets([]string{change})
	if err != nil || len(settings) != 1 {
		return 0, sim.Input{}, fmt.Errorf("want STEP:KEY=VALUE, such as 500:seed=7")
	}
	var step stepNumber
	if err := step.Set(when); err != nil {
		return 0, sim.Input{}, err
	}
	key, value := settings[0].Key, settings[0].Value
	_, notKey := model.Param(key)
	if notKey == nil || !slices.ContainsFunc(model.Inputs, func(k sim.InputKind) bool { return k.Name == key && !k.PerAgent }) {
		in, err := config.Change(model, key, value)
		return step.n, in, err
	}
	in := sim.Input{Kind: key}
	for arg := range strings.FieldsFuncSeq(value, func(r rune) bool { return r == ',' || r == ' ' }) {
		v, err := strconv.ParseFloat(arg, 64)
		if err != nil {
			return 0, in, fmt.Errorf("%.40q is not a number", arg)
		}
		in.Args = append(in.Args, v)
	}
	return step.n, in, model.CheckInput(in)
}
