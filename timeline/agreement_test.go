package timeline_test

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/retick/retick/internal/core/buildinfo"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/timeline"
)

type (
	counterKeys struct {
		By    int `default:"1" live:"true"`
		Later int `default:"4" live:"true" optional:"true"`
		Until int
	}
	counter     struct{ X int64 }
	grown       struct{ X, Age int64 }
	herd[A any] struct{ Agents sim.Table[A] }
)

// counters returns a model whose one agent counts, and at the step jumpAt jumps by 1000.
func counters[A any](jumpAt int64, x func(*A) *int64) []sim.Model {
	type context = sim.Context[counterKeys]
	return []sim.Model{sim.Define(sim.Definition[counterKeys, herd[A]]{
		Name: "counters",
		Init: func(_ *context, s *herd[A]) error { s.Agents.Add(*new(A)); return nil },
		Step: func(c *context, s *herd[A]) error {
			if *x(s.Agents.Get(0)) += int64(c.Params.By); c.Step == jumpAt {
				*x(s.Agents.Get(0)) += 1000
			}
			return nil
		},
		Metrics: func(_ *context, s *herd[A], m *sim.Metrics) { m.Count("x", *x(s.Agents.Get(0))) },
		Done:    func(c *context, _ *herd[A]) bool { return c.Step == int64(c.Params.Until) && c.Step > 0 },
	})}
}

func jumping(at int64) []sim.Model { return counters(at, func(c *counter) *int64 { return &c.X }) }

// byAnotherBuild returns the path of 100 steps that bear the fingerprint of another build of this program.
func byAnotherBuild(t *testing.T) string {
	tl := start(t, subject{model: jumping(-1)[0]}, timeline.Options{KeyframeEvery: 10})
	ok(t, tl.Schedule(map[int64][]sim.Input{50: {sim.Set("by", "2")}}))
	ok(t, tl.Seek(t.Context(), 100, nil))
	data := bytesOf(t, tl)
	// The chunk is replaced by one that is not compressed, so the index no longer fits and is left off.
	meta := fmt.Sprintf(`{"model":"counters","revision":1,"config":{"by":"1","gone":"3"},"program":%q}`, buildinfo.Fingerprint()+"0")
	chunks := chunksOf(data)
	data = slices.Concat(data[:60], []byte(meta), data[chunks[0].end:chunks[len(chunks)-2].offset])
	data[21] = 0
	le.PutUint64(data[36:], uint64(len(meta)))
	le.PutUint64(data[44:], uint64(len(meta)))
	mend(data, chunksOf(data)[0])
	path := filepath.Join(t.TempDir(), "old.retick")
	ok(t, os.WriteFile(path, data, 0o666))
	return path
}

func TestAnEditedModelAddsNothingToARecording(t *testing.T) {
	path := byAnotherBuild(t)
	before := get(os.ReadFile(path))(t)
	for _, at := range []int64{1, 37, 100} {
		for _, add := range []func(*timeline.Timeline) error{
			func(tl *timeline.Timeline) error { return tl.Fork("", timeline.ForkOptions{}) },
			func(tl *timeline.Timeline) error { return tl.Step(sim.Set("by", "5")) },
			func(tl *timeline.Timeline) error { return tl.Seek(t.Context(), 101, nil) },
		} {
			tl := get(timeline.Load(before, jumping(at), timeline.Options{}))(t)
			err := add(tl)
			fails(t, err, fmt.Sprintf(`step %d of branch "main" replays to another hash`, at))
			equal(t, errors.Is(err, timeline.ErrModelChanged), true)
			equal(t, fmt.Sprint(tl.Branches()), "[{main  0 100}]")
			// A copy must not pass for this program's.
			fails(t, get(timeline.Load(bytesOf(t, tl), jumping(at), timeline.Options{}))(t).CheckAgreement(t.Context(), nil), "has changed")
		}
		_, err := timeline.Load(before, jumping(at), timeline.Options{NoHistory: true})
		fails(t, err, "has changed")
	}
}

func TestWantOfMemoryIsNotTakenForAnEdit(t *testing.T) {
	need := int64(1 << 30)
	models := []sim.Model{sim.Define(sim.Definition[counterKeys, herd[counter]]{
		Name: "counters",
		Init: func(_ *sim.Context[counterKeys], s *herd[counter]) error { s.Agents.Add(counter{}); return nil },
		Step: func(c *sim.Context[counterKeys], s *herd[counter]) error {
			s.Agents.Get(0).X += int64(c.Params.By)
			return c.CheckMemory(need, "by")
		},
	})}
	tl := get(timeline.Open(byAnotherBuild(t), models, timeline.Options{MaxMemory: 1 << 20}))(t)
	defer tl.Close()
	err := tl.CheckAgreement(t.Context(), nil)
	equal(t, errors.As(err, new(*sim.ConfigError)), true)
	equal(t, errors.Is(err, timeline.ErrModelChanged), false)
	need = 0
	ok(t, tl.CheckAgreement(t.Context(), nil))
}

