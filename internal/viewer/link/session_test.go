package link

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"image/gif"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/retick/retick/internal/viewer/testdata/walkers"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/timeline"
)

// start returns a session on a run of walkers that stands at its last step.
func start(t testing.TB, steps int64, values map[string]string) *Session {
	t.Helper()
	tl, err := timeline.New(walkers.Model, sim.Config{Values: values}, timeline.Options{GuardActions: true})
	if err == nil {
		err = tl.Seek(t.Context(), steps, nil)
	}
	if err != nil {
		t.Fatal(err)
	}
	return NewSession(tl)
}

func askBytes(t *testing.T, s *Session, op string, request any) []byte {
	t.Helper()
	body, err := json.Marshal(request)
	if err != nil {
		t.Fatal(err)
	}
	answer, err := s.Ask(t.Context(), Question{Op: op, Body: body, MaySteer: true, Sender: "ada"})
	if err != nil {
		t.Fatalf("%s %s: %v", op, body, err)
	}
	return answer.Body
}

func ask[T any](t *testing.T, s *Session, op string, request any) (answer T) {
	t.Helper()
	if err := json.Unmarshal(askBytes(t, s, op, request), &answer); err != nil {
		t.Fatal(err)
	}
	return answer
}

func headerAt(t *testing.T, s *Session, op string, at Place) header {
	t.Helper()
	h, _ := split(t, askBytes(t, s, op, FrameRequest{Place: at}))
	return h
}

func set(t *testing.T, s *Session, at Place, key, value string) Place {
	t.Helper()
	return ask[Place](t, s, OpInput, InputRequest{Place: at, Inputs: []sim.Input{sim.Set(key, value)}})
}

