package timeline_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/retick/retick/internal/core/state"
	"github.com/retick/retick/internal/testkit"
	"github.com/retick/retick/rng"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/swarm"
	"github.com/retick/retick/timeline"
)

// A subject is a model to walk over, with the inputs that it always takes.
type subject struct {
	model  sim.Model
	values map[string]string
	input  func(r *rng.Stream) sim.Input
}

var walkers = subject{testkit.Model, nil, func(r *rng.Stream) sim.Input {
	return []sim.Input{
		sim.Set("drift", fmt.Sprint(r.IntN(1000))),
		sim.Set("seed", fmt.Sprint(r.IntN(1000))),
		{Kind: "poke", Args: []float64{0, float64(r.IntN(1000))}, Sender: "ann"},
		{Kind: "actions", Args: []float64{float64(r.IntN(1000)), 2}},
	}[r.IntN(4)]
}}

var crowd = subject{swarm.Model, testkit.Small(swarm.Model).Values, func(r *rng.Stream) sim.Input {
	return []sim.Input{
		sim.Set("comm_loss_prob", fmt.Sprint(r.Float64())),
		sim.Set("seed", fmt.Sprint(r.IntN(1000))),
		sim.Set("ctl_cohesion", fmt.Sprint(r.Float64())),
		{Kind: "actions", Args: []float64{r.Float64(), 0, 1}, Agents: []int64{3}},
	}[r.IntN(4)]
}}

// A line is the test's own account of a branch, written from the manual's rules.
type line struct {
	parent  *line
	inherit bool
	start   int
	steps   [][]sim.Input // from step 0, shared ones too
	own     map[int][]sim.Input
}

// next returns the inputs that the line takes at a step past its end.
func (l *line) next(step int, own []sim.Input) []sim.Input {
	if !l.inherit {
		return own
	}
	var offered, taken []sim.Input
	if step < len(l.parent.steps) {
		offered = l.parent.steps[step]
	} else {
		offered = l.parent.next(step, nil)
	}
	sets := slices.Concat(append(slices.Collect(maps.Values(l.own)), own)...)
	for _, in := range offered {
		if !slices.ContainsFunc(sets, func(o sim.Input) bool { return o.Kind == sim.SetKind && o.Key == in.Key }) &&
			!slices.ContainsFunc(own, func(o sim.Input) bool { return o.Kind == "actions" && in.Kind == "actions" }) {
			taken = append(taken, in)
		}
	}
	return append(taken, own...)
}

func (l *line) grow(own ...sim.Input) {
	step := len(l.steps)
	l.steps, l.own[step] = append(l.steps, l.next(step, own)), own
}

func (l *line) fork(step int, inherit bool) *line {
	return &line{parent: l, inherit: inherit, start: step, steps: slices.Clone(l.steps[:step]), own: map[int][]sim.Input{}}
}

// straight returns the hash of a bare world that takes those steps.
func straight(t testing.TB, s subject, steps [][]sim.Input) uint64 {
	t.Helper()
	w := get(s.model.New(sim.Config{Values: s.values}))(t)
	for _, inputs := range steps {
		ok(t, w.Step(inputs))
	}
	return get(state.PlanOf(w.State()))(t).Hash(w.State())
}

type walk struct {
	*testing.T
	subject
	r     *rng.Stream
	opts  timeline.Options
	tl    *timeline.Timeline
	lines map[string]*line
	path  string // while recording
	reach int
}

func (w *walk) line() *line { return w.lines[w.tl.Branch().Name] }

func (w *walk) seek(name string, target int) {
	ok(w, w.tl.SeekBranch(w.Context(), name, int64(target), nil))
	for l := w.line(); len(l.steps) < target; {
		l.grow()
	}
	equal(w, w.tl.Current(), int64(target))
}

