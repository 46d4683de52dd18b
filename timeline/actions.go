package timeline

import (
	"slices"
	"strings"

	"github.com/retick/retick/internal/history/recording"
	"github.com/retick/retick/sim"
)

// A model with controllers of its own chooses among them with this live key.
const controllerKey, noController = "controller", "none"

// ActionsError refuses to go on with the logged actions of an outside controller in states that it
// never saw. It is a [sim.ErrRefused], so nothing has changed. See [Options.GuardActions].
type ActionsError struct {
	// Controllers lists the values of the key "controller" that would take over. It may be empty.
	Controllers []string
}

func (e *ActionsError) Error() string {
	ways := "give actions of your own"
	if len(e.Controllers) > 0 {
		ways += ", hand over to a built-in one by setting controller to " + strings.Join(e.Controllers, " or ")
	}
	return "an outside controller drove this run, and its logged actions answer only the states that it saw; " +
		ways + ", or fork with replay_actions to go on with them all the same"
}

// Unwrap returns [sim.ErrRefused].
func (e *ActionsError) Unwrap() error { return sim.ErrRefused }

func (h *history) actionsError() error {
	e := new(ActionsError)
	if p, err := h.desc.Param(controllerKey); err == nil && p.Live {
		e.Controllers = slices.DeleteFunc(slices.Clone(p.Choices), func(name string) bool { return name == noController })
	}
	return e
}

func (h *history) isAction(in sim.Input) bool {
	return slices.ContainsFunc(h.desc.Inputs, func(k sim.InputKind) bool { return k.PerAgent && k.Name == in.Kind })
}

// handsOver reports whether an input gives the agents to one of the model's own controllers.
func handsOver(in sim.Input) bool {
	return in.Kind == sim.SetKind && in.Key == controllerKey && !strings.EqualFold(strings.TrimSpace(in.Value), noController)
}

// takesOver reports whether a branch with that input of its own has no more use for its parent's outside controller.
func (h *history) takesOver(in sim.Input) bool { return handsOver(in) || h.isAction(in) }

func (h *history) guards(b *recording.Branch) bool {
	return h.opts.GuardActions && b.Inherit&recording.InheritStaleActions == 0
}

// checkFresh allows b to inherit logged actions only while it repeats the run that they answered.
func (t *Timeline) checkFresh(b *recording.Branch, own []sim.Input) error {
	source := b.Parent
	for source != nil && source.End <= t.step {
		source = source.Parent
	}
	if source == nil { // They were scheduled ahead, and so answer no state.
		return nil
	}
	seen, err := t.hashAt(source, t.step)
	if err == nil && (seen != t.Hash() || len(own) > 0) {
		return t.actionsError()
	}
	return err
}

// HasActions reports whether the cursor's branch has logged any input of a [sim.InputKind] that is PerAgent.
func (t *Timeline) HasActions() bool { return t.store.HasActions(t.branch, t.isAction) }

// CheckHandOver is for a caller with no controller of its own that is about to go on from the current
// step with those inputs. If an outside controller drove the branch it returns an [*ActionsError], unless
// one of the model's own took over before this step or does so in the inputs.
func (t *Timeline) CheckHandOver(inputs ...sim.Input) error {
	if slices.ContainsFunc(inputs, handsOver) || !t.HasActions() {
		return nil
	}
	// The answer is nearly always in the last few steps, of what may be gigabytes.
	for to := t.branch.End; to > t.First(); to -= recording.ChunkSteps {
		steps, err := t.InputSteps(to-recording.ChunkSteps, to)
		if err != nil {
			return err
		}
		for _, step := range slices.Backward(steps) {
			logged, err := t.Inputs(step)
			switch {
			case err != nil:
				return err
			case slices.ContainsFunc(logged, t.isAction):
				return t.actionsError()
			case step < t.step && slices.ContainsFunc(logged, handsOver):
				return nil
			}
		}
	}
	return nil
}
