package timeline_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/timeline"
)

func TestAForkEqualsTheSameChangeMadeLiveAndDiffNamesIt(t *testing.T) {
	change := sim.Set("drift", "4")
	live := ranTo(t, 0, timeline.Options{})
	ok(t, live.Schedule(map[int64][]sim.Input{300: {change}}))
	ok(t, live.Seek(t.Context(), 500, nil))

	main := ranTo(t, 500, timeline.Options{})
	fork := get(main.Cursor())(t)
	ok(t, fork.Seek(t.Context(), 300, nil))
	ok(t, fork.Step(change))
	ok(t, fork.Seek(t.Context(), 500, nil))
	equal(t, get(timeline.Diff(t.Context(), live, fork))(t).Equal, true)
	equal(t, get(timeline.Diff(t.Context(), main, ranTo(t, 500, timeline.Options{})))(t).Equal, true)

	c := get(timeline.Diff(t.Context(), main, fork))(t)
	first := c.Fields[0]
	equal(t, fmt.Sprint(c.Equal, c.Step, " ", first.Field, " ", first.Agent), "false 301 walkers.x 0")
	equal(t, first.B.(int64)-first.A.(int64), 3)
	equal(t, c.Fields[len(c.Fields)-1].Field, "params.drift")
	equal(t, fmt.Sprint(c.Inputs), fmt.Sprint([]timeline.InputDifference{{Step: 300, B: []sim.Input{change}}}))
	equal(t, main.Current()+fork.Current(), 1000)
}

type gate struct {
	Opens int64 `live:"true"`
}

func TestDiffFollowsAChangedKeyToItsFirstEffect(t *testing.T) {
	model := sim.Define(sim.Definition[gate, account]{Name: "gate", Step: func(c *sim.Context[gate], s *account) error {
		if c.Step == c.Params.Opens {
			s.Balance++
		}
		return nil
	}})
	a, b := start(t, subject{model: model}, timeline.Options{}), start(t, subject{model, map[string]string{"opens": "17"}, nil}, timeline.Options{})
	ok(t, errors.Join(a.Seek(t.Context(), 30, nil), b.Seek(t.Context(), 20, nil)))
	c := get(timeline.Diff(t.Context(), a, b))(t)
	equal(t, fmt.Sprint(c.Step, c.Fields, c.EffectStep, *c.Effect, c.Config), "0 [{params.opens [] -1 0 17  [] []}] 17 {balance [] -1 0 1  [] []} [{opens 0 17}]")
	fails(t, errors.New(c.Warnings[0]), "only those in both are compared")

	_, err := timeline.Diff(t.Context(), a, ranTo(t, 1, timeline.Options{}))
	fails(t, err, "one run is of gate and the other of walkers")
	ok(t, a.Restart(30, nil))
	_, err = timeline.Diff(t.Context(), a, b)
	fails(t, err, "no step in common")
}

// otherCPU is the bank as a CPU would run it that gets step 21 wrong.
var otherCPU = sim.Define(sim.Definition[savings, account]{Name: "bank", Step: func(c *sim.Context[savings], s *account) error {
	if s.Balance += c.Params.Deposit; c.Step == 21 {
		s.Balance++
	}
	return nil
}})

func TestARecordingThatThisBuildCannotReproduce(t *testing.T) {
	opts := timeline.Options{KeyframeEvery: 16}
	here, there := start(t, subject{model: bank}, opts), start(t, subject{model: otherCPU}, opts)
	ok(t, errors.Join(here.Seek(t.Context(), 60, nil), there.Seek(t.Context(), 60, nil)))
	loaded := get(timeline.Load(bytesOf(t, there), []sim.Model{bank}, timeline.Options{}))(t)

	mismatch, found := errors.AsType[*timeline.MismatchError](loaded.Verify(t.Context(), nil))
	equal(t, found && mismatch.Step == 21, true)
	fails(t, loaded.Seek(t.Context(), 25, nil), "step 25 of branch \"main\" replays to the hash")
	equal(t, [2]uint64{uint64(loaded.Current()), loaded.Hash()}, [2]uint64{0, get(here.HashAt(0))(t)})
	ok(t, loaded.Seek(t.Context(), 40, nil))

	c := get(timeline.Diff(t.Context(), here, loaded))(t)
	equal(t, fmt.Sprint(c.Step, c.FieldsStep, c.Fields), "21 32 [{balance [] -1 320 321  [] []}]")
	equal(t, strings.Contains(c.Warnings[0], "this build cannot reproduce B"), true)
	equal(t, strings.Contains(c.Warnings[1], "nearest stored keyframe, at step 32"), true)
}

func TestDiffBranchesLetsTheRunGoOnMeanwhile(t *testing.T) {
	tl := ranTo(t, 30, timeline.Options{})
	ok(t, tl.Seek(t.Context(), 20, nil))
	ok(t, tl.Step(poke(0, 5)))
	pauses := int64(0)
	c := get(tl.DiffBranches(t.Context(), timeline.Main, "branch-1", func() {
		pauses++
		ok(t, tl.Step())
	}))(t)
	equal(t, c.Step == 21 && c.Fields[0].Agent == 0 && c.Fields[0].B.(int64)-c.Fields[0].A.(int64) == 5, true)
	equal(t, pauses > 0 && tl.Current() == 21+pauses, true)
}
