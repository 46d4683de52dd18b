package server

import (
	"fmt"
	"testing"

	"github.com/retick/retick/client"
	"github.com/retick/retick/internal/viewer/link"
	"github.com/retick/retick/timeline"
)

func TestThePlainViewerStepsAWorldThatClientsShare(t *testing.T) {
	r := start(t, Options{})
	path := r.createOf("fish", pond)
	var clients []*client.Client
	for _, mode := range liveModes {
		clients = append(clients, joinLive(t, r.url+path, client.Options{Mode: mode}))
	}
	raw := dialRaw(t, r.caller, path)
	raw.queue(t, 3, crumb(7))
	const food = `"inputs": [{"kind": "food", "args": [1, 5]}]`
	for _, move := range []struct {
		op, body string
		step     int64
	}{
		{"advance", `"branch": "main", "step": 1`, 1},
		{"input", `"branch": "main", "step": -1, ` + food, 2},
		{"advance", `"branch": "main", "step": 3`, 3},
		{"advance", `"branch": "main", "step": 4`, 4},
		// The rest are in the past or on another branch, and leave the shared world where it is.
		{"frame", `"branch": "main", "step": 2`, 4},
		{"input", `"branch": "main", "step": 0, ` + food, 4},
		{"advance", `"branch": "branch-1", "step": 2`, 4},
	} {
		r.post(path+"/view/"+move.op, "{"+move.body+"}").ok()
		now := r.get(path).status()
		equal(t, move.op+" "+move.body, link.Place{Branch: now.Branch, Step: now.Step}, link.Place{Branch: "main", Step: move.step})
		meet(t, r.caller, path, clients...)
	}
	tl, err := timeline.Load([]byte(r.post(path+"/view/save", "").ok()), testModels(), timeline.Options{})
	if err == nil {
		err = tl.Verify(t.Context(), nil)
	}
	if err != nil {
		t.Fatal(err)
	}
	steps, _ := tl.InputSteps(0, 4)
	equal(t, "the steps with the viewer's input and the client's", fmt.Sprint(steps), "[1 3]")
}

func TestARefusedForkInTheViewerLeavesNoBranch(t *testing.T) {
	r := start(t, Options{})
	path := r.createOf("fish", pond)
	r.post(path+"/step", `{"steps": 3}`).ok()
	const fork = `{"branch": "main", "step": 1, "fork": "fed", "inputs": [{"kind": "food", "args": [%d, 5]}]}`
	r.post(path+"/view/input", fmt.Sprintf(fork, -50)).refused(422, "outside")
	equal(t, "the second try", parse[link.Place](r.post(path+"/view/input", fmt.Sprintf(fork, 50))), link.Place{Branch: "fed", Step: 2})
}

func TestTheViewerKeepsToTheStepQuota(t *testing.T) {
	r := start(t, Options{Limits: Limits{Steps: 3}})
	path := r.create("")
	r.post(path+"/view/advance", `{"branch": "main", "step": 1000000}`).ok()
	if step := r.get(path).status().Step; step < 1 || step > 3 {
		t.Errorf("one request ran %d steps", step)
	}
}

func TestTheViewerSavesWithoutWorldsOrBuffersOfItsOwn(t *testing.T) {
	r := start(t, Options{Limits: Limits{MemoryBytes: 200 << 10}})
	path := r.create("")
	r.post(path+"/view/status", "").refused(429, "--max-memory")
	equal(t, "the file", r.post(path+"/view/save", "").ok(), r.get(path+"/recording").ok())
}
