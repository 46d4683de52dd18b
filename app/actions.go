//go:build !js

package app

import (
	"slices"
	"strings"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/timeline"
)

// takesControl reports whether an input hands the agents to one of the model's own controllers.
func takesControl(in sim.Input) bool {
	return in.Kind == sim.SetKind && in.Key == "controller" && in.Value != "none"
}

// refuseActions refuses to go on from a step of a run that an outside controller drove, unless a
// built-in one took over from it before that step.
func refuseActions(tl *timeline.Timeline) error {
	if !tl.HasActions() {
		return nil
	}
	model := tl.Model().Describe()
	isAction := func(in sim.Input) bool {
		return slices.ContainsFunc(model.Inputs, func(k sim.InputKind) bool { return k.PerAgent && k.Name == in.Kind })
	}
	const window = 256 // The answer is nearly always in the last few steps, of what may be gigabytes.
	for to := tl.Branch().End; to > tl.First(); to -= window {
		steps, err := tl.InputSteps(to-window, to)
		if err != nil {
			return err
		}
		for _, step := range slices.Backward(steps) {
			inputs, err := tl.Inputs(step)
			switch {
			case err != nil:
				return err
			case slices.ContainsFunc(inputs, isAction):
				return actionsError(model)
			case step < tl.Current() && slices.ContainsFunc(inputs, takesControl):
				return nil
			}
		}
	}
	return nil
}

func actionsError(model sim.Description) error {
	ways := "pass --replay-actions to go on with them all the same"
	if p, err := model.Param("controller"); err == nil && p.Live {
		names := slices.DeleteFunc(slices.Clone(p.Choices), func(name string) bool { return name == "none" })
		ways = "hand over to a built-in one with --set controller=" + strings.Join(names, "|") + ", or " + ways
	}
	return usagef("an outside controller drove this run, and its logged actions answer only the states that it saw; %s", ways)
}
