package timeline_test

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/swarm"
	"github.com/retick/retick/timeline"
)

var (
	guarded = timeline.Options{GuardActions: true}
	talkers = subject{model: swarm.Model, values: map[string]string{
		"num_agents": "2", "bound": "5", "comm_range": "50", "comm_message_size": "1", "fault_prob": "0",
	}}
	jam = sim.Set("comm_loss_prob", "1")
)

func push(by float64) sim.Input {
	return sim.Input{Kind: "actions", Args: []float64{by, 0, 0, 0, by, 0}}
}

func say(word float64) sim.Input { return sim.Input{Kind: "messages", Args: []float64{word, word}} }

// driven returns a run that an outside controller drove for 8 steps, at step 3, and what it was given.
func driven(t *testing.T) (*timeline.Timeline, [][]sim.Input) {
	tl := start(t, talkers, guarded)
	var steps [][]sim.Input
	for i := range 8 {
		steps = append(steps, []sim.Input{push(float64(i)), say(float64(i))})
		ok(t, tl.Step(steps[i]...))
	}
	ok(t, tl.Seek(t.Context(), 3, nil))
	return tl, steps
}

func TestABranchThatTakesOverInheritsNothingOfTheOldController(t *testing.T) {
	for _, first := range [][]sim.Input{{push(-1)}, {jam, push(-1)}, {sim.Set("controller", "flocking")}} {
		for _, fork := range []bool{false, true} {
			tl, steps := driven(t)
			if fork {
				ok(t, tl.Fork("", timeline.ForkOptions{}))
			}
			ok(t, tl.Step(first...))
			ok(t, tl.Step())
			tl = get(timeline.Load(bytesOf(t, tl), []sim.Model{swarm.Model}, guarded))(t)
			ok(t, tl.SeekBranch(t.Context(), "branch-1", 7, nil))
			equal(t, tl.Hash(), straight(t, talkers, append(steps[:3], first, nil, nil, nil)))
		}
	}
}

func TestLoggedActionsServeOnlyTheStatesThatTheyAnswered(t *testing.T) {
	tl, steps := driven(t)
	before := tl.Hash()
	refusal, _ := errors.AsType[*timeline.ActionsError](tl.Step(jam))
	fails(t, refusal, "setting controller to random or flocking")
	equal(t, errors.Is(refusal, sim.ErrRefused) && tl.Hash() == before && len(tl.Branches()) == 1, true)
	fails(t, tl.CheckHandOver(jam), "an outside controller drove this run")
	ok(t, tl.CheckHandOver(sim.Set("controller", "flocking")))

	ok(t, tl.Fork("same", timeline.ForkOptions{}))
	ok(t, tl.Seek(t.Context(), 8, nil))
	equal(t, tl.Hash(), straight(t, talkers, steps))

	ok(t, tl.Seek(t.Context(), 3, nil))
	ok(t, tl.Fork("replayed", timeline.ForkOptions{ReplayActions: true}))
	ok(t, tl.Step(jam))
	tl = get(timeline.Load(bytesOf(t, tl), []sim.Model{swarm.Model}, guarded))(t)
	ok(t, tl.SeekBranch(t.Context(), "replayed", 8, nil))
	steps[3] = append(steps[3], jam)
	equal(t, tl.Hash(), straight(t, talkers, steps))
}

func TestABranchThatDiffersStopsAtTheFirstLoggedAction(t *testing.T) {
	tl := ranTo(t, 10, guarded)
	ok(t, tl.Step(sim.Input{Kind: "actions", Args: []float64{1}}))
	ok(t, tl.Seek(t.Context(), 2, nil))
	ok(t, tl.Step(poke(0, 5)))
	fails(t, tl.Seek(t.Context(), 20, nil), "give actions of your own, or fork with replay_actions")
	equal(t, tl.Current(), 10)
	ok(t, tl.Fork("on", timeline.ForkOptions{ReplayActions: true}))
	ok(t, tl.Step())
	equal(t, len(get(tl.Inputs(10))(t)), 1)
}

func TestSiftingLeavesOutOnlyTheInputsThatFail(t *testing.T) {
	crash := sim.Input{Kind: "fail", Args: []float64{1}}
	tl := ranTo(t, 9, timeline.Options{})
	ok(t, tl.Seek(t.Context(), 5, nil))
	before := tl.Hash()
	fails(t, tl.Try(crash), "asked to")
	ok(t, tl.Try(poke(0, 1)))
	_, err := tl.StepSifted([]sim.Input{crash}, []sim.Input{poke(0, 1)})
	fails(t, err, "asked to")
	equal(t, tl.Hash() == before && len(tl.Branches()) == 1, true)

	refusals := get(tl.StepSifted([]sim.Input{poke(0, 1)}, []sim.Input{poke(0, 2), poke(99, 1), crash, poke(0, 3)}))(t)
	equal(t, fmt.Sprint(refusals), "[<nil> input refused: there is no walker 99 the model panicked: asked to <nil>]")
	equal(t, tl.Hash(), straight(t, walkers, append(make([][]sim.Input, 5), []sim.Input{poke(0, 1), poke(0, 2), poke(0, 3)})))
	ok(t, tl.Verify(t.Context(), nil))
}

func TestSeekUntilTakesAStepEvenPastItsDeadline(t *testing.T) {
	tl := ranTo(t, 0, timeline.Options{})
	for step := range int64(3) {
		equal(t, get(tl.SeekUntil(t.Context(), time.Time{}, timeline.Main, 3, nil))(t), step == 2)
		equal(t, tl.Current(), step+1)
	}
}
