package timeline_test

import (
	"bytes"
	"context"
	"errors"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/timeline"
)

func TestAFailedStepLeavesTheLastGoodState(t *testing.T) {
	for _, past := range []int64{30, 12} {
		tl := ranTo(t, 30, timeline.Options{KeyframeEvery: 8})
		ok(t, tl.Seek(t.Context(), past, nil))
		good := tl.Snapshot(nil)
		equal(t, errors.Is(tl.Step(poke(1e6, 1)), sim.ErrRefused), true)
		fails(t, tl.Step(sim.Input{Kind: "fail", Args: []float64{0}}), "asked to fail")
		equal(t, errors.As(tl.Step(sim.Input{Kind: "fail", Args: []float64{1}}), new(*timeline.PanicError)), true)
		equal(t, tl.Current(), past)
		equal(t, bytes.Equal(tl.Snapshot(nil), good), true)
		equal(t, len(tl.Branches()), 1)
		ok(t, tl.Seek(t.Context(), 40, nil))
		equal(t, tl.Hash(), ranTo(t, 40, timeline.Options{}).Hash())
	}
}

func TestWithoutHistory(t *testing.T) {
	tl := ranTo(t, 700, timeline.Options{NoHistory: true})
	equal(t, errors.Is(tl.Seek(t.Context(), 5, nil), timeline.ErrNoHistory), true)
	equal(t, errors.Is(tl.Fork("", timeline.ForkOptions{}), timeline.ErrNoHistory), true)
	good, loaded := tl.Snapshot(nil), get(timeline.Load(bytesOf(t, tl), models, timeline.Options{}))(t)
	equal(t, loaded.First(), 700)
	equal(t, loaded.Hash(), tl.Hash())

	fails(t, tl.Step(sim.Input{Kind: "fail", Args: []float64{1}}), "panicked")
	fails(t, tl.Step(), "spoiled")
	_, err := tl.Checkpoint()
	fails(t, err, "spoiled")
	ok(t, tl.Restart(700, good))
	ok(t, tl.Step())

	last := get(timeline.Load(bytesOf(t, ranTo(t, 701, timeline.Options{})), models, timeline.Options{NoHistory: true}))(t)
	equal(t, last.Hash(), tl.Hash())
}

func TestRestartStartsANewHistoryOrChangesNothing(t *testing.T) {
	other, tl := ranTo(t, 50, timeline.Options{}), ranTo(t, 9, timeline.Options{})
	before, snapshot := tl.Snapshot(nil), other.Snapshot(nil)
	fails(t, tl.Restart(50, snapshot[:len(snapshot)-3]), "cut short")
	equal(t, bytes.Equal(tl.Snapshot(nil), before), true)
	equal(t, tl.First(), 0)

	ok(t, tl.Restart(50, snapshot))
	fails(t, tl.Seek(t.Context(), 49, nil), "starts at step 50")
	ok(t, tl.Seek(t.Context(), 400, nil))
	ok(t, tl.Seek(t.Context(), 60, nil))
	equal(t, tl.Hash(), ranTo(t, 60, timeline.Options{}).Hash())
}

func TestACancelledSeekKeepsItsTargetAndGoesOn(t *testing.T) {
	tl := ranTo(t, 200, timeline.Options{})
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	err := tl.Seek(ctx, 100, func(step int64) {
		if step == 60 {
			cancel()
		}
	})
	equal(t, errors.Is(err, context.Canceled), true)
	equal(t, [2]int64{tl.Current(), tl.Target()}, [2]int64{60, 100})
	equal(t, computed(t, tl, 100), 40)
}

// computed counts the steps that a seek takes.
func computed(t *testing.T, tl *timeline.Timeline, target int64) (steps int) {
	ok(t, tl.Seek(t.Context(), target, func(int64) { steps++ }))
	return steps
}

func TestPlayingBackwardsReplaysEachStepAboutOnce(t *testing.T) {
	size := int64(len(ranTo(t, 100, timeline.Options{}).Snapshot(nil)))
	for budget, most := range map[int64]int{0: 1, 100 * size: 2, 30 * size: 5} {
		tl, steps := ranTo(t, 2000, timeline.Options{KeyframeMemory: budget}), 0
		for step := int64(1999); step >= 0; step-- {
			steps += computed(t, tl, step)
		}
		if steps > most*2000 {
			t.Errorf("with a budget of %d, going back 2000 steps took %d", budget, steps)
		}
	}
}

func TestKeyframesThinOutWithinTheBudgetAndStayDenseNearTheCursor(t *testing.T) {
	const budget, steps = 128 << 10, 20_000
	tl := ranTo(t, steps, timeline.Options{KeyframeMemory: budget, KeyframeEvery: 8})
	with, _ := tl.Size()
	without, _ := ranTo(t, steps, timeline.Options{KeyframeMemory: 1}).Size()
	if used := with - without; used > budget || used < budget/2 {
		t.Errorf("keyframes take %d bytes of %d", used, budget)
	}
	near, far := computed(t, tl, steps-20), computed(t, tl, steps/3)
	if near > 32 || far > steps/10 {
		t.Errorf("a near seek took %d steps and a far one %d", near, far)
	}
}

func TestASteadyStepAllocatesNothing(t *testing.T) {
	for _, recorded := range []bool{false, true} {
		tl := get(timeline.New(bank, sim.Config{}, timeline.Options{}))(t)
		if recorded {
			ok(t, tl.Record(filepath.Join(t.TempDir(), "run.retick"), false))
		}
		equal(t, testing.AllocsPerRun(5000, func() { _ = tl.Step() }), 0)
		equal(t, tl.Current(), 5001)
		ok(t, tl.Close())
	}
}

func TestMaxReplayBoundsASeek(t *testing.T) {
	data := bytesOf(t, ranTo(t, 900, timeline.Options{KeyframeEvery: 5000}))
	tl := get(timeline.Load(data, models, timeline.Options{MaxReplay: 100}))(t)
	fails(t, tl.Seek(t.Context(), 500, nil), "500 steps from a keyframe, over the limit of 100")
	ok(t, tl.Seek(t.Context(), 100, nil))
	ok(t, tl.Seek(t.Context(), timeline.End, nil))
}

func TestARecordingCarriesItsFilesAndTheKeysThatWereSet(t *testing.T) {
	notes := sim.File{Name: "gone.csv", Text: "é\x00\xff", Lines: []int{2}, Columns: []sim.Column{{Name: "x", Type: sim.FloatColumn, Floats: []float64{0.1}}}}
	config := sim.Config{Values: map[string]string{"drift": "1", "notes": "gone.csv"}, Files: map[string]sim.File{"notes": notes}}
	tl := get(timeline.Load(bytesOf(t, get(timeline.New(models[0], config, timeline.Options{}))(t)), models, timeline.Options{}))(t)
	if !reflect.DeepEqual(tl.Config(), config) {
		t.Errorf("got %+v", tl.Config())
	}
	ok(t, tl.Step(sim.Set("drift", "4")))
	equal(t, tl.Values()["drift"]+tl.Values()["walkers"], "46")
}