func (w *walk) act() {
	l, name, step := w.line(), w.tl.Branch().Name, int(w.tl.Current())
	switch w.r.IntN(13) {
	case 0:
		ok(w, w.tl.Step())
		if step == len(l.steps) {
			l.grow()
		}
	case 1, 2:
		in := w.input(w.r)
		ok(w, w.tl.Step(in))
		if now := w.tl.Branch().Name; now != name {
			w.lines[now] = l.fork(step, true)
		}
		if step == len(w.line().steps) {
			w.line().grow(in)
		}
	case 3, 4:
		w.seek(name, w.r.IntN(len(l.steps)+w.reach))
	case 5:
		w.seek(name, len(l.steps))
	case 6:
		for stride, n := 1+w.r.IntN(2), w.r.IntN(20); n > 0 && step >= stride; n-- {
			step -= stride
			w.seek(name, step)
		}
	case 7:
		drop := w.r.Chance(0.3)
		ok(w, w.tl.Fork("", timeline.ForkOptions{DropInputs: drop}))
		w.lines[w.tl.Branch().Name] = l.fork(step, !drop)
	case 8:
		b := w.tl.Branches()[w.r.IntN(len(w.lines))]
		w.seek(b.Name, w.r.IntN(int(b.End)+1))
	case 9:
		w.reload()
		w.seek(name, step)
	case 10:
		if to := max(step-w.r.IntN(w.reach), l.start); w.tl.Rollback(int64(to)) == nil {
			l.steps = l.steps[:to]
			maps.DeleteFunc(l.own, func(step int, _ []sim.Input) bool { return step >= to })
		}
	case 11:
		ctx, cancel := context.WithCancel(w.Context())
		defer cancel()
		if err := w.tl.Seek(ctx, int64(w.r.IntN(len(l.steps)+1)), func(int64) { cancel() }); !errors.Is(err, context.Canceled) {
			ok(w, err)
		}
	case 12:
		loaded := get(timeline.Load(get(w.tl.Checkpoint())(w), []sim.Model{w.model}, w.opts))(w)
		ok(w, loaded.Step())
		equal(w, loaded.Hash(), straight(w, w.subject, append(slices.Clone(l.steps[:step]), nil)))
	}
}

// reload saves the history and opens it again, through bytes or a file.
func (w *walk) reload() {
	models := []sim.Model{w.model}
	switch {
	case w.path != "" && w.r.Chance(0.7):
		ok(w, w.tl.Close())
		w.tl = get(timeline.OpenAppend(w.path, models, w.opts))(w)
	case w.path != "":
		ok(w, w.tl.Flush())
		data := get(os.ReadFile(w.path))(w)
		ok(w, w.tl.Close())
		w.tl, w.path = get(timeline.Load(data, models, w.opts))(w), ""
	case w.r.Chance(0.5):
		w.path = filepath.Join(w.TempDir(), "walk.retick")
		ok(w, w.tl.Record(w.path, false))
	default:
		var out bytes.Buffer
		get(w.tl.WriteTo(&out))(w)
		w.tl = get(timeline.Load(out.Bytes(), models, w.opts))(w)
	}
}

func randomWalks(t *testing.T, s subject, walks, actions, reach int) {
	for seed := range walks {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			w := &walk{T: t, subject: s, r: rng.NewKey(int64(seed)).Stream(), reach: reach}
			w.lines = map[string]*line{timeline.Main: {own: map[int][]sim.Input{}}}
			size := len(start(t, s, timeline.Options{}).Snapshot(nil))
			w.opts = timeline.Options{KeyframeEvery: int64(1 + w.r.IntN(24)), KeyframeMemory: int64(1 + w.r.IntN(24*size))}
			w.tl = start(t, s, w.opts)
			for range actions {
				w.act()
				equal(t, w.tl.Branch().End, int64(len(w.line().steps)))
				equal(t, w.tl.Hash(), straight(t, s, w.line().steps[:w.tl.Current()]))
			}
			ok(t, w.tl.Verify(t.Context(), nil))
			ok(t, w.tl.Close())
		})
	}
}

func TestRandomWalksLandOnTheHashOfAStraightRun(t *testing.T) {
	t.Run("short", func(t *testing.T) { randomWalks(t, walkers, 40, 100, 20) })
	t.Run("across chunks", func(t *testing.T) { randomWalks(t, walkers, 8, 60, 400) })
	t.Run("swarm", func(t *testing.T) { randomWalks(t, crowd, 8, 60, 20) })
}

// The walks over the swarm are worth something only if they stop in mid-contact and with bundles in flight.
func TestTheCrowdAlwaysHasBundlesInFlightAndMostlyContacts(t *testing.T) {
	tl, touching := start(t, crowd, timeline.Options{}), 0
	ok(t, tl.Seek(t.Context(), 100, func(int64) {
		var metrics sim.Metrics
		tl.World().Metrics(&metrics)
		contacts, _ := metrics.Get("collisions_last_step")
		flying, _ := metrics.Get("comm_bytes_in_flight")
		equal(t, flying.Value > 0, true)
		touching += min(int(contacts.Value), 1)
	}))
	if touching < 50 {
		t.Errorf("agents collide in only %d steps of 100", touching)
	}
}
