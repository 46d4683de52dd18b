package timeline_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/timeline"
)

func TestBranchesShareTheirCommonHistory(t *testing.T) {
	tl := ranTo(t, 5000, timeline.Options{})
	alone := len(bytesOf(t, tl))
	for range 5 {
		ok(t, tl.SeekBranch(t.Context(), timeline.Main, 4990, nil))
		ok(t, tl.Step(poke(0, 1)))
	}
	equal(t, tl.Branch(), timeline.Branch{Name: "branch-5", Parent: "main", Start: 4990, End: 4991})
	if all := len(bytesOf(t, tl)); all > alone+2000 {
		t.Errorf("five short branches took the file from %d to %d bytes", alone, all)
	}
}

func TestRepeatingTheLoggedInputStartsNoBranch(t *testing.T) {
	tl := ranTo(t, 5, timeline.Options{})
	ok(t, tl.Step(poke(0, 1)))
	ok(t, tl.Seek(t.Context(), 5, nil))
	ok(t, tl.Step(poke(0, 1)))
	equal(t, len(tl.Branches()), 1)
}

func TestBranchNames(t *testing.T) {
	tl := ranTo(t, 5, timeline.Options{})
	for _, name := range []string{"a@b", "a/b", "a b", "\x1b[2J", strings.Repeat("x", 65)} {
		fails(t, tl.Fork(name, timeline.ForkOptions{}), "cannot name a branch")
	}
	fails(t, tl.Fork("main", timeline.ForkOptions{}), "already")
	ok(t, tl.Fork("été_loss=0.5", timeline.ForkOptions{}))
	fails(t, tl.SeekBranch(t.Context(), "ete", 0, nil), `no branch "ete", only main, été_loss=0.5`)
}

func TestWhatABranchInherits(t *testing.T) {
	actions := sim.Input{Kind: "actions", Args: []float64{1}}
	for opts, want := range map[timeline.ForkOptions]string{
		{}: "set births, poke , actions ", {DropActions: true}: "set births, poke ", {DropInputs: true}: "",
	} {
		tl := ranTo(t, 20, timeline.Options{})
		ok(t, tl.Step(sim.Set("drift", "9"), sim.Set("births", "0"), poke(0, 1), actions))
		ok(t, tl.Seek(t.Context(), 10, nil))
		ok(t, tl.Fork("b", opts))
		ok(t, tl.Step(sim.Set("drift", "2")))
		tl = get(timeline.Load(bytesOf(t, tl), models, timeline.Options{}))(t)
		ok(t, tl.SeekBranch(t.Context(), "b", 30, nil))
		var got []string
		for _, in := range get(tl.Inputs(20))(t) {
			got = append(got, in.Kind+" "+in.Key)
		}
		equal(t, strings.Join(got, ", "), want)
		equal(t, tl.HasActions(), opts == timeline.ForkOptions{})
		ok(t, tl.SeekBranch(t.Context(), "main", 0, nil))
		equal(t, fmt.Sprint(get(tl.InputSteps(0, 99))(t)), "[20]")
	}
}

func TestAnInheritedInputThatIsRefusedIsLeftOut(t *testing.T) {
	tl := ranTo(t, 0, timeline.Options{})
	ok(t, tl.Step(sim.Set("births", "1")))
	ok(t, tl.Step(poke(6, 1), poke(0, 1))) // Walker 6 has just been born.
	ok(t, tl.Seek(t.Context(), 0, nil))
	ok(t, tl.Step(sim.Set("births", "0")))
	ok(t, tl.Step())
	equal(t, fmt.Sprint(get(tl.Inputs(1))(t)), fmt.Sprint([]sim.Input{poke(0, 1)}))
	fails(t, errors.New(tl.Warnings()[0]), "inherited at step 1 was left out: input refused: there is no walker 6")
}

func TestRollbackReplacesAGuessCheaply(t *testing.T) {
	steps := 0
	counted := countingModel{models[0], &steps}
	tl, truth := get(timeline.New(counted, sim.Config{}, timeline.Options{}))(t), ranTo(t, 0, timeline.Options{})
	for truth.Current() < 600 {
		ok(t, tl.Seek(t.Context(), truth.Current()+8, nil))
		ok(t, tl.Rollback(truth.Current()))
		for _, side := range []*timeline.Timeline{tl, truth} {
			ok(t, side.Step(poke(0, 3)))
			ok(t, side.Step())
		}
		equal(t, tl.Hash(), truth.Hash())
	}
	equal(t, len(tl.Branches()), 1)
	equal(t, steps <= 300*(8+2+2), true)
	ok(t, tl.Verify(t.Context(), nil))

	ok(t, tl.Fork("b", timeline.ForkOptions{}))
	fails(t, tl.Rollback(599), "has steps 600 to 600")
	ok(t, tl.SeekBranch(t.Context(), timeline.Main, 600, nil))
	fails(t, tl.Rollback(599), `branch "b" starts after it`)
}

type countingModel struct {
	sim.Model
	steps *int
}

type countingWorld struct {
	sim.World
	steps *int
}

func (m countingModel) New(c sim.Config) (sim.World, error) {
	w, err := m.Model.New(c)
	return countingWorld{w, m.steps}, err
}

func (w countingWorld) Step(inputs []sim.Input) error {
	*w.steps++
	return w.World.Step(inputs)
}

func TestTwoCursorsGrowTwoBranchesSideBySide(t *testing.T) {
	left := ranTo(t, 100, timeline.Options{})
	right := get(left.Cursor())(t)
	ok(t, right.Fork("right", timeline.ForkOptions{}))
	ok(t, right.Step(timeline.Reseed(models[0], 4)...))
	for left.Current() < 700 {
		ok(t, left.Step())
		ok(t, right.Step())
	}
	want := ranTo(t, 100, timeline.Options{NoHistory: true})
	ok(t, want.Step(sim.Set("seed", "4")))
	ok(t, want.Seek(t.Context(), 701, nil))
	equal(t, right.Hash(), want.Hash())
	equal(t, left.Hash(), ranTo(t, 700, timeline.Options{NoHistory: true}).Hash())
	ok(t, right.Close())
	ok(t, left.Verify(t.Context(), nil))
}