func TestARebuildThatAgreesIsCheckedOnce(t *testing.T) {
	path := byAnotherBuild(t)
	for _, want := range []int64{100, 0} {
		tl, replayed := get(timeline.OpenAppend(path, jumping(-2), timeline.Options{}))(t), int64(0)
		ok(t, tl.CheckAgreement(t.Context(), func(done, _ int64) { replayed = done }))
		equal(t, replayed, want)
		ok(t, tl.Seek(t.Context(), tl.Branch().End+5, nil))
		ok(t, tl.Verify(t.Context(), nil))
		ok(t, tl.Close())
	}
}

func TestALongLogIsSampledWithAWarning(t *testing.T) {
	data, opts := get(os.ReadFile(byAnotherBuild(t)))(t), timeline.Options{MaxReplay: 24}
	tl := get(timeline.Load(data, jumping(-2), opts))(t)
	ok(t, tl.CheckAgreement(t.Context(), nil))
	fails(t, errors.New(strings.Join(tl.Warnings(), "")), "the 24 of its 100 steps that were replayed agree")
	for _, at := range []int64{3, 44, 95} {
		fails(t, get(timeline.Load(data, jumping(at), opts))(t).CheckAgreement(t.Context(), nil), fmt.Sprint("step ", at))
	}
}

func TestAChangedModelStillShowsItsKeyframes(t *testing.T) {
	path, gained := byAnotherBuild(t), counters(-1, func(g *grown) *int64 { return &g.X })
	_, err := timeline.Open(path, gained, timeline.Options{})
	fails(t, err, `gained "agents.age"`)
	equal(t, errors.Is(err, timeline.ErrModelChanged), true)
	original := get(timeline.Open(path, jumping(-1), timeline.Options{}))(t)
	defer original.Close()
	for metrics, models := range [][]sim.Model{gained, jumping(37)} {
		tl := get(timeline.OpenKeyframes(path, models, timeline.Options{}))(t)
		for step, want := range map[int64]string{40: "agent_id[0]x[40]", 55: "", 60: "agent_id[0]x[70]"} {
			ok(t, tl.Seek(t.Context(), step, nil))
			var rows sim.Rows
			var got bytes.Buffer
			equal(t, sim.Tabulate(tl.World(), "agents", &rows) == nil, tl.Reachable(step))
			for _, c := range rows.Columns {
				fmt.Fprintf(&got, "%s%v", c.Name, c.Ints)
			}
			var m sim.Metrics
			tl.World().Metrics(&m)
			equal(t, got.String(), want)
			equal(t, len(m), min(metrics, len(want)))
			equal(t, tl.Hash(), get(original.HashAt(step))(t))
			equal(t, tl.Values()["by"], map[bool]string{false: "1", true: "2"}[step > 50])
		}
		fails(t, tl.Step(), "can only be looked at")
		fails(t, tl.Fork("", timeline.ForkOptions{}), "can only be looked at")
		ok(t, tl.Close())
	}
}

func TestValuesLeavesOutAnOptionalKeyThatIsUnused(t *testing.T) {
	tl := start(t, subject{model: jumping(-1)[0]}, timeline.Options{})
	equal(t, fmt.Sprint(tl.Values()), "map[by:1 seed:0 until:0]")
	ok(t, tl.Step(sim.Set("later", "0")))
	equal(t, tl.Values()["later"], "0")
	equal(t, start(t, subject{model: jumping(-1)[0], values: map[string]string{"later": "4"}}, timeline.Options{}).Values()["later"], "4")
}

func TestASeekStopsWhereTheModelIsDone(t *testing.T) {
	for _, opts := range []timeline.Options{{}, {NoHistory: true}} {
		tl := start(t, subject{model: jumping(-1)[0], values: map[string]string{"until": "7"}}, opts)
		ok(t, tl.Seek(t.Context(), 7, nil))
		equal(t, tl.Seek(t.Context(), 50, nil), timeline.ErrDone)
		equal(t, tl.Current() == 7 && tl.Target() == 7, true)
	}
}
