package timeline_test

import (
	"bytes"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"testing"

	"github.com/retick/retick/internal/files/atomicfile/powercut"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/swarm"
	"github.com/retick/retick/timeline"
)

func TestEachForkAddsAsMuchToAFileAsTheFirst(t *testing.T) {
	powercut.New(t) // So that no sync waits for a disk.
	path := filepath.Join(t.TempDir(), "forks.retick")
	ok(t, os.WriteFile(path, bytesOf(t, ranTo(t, 9, timeline.Options{})), 0o666))
	var sizes []int64
	for i := range 61 {
		sizes = append(sizes, get(os.Stat(path))(t).Size())
		tl := get(timeline.OpenAppend(path, models, timeline.Options{}))(t)
		equal(t, len(tl.Branches()) == i+1 && len(tl.Warnings()) == 0, true)
		ok(t, tl.Fork("", timeline.ForkOptions{}))
		ok(t, tl.Step())
		ok(t, tl.Close())
	}
	if first, last := sizes[1]-sizes[0], sizes[60]-sizes[59]; last > first+16 {
		t.Errorf("the first fork added %d bytes, and the last %d", first, last)
	}
	// A damaged link in the chain of indexes costs nothing but a warning.
	data := get(os.ReadFile(path))(t)
	for _, c := range chunksOf(data)[20:] {
		if c.kind == 'I' {
			data[c.end-1]++
			break
		}
	}
	tl := get(timeline.Load(data, models, timeline.Options{}))(t)
	equal(t, len(tl.Branches()) == 62 && len(tl.Warnings()) == 1, true)
}

func TestALongLatencyIsNotCopiedAgainAndAgain(t *testing.T) {
	slow := subject{model: swarm.Model, values: map[string]string{"num_agents": "20", "comm_range": "10", "comm_latency_steps": "100000"}}
	tl := start(t, slow, timeline.Options{})
	ok(t, tl.Seek(t.Context(), 4000, nil))
	state := int64(len(tl.Snapshot(nil)))
	if memory, _ := tl.Size(); memory > 6*state {
		t.Errorf("the history takes %d bytes, for a state of %d", memory, state)
	}
}

func TestEverySyncedStepSurvivesAPowerCut(t *testing.T) {
	disk := powercut.New(t)
	path, opts := filepath.Join(disk.Dir, "runs", "run.retick"), timeline.Options{Sync: true, KeyframeEvery: 4}
	inputs := map[int64][]sim.Input{2: {poke(0, 5)}, 7: {poke(0, 3)}}
	want := ranTo(t, 0, timeline.Options{})
	ok(t, want.Schedule(inputs))
	ok(t, want.Seek(t.Context(), 12, nil))

	tl := ranTo(t, 0, opts)
	ok(t, tl.Schedule(inputs))
	ok(t, tl.Record(path, false))
	for step := range int64(10) {
		disk.Mark(step)
		switch step {
		case 3: // A file is replaced by another of the same run, and later opened again.
			copied := get(timeline.Load(bytesOf(t, tl), models, opts))(t)
			ok(t, tl.Close())
			ok(t, copied.Record(path, true))
			tl = copied
		case 6:
			ok(t, tl.Close())
			tl = get(timeline.OpenAppend(path, models, opts))(t)
		}
		ok(t, tl.Seek(t.Context(), step+1, nil))
		ok(t, tl.Flush())
	}
	ok(t, tl.Close())
	for _, cut := range disk.Cuts() {
		for seed := range uint64(4) {
			left := filepath.Join(cut.Folder(t, seed), "runs", "run.retick")
			promised, made := cut.Mark.(int64)
			if _, err := os.Stat(left); err != nil && !made {
				continue
			}
			tl := get(timeline.OpenAppend(left, models, opts))(t)
			equal(t, tl.Branch().End >= promised, true)
			ok(t, tl.Seek(t.Context(), 12, nil))
			equal(t, tl.Hash(), want.Hash()) // Each input was applied once.
			ok(t, tl.Verify(t.Context(), nil))
			ok(t, tl.Close())
		}
	}
}

func TestARecordingKeepsTextsBlanksAndPictures(t *testing.T) {
	file := sim.File{Name: "n", Width: 2, Height: 1, Pixels: []sim.Color{{R: 1, G: 2, B: 3, A: 4}, {}}, Lines: []int{2, 3}, Columns: []sim.Column{
		{Name: "kind", Type: sim.TextColumn, Texts: []string{"scout", ""}}, {Name: "mass", Type: sim.FloatColumn, Floats: []float64{math.NaN(), 2}},
	}}
	config := sim.Config{Values: map[string]string{"notes": "n"}, Files: map[string]sim.File{"notes": file}}
	tl := get(timeline.New(models[0], config, timeline.Options{}))(t)
	loaded := get(timeline.Load(bytesOf(t, tl), models, timeline.Options{}))(t)
	equal(t, fmt.Sprint(loaded.Config().Files["notes"]), fmt.Sprint(file))
	equal(t, len(get(timeline.Diff(t.Context(), tl, loaded))(t).Config), 0)
}

func TestAPanicInAParallelTaskKeepsItsStack(t *testing.T) {
	model := sim.Define(sim.Definition[struct{}, struct{}]{Name: "tasks", Step: func(c *sim.Context[struct{}], _ *struct{}) error {
		c.Parallel(8, explode)
		return nil
	}})
	tl := get(timeline.New(model, sim.Config{Workers: 2}, timeline.Options{NoHistory: true}))(t)
	p, _ := tl.Step().(*timeline.PanicError) //nolint:errorlint // It is not wrapped.
	equal(t, p.Value, "boom")
	equal(t, bytes.Contains(p.Stack, []byte("timeline_test.explode")), true)
}

func explode(int, int) { panic("boom") }
