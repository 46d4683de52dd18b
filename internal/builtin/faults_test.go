package builtin_test

// Each test here is a kind of fault that other engines' users have reported, tried on every model.

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/retick/retick/internal/builtin"
	"github.com/retick/retick/internal/testkit"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/simtest"
	"github.com/retick/retick/timeline"
)

func eachModel(t *testing.T, test func(t *testing.T, model sim.Model)) {
	for _, model := range builtin.Models() {
		t.Run(model.Describe().Name, func(t *testing.T) { test(t, model) })
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// ranTo returns a small world's timeline, with each kind of input on the way.
func ranTo(t *testing.T, model sim.Model, step int64, opts timeline.Options) *timeline.Timeline {
	t.Helper()
	tl, err := timeline.New(model, testkit.Small(model), opts)
	must(t, err)
	must(t, tl.Schedule(testkit.Inputs(model)))
	must(t, tl.Seek(t.Context(), step, nil))
	return tl
}

// Workers, observers, and a restore at every step. The default sizes are large enough to use the workers.
func TestSimtest(t *testing.T) {
	eachModel(t, func(t *testing.T, model sim.Model) {
		simtest.Check(t, model,
			simtest.Options{Config: testkit.Small(model), Inputs: testkit.Inputs(model), Steps: 120, NoScan: true},
			simtest.Options{Steps: 4, NoScan: true})
	})
}

func TestOneHashInFreshProcesses(t *testing.T) {
	var hashes strings.Builder
	for _, model := range builtin.Models() {
		fmt.Fprintf(&hashes, "%s %016x\n", model.Describe().Name, ranTo(t, model, 50, timeline.Options{}).Hash())
	}
	if os.Getenv("RETICK_TEST_CHILD") != "" {
		fmt.Print(hashes.String())
		return
	}
	for i := range 8 {
		child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestOneHashInFreshProcesses$")
		child.Env = append(child.Environ(), "RETICK_TEST_CHILD=1", fmt.Sprint("GOMAXPROCS=", 1+i))
		out, err := child.Output()
		if err != nil || !strings.HasPrefix(string(out), hashes.String()) {
			t.Fatalf("a fresh process gave %v\n%s\nand this one\n%s", err, out, &hashes)
		}
	}
}

// A reset in a used world must bring back every generator, also one that an input has reseeded.
func TestResetRepeatsTheRun(t *testing.T) {
	eachModel(t, func(t *testing.T, model sim.Model) {
		first := ranTo(t, model, 0, timeline.Options{}).Snapshot(nil)
		tl := ranTo(t, model, 60, timeline.Options{NoHistory: true})
		want := tl.Hash()
		must(t, tl.Restart(0, first))
		must(t, tl.Schedule(testkit.Inputs(model)))
		must(t, tl.Seek(t.Context(), 60, nil))
		if tl.Hash() != want {
			t.Errorf("the second run ends at %016x, and the first at %016x", tl.Hash(), want)
		}
	})
}

func agentIDs(tl *timeline.Timeline) []int64 {
	var rows sim.Rows
	tl.World().(sim.Tabulator).Tabulate("agents", &rows)
	ids, _ := rows.Column("agent_id")
	return ids.Ints
}

func TestIDsAfterALoadAreThoseOfTheUnbrokenRun(t *testing.T) {
	births := false
	eachModel(t, func(t *testing.T, model sim.Model) {
		unbroken := ranTo(t, model, 40, timeline.Options{})
		before := agentIDs(unbroken)
		data, err := unbroken.Checkpoint()
		must(t, err)
		loaded, err := timeline.Load(data, builtin.Models(), timeline.Options{})
		must(t, err)
		must(t, unbroken.Seek(t.Context(), 80, nil))
		must(t, loaded.Seek(t.Context(), 80, nil))
		if !slices.Equal(agentIDs(loaded), agentIDs(unbroken)) || loaded.Hash() != unbroken.Hash() {
			t.Errorf("the loaded run has the agents %v, and the unbroken one %v", agentIDs(loaded), agentIDs(unbroken))
		}
		births = births || slices.ContainsFunc(agentIDs(loaded), func(id int64) bool { return !slices.Contains(before, id) })
	})
	if !births {
		t.Error("no model handed out an ID after the load, so nothing was tested")
	}
}

func TestSeekingEqualsRunningStraightThere(t *testing.T) {
	eachModel(t, func(t *testing.T, model sim.Model) {
		tl := ranTo(t, model, 100, timeline.Options{KeyframeEvery: 16})
		for _, step := range []int64{31, 30, 29, 77, 0, 11, 130} {
			must(t, tl.Seek(t.Context(), step, nil))
			if want := ranTo(t, model, step, timeline.Options{NoHistory: true}).Hash(); tl.Hash() != want {
				t.Errorf("a seek to step %d gives %016x, and a straight run %016x", step, tl.Hash(), want)
			}
		}
	})
}

func liveHeap() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC() // The second one empties the pools.
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

// Even 8 bytes kept for each step would come to 57 kB.
func TestMemoryIsFlatAtTenTimesTheSteps(t *testing.T) {
	eachModel(t, func(t *testing.T, model sim.Model) {
		tl := ranTo(t, model, 0, timeline.Options{})
		must(t, tl.Record(filepath.Join(t.TempDir(), "long.retick"), false))
		defer tl.Close()
		flushOften := func(step int64) {
			if step%4 == 0 {
				must(t, tl.Flush())
			}
		}
		var heap [2]int64
		for i, step := range []int64{800, 8000} {
			must(t, tl.Seek(t.Context(), step, flushOften))
			heap[i] = liveHeap()
		}
		if grown := heap[1] - heap[0]; grown > 40<<10 {
			t.Errorf("the heap grew by %d bytes", grown)
		}
	})
}