func equal(t *testing.T, what string, got, want any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

func TestSeekingEqualsRunningStraightThereAndMovesNobodyElse(t *testing.T) {
	s := start(t, 700, nil)
	for _, step := range []int64{5, 699, 300, 299, 0, 700, 513} {
		h := headerAt(t, s, OpFrame, Place{"main", step})
		equal(t, "x", h.Metrics[0].Value, Number(step))
		equal(t, "hash", h.Hash, fmt.Sprintf("%016x", start(t, step, nil).timeline.Hash()))
		equal(t, "the timeline's own step", s.timeline.Current(), int64(700))
	}
	if err := s.Close(); err != nil {
		t.Fatal(err)
	}
	equal(t, "step after Close", headerAt(t, s, OpFrame, Place{"main", 9}).Step, int64(9))
}

func TestALongSeekComesBackInSlices(t *testing.T) {
	s := start(t, 0, map[string]string{"delay_ms": "60"})
	var reached []int64
	for !slices.Contains(reached, 5) {
		reached = append(reached, headerAt(t, s, OpAdvance, Place{"main", 5}).Step)
	}
	if len(reached) < 3 || len(slices.Compact(slices.Clone(reached))) != len(reached) {
		t.Errorf("five steps of 60 ms came in the slices %v", reached)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := s.Ask(ctx, Question{Op: OpAdvance, Body: []byte(`{"branch": "main", "step": 99}`), MaySteer: true})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("an abandoned question gave %v", err)
	}
}

func TestAChangeInThePastForks(t *testing.T) {
	s := start(t, 50, nil)
	fork := set(t, s, Place{"main", 20}, "speed", "3")
	equal(t, "place", fork, Place{"branch-1", 21})
	h := headerAt(t, s, OpAdvance, Place{fork.Branch, 30})
	equal(t, "x", h.Metrics[0].Value, Number(20+3*10))
	equal(t, "speed", h.Live["speed"], "3")
	equal(t, "the old future", headerAt(t, s, OpFrame, Place{"main", 30}).Metrics[0].Value, Number(30))

	status := ask[Status](t, s, OpStatus, nil)
	equal(t, "now", status.Now, Place{"main", 50})
	mark := Mark{20, sim.Input{Kind: "set", Key: "speed", Value: "3", Sender: "ada"}}
	equal(t, "branches", status.Branches, []Branch{
		{Name: "main", Last: 50, Marks: []Mark{}},
		{Name: "branch-1", Parent: "main", Fork: 20, Last: 30, Marks: []Mark{mark}},
	})
	equal(t, "difference", diff(t, s, DiffRequest{"branch-1", "main"}),
		Difference{Change: Change{
			Step: 21, Field: "walkers.position.x", A: "23", B: "21", Text: "walkers.position.x of agent 0: 23 | 21",
		}})

	equal(t, "a change at the end", set(t, s, Place{"main", AtEnd}, "speed", "2"), Place{"main", 51})
	equal(t, "the timeline's own step", s.timeline.Current(), int64(51))
	equal(t, "the config", ask[About](t, s, OpDescribe, nil).Config["speed"], "1")
}

func TestOnlyTheTimelinesOwnStepsGoThroughTheHook(t *testing.T) {
	s := start(t, 5, nil)
	var seen []int64
	hook := func(tl *timeline.Timeline, inputs []sim.Input) error {
		seen = append(seen, tl.Current())
		return tl.Step(inputs...)
	}
	for _, q := range [][2]string{
		{OpAdvance, `{"branch": "main", "step": 6}`},
		{OpInput, `{"branch": "main", "step": 6, "inputs": [{"kind": "clear"}]}`},
		{OpInput, `{"branch": "main", "step": 7, "fork": "b"}`},
		{OpAdvance, `{"branch": "b", "step": 9}`},
	} {
		if _, err := s.Ask(t.Context(), Question{Op: q[0], Body: []byte(q[1]), MaySteer: true, Step: hook}); err != nil {
			t.Fatal(err)
		}
	}
	equal(t, "the hook's steps", seen, []int64{5, 6})
	equal(t, "the timeline", placeOf(s.timeline), Place{"main", 7})
}

func TestHistoryIsTheMetricsOfEachBranch(t *testing.T) {
	s := start(t, 3000, nil)
	fork := set(t, s, Place{"main", 1000}, "speed", "2")
	for headerAt(t, s, OpAdvance, Place{fork.Branch, 2000}).Step < 2000 {
		t.Log("another slice")
	}
	for branch, last := range map[string]int64{"main": 3000, fork.Branch: 2000} {
		var h History
		for !h.Done {
			h = ask[History](t, s, OpHistory, HistoryRequest{branch})
		}
		equal(t, "points", len(h.Steps), int(last/8+1))
		for i, step := range h.Steps {
			x := step
			if branch != "main" {
				x += max(step-1000, 0)
			}
			equal(t, fmt.Sprint(branch, step), h.Series[0].Values[i], Number(x))
		}
	}
}

func TestTwoPagesThatTakeTurnsBothGetTheirHistory(t *testing.T) {
	s := start(t, 8, map[string]string{"delay_ms": "20"})
	fork := set(t, s, Place{"main", 6}, "speed", "2")
	for turn, done := 0, 0; done < 2; turn++ {
		if done++; !ask[History](t, s, OpHistory, HistoryRequest{[]string{fork.Branch, "main"}[turn%2]}).Done {
			done = 0
		}
		if turn > 40 {
			t.Fatal("40 turns were not enough for 9 steps")
		}
	}
}

func TestASavedRecordingHasEveryBranch(t *testing.T) {
	s := start(t, 10, nil)
	set(t, s, Place{"main", 2}, "speed", "3")
	ask[Place](t, s, OpInput, InputRequest{Place: Place{"main", 4}, Fork: "same"})
	tl, err := timeline.Load(askBytes(t, s, OpSave, nil), []sim.Model{walkers.Model}, timeline.Options{})
	if err != nil {
		t.Fatal(err)
	}
	opened := NewSession(tl)
	equal(t, "same as main", diff(t, opened, DiffRequest{"same", "main"}).Equal, true)
	equal(t, "two forks", diff(t, opened, DiffRequest{"same", "branch-1"}).Step, int64(3))
	equal(t, "branches", ask[Status](t, opened, OpStatus, nil).Branches, ask[Status](t, s, OpStatus, nil).Branches)
}

func TestAGIFIsMadeInSlices(t *testing.T) {
	s := start(t, 7, map[string]string{"delay_ms": "30"})
	answer := askBytes(t, s, OpGIF, GIFRequest{"main", 3, 7})
	if _, err := s.Ask(t.Context(), Question{Op: OpGIF, Body: []byte(`{"branch": "main"}`)}); !errors.Is(err, ErrBadRequest) {
		t.Errorf("a second GIF meanwhile gave %v", err)
	}
	for json.Valid(answer) {
		answer = askBytes(t, s, OpGIF, GIFRequest{"main", 3, 7})
	}
	animation, err := gif.DecodeAll(bytes.NewReader(answer))
	if err != nil {
		t.Fatal(err)
	}
	equal(t, "pictures, width, height", []int{len(animation.Image), animation.Config.Width, animation.Config.Height}, []int{5, 640, 320})
}

func TestWrongQuestionsChangeNothing(t *testing.T) {
	s := start(t, 10, nil)
	before := ask[Status](t, s, OpStatus, nil)
	for _, c := range []struct{ op, body, cause string }{
		{"dance", `{}`, `no operation "dance"`},
		{OpFrame, `{`, "is wrong"},
		{OpFrame, `{"brunch": "main"}`, `unknown field "brunch"`},
		{OpFrame, `{"branch": "x"}`, `no branch "x"`},
		{OpFrame, `{"branch": "main", "step": 11}`, "steps 0 to 10"},
		{OpAdvance, `{"branch": "main", "step": -9223372036854775808}`, "steps 0 to 10"},
		{OpHistory, `{}`, `no branch ""`},
		{OpDiff, `{"a": "main", "b": "x"}`, `no branch "x"`},
		{OpGIF, `{"branch": "main", "from": 5, "to": 4}`, "after its end"},
		{OpGIF, `{"branch": "main", "to": 1000000000}`, "steps 0 to 10"},
		{OpInput, `{"branch": "main", "step": 11}`, "steps 0 to 10"},
		{OpInput, `{"branch": "main", "step": 3, "fork": "main"}`, "main"},
		{OpInput, `{"branch": "main", "step": 3, "fork": "b", "inputs": [{"kind": "set", "key": "speed", "value": "9"}]}`, "the most is 5"},
	} {
		_, err := s.Ask(t.Context(), Question{Op: c.op, Body: []byte(c.body), MaySteer: true})
		if !errors.Is(err, ErrBadRequest) || !strings.Contains(err.Error(), c.cause) {
			t.Errorf("%s %s gave %v, want %q", c.op, c.body, err, c.cause)
		}
	}
	for _, op := range []string{OpAdvance, OpInput} {
		_, err := s.Ask(t.Context(), Question{Op: op, Body: []byte(`{"branch": "main", "step": 10}`)})
		equal(t, "a watcher's "+op, err, ErrForbidden)
	}
	equal(t, "status", ask[Status](t, s, OpStatus, nil), before)
}

func FuzzAWatcherChangesNothing(f *testing.F) {
	for _, op := range []string{OpFrame, OpAdvance, OpInput} {
		f.Add(op, `{"branch": "main", "step": 3}`)
	}
	f.Add(OpFrame, `{"branch": "main", "step": 1, "agent": -5}`)
	f.Add(OpGIF, `{"branch": "main", "from": 3, "to": 3}`)
	f.Add(OpDiff, `{"a": "main", "b": "main"}`)
	f.Add(OpHistory, `{"branch": "main"}`)
	f.Fuzz(func(t *testing.T, op, body string) {
		s := start(t, 3, nil)
		_, err := s.Ask(t.Context(), Question{Op: op, Body: []byte(body)})
		if err != nil && !errors.Is(err, ErrBadRequest) && !errors.Is(err, ErrForbidden) {
			t.Error(err)
		}
		equal(t, "branches", s.timeline.Branches(), []timeline.Branch{{Name: "main", End: 3}})
		equal(t, "step", s.timeline.Current(), int64(3))
	})
}

func FuzzASteererLeavesATrueHistory(f *testing.F) {
	f.Add(`{"branch": "main", "step": 1, "fork": "b", "inputs": [{"kind": "add", "args": [1, 2]}]}`, `{"branch": "b", "step": 9}`)
	f.Add(`{"branch": "main", "step": -1, "inputs": [{"kind": "set", "key": "speed", "value": "2"}]}`, `{"branch": "main", "step": 9, "agent": 0}`)
	f.Add(`{"branch": "main", "step": 0, "inputs": [{"kind": "clear"}]}`, `{"branch": "branch-1", "step": 2, "agent": 1}`)
	f.Fuzz(func(t *testing.T, input, advance string) {
		s := start(t, 3, nil)
		for _, q := range []Question{{Op: OpInput, Body: []byte(input)}, {Op: OpAdvance, Body: []byte(advance)}, {Op: OpStatus}} {
			q.MaySteer, q.MaxSteps = true, 5
			before := s.timeline.Branches()
			if _, err := s.Ask(t.Context(), q); errors.Is(err, ErrBadRequest) {
				equal(t, "branches after a refusal", s.timeline.Branches(), before)
			} else if err != nil {
				t.Error(err)
			}
		}
		equal(t, "verify", s.timeline.Verify(t.Context(), nil), nil)
	})
}
