package server

import (
	"fmt"
	"log/slog"
	"math"
	"strings"
	"testing"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/timeline"
)

type burnState struct {
	Fuel int64
}

// burn ends when its fuel is gone, and has a table of numbers that JSON handles badly.
func burn(rate int64) sim.Model {
	type context = sim.Context[struct{}]
	return sim.Define(sim.Definition[struct{}, burnState]{
		Name:    "burn",
		Init:    func(_ *context, s *burnState) error { s.Fuel = 12; return nil },
		Step:    func(_ *context, s *burnState) error { s.Fuel -= rate; return nil },
		Done:    func(_ *context, s *burnState) bool { return s.Fuel <= 0 },
		Metrics: func(_ *context, s *burnState, m *sim.Metrics) { m.Count("fuel", s.Fuel) },
		Tables:  func(*context, *burnState) []string { return []string{"odd"} },
		Tabulate: func(_ *context, _ *burnState, table string, rows *sim.Rows) {
			if table == "odd" {
				copy(rows.Uints("bits", 1), []uint64{math.MaxUint64})
				copy(rows.Floats("age", 1), []float64{math.NaN()})
			}
		},
	})
}

func TestEveryTableIsReachedByName(t *testing.T) {
	r := start(t, Options{Models: []sim.Model{burn(1)}})
	path := r.createOf("burn", "")
	equal(t, "the names", r.get(path+"/tables").ok(), `{"tables":["odd"]}`+"\n")
	equal(t, "the table", r.get(path+"/tables/odd").ok(), `{"bits":[18446744073709551615],"age":[null]}`+"\n")
	r.get(path+"/tables/od").refused(422, `"odd"`)
	equal(t, "the state of a model without agents", r.get(path+"/state").ok(), "{}\n")
	r.post(path+"/export", `{"name": "none", "table": "od"}`).refused(422, `"odd"`)
	r.post(path+"/export", `{"name": "odd", "table": "odd"}`).ok()
	equal(t, "the run", r.get("/v1/runs/odd/frames?columns=bits,age").ok(), "[\n"+`{"bits":18446744073709551615,"age":null}`+"\n]\n")
	equal(t, "as CSV", r.get("/v1/runs/odd/frames?columns=bits&format=csv").ok(), "bits\n18446744073709551615\n")

	life := r.createOf("life", `"width": 3, "height": 2`)
	for name, cells := range parse[map[string][]any](r.get(life + "/tables/cells")) {
		equal(t, "cells in "+name, len(cells), 6)
	}
}

func TestEveryWayOfRunningStopsAtTheEnd(t *testing.T) {
	r := start(t, Options{Models: []sim.Model{burn(1)}})
	for _, request := range [][2]string{{"/step", `{"steps": 50}`}, {"/seek", `{"step": 50}`}, {"/play", `{"steps_per_second": 10000}`}} {
		path := r.createOf("burn", "")
		r.post(path+request[0], request[1]).ok()
		eventually(t, "it stopped", func() bool { return r.get(path).status().StepsPerSecond == 0 })
		end := r.post(path+"/step", "").status()
		equal(t, request[0], fmt.Sprint(end.Step, end.Done, end.Warnings), "12 true []")
		r.post(path+"/inputs", `{"inputs": [{"kind": "set", "key": "seed", "value": "2"}]}`).refused(409, "came to its end")
		equal(t, "done in the past", r.post(path+"/seek", `{"step": 11}`).status().Done, false)
	}
}

func TestABranchDoesNotRunOnStaleActions(t *testing.T) {
	r := start(t, Options{})
	path := r.create("")
	r.post(path+"/step", `{"steps": 10, "actions": {"0": [100]}}`).ok()
	const faster = `{"steps": 3, "inputs": [{"kind": "set", "key": "drift", "value": "2"}]}`
	fork := func(choice string) {
		r.post(path+"/seek", `{"branch": "main"}`).ok()
		r.post(path+"/fork", `{"step": 2`+choice+`}`).ok()
	}
	fork("")
	r.post(path+"/step", faster).refused(422, "replay_actions")
	r.post(path+"/step", `{"actions": {"0": [1]}}`).ok()
	equal(t, "after taking over", r.post(path+"/step", "").status().Metrics["x0"], 201+1.5+0.5)
	fork(`, "replay_actions": true`)
	equal(t, "replayed", r.post(path+"/step", faster).status().Metrics["x0"], 201+3*102)
	fork(`, "drop_inputs": true`)
	equal(t, "dropped", r.post(path+"/step", faster).status().Metrics["x0"], 201+3*2)
}

func TestDiffNamesTheAgentAndTheCause(t *testing.T) {
	r := start(t, Options{})
	path := r.create("")
	r.post(path+"/step", `{"steps": 9}`).ok()
	r.post(path+"/fork", `{"name": "pushed", "step": 4}`).ok()
	before := r.post(path+"/step", `{"actions": {"2": [1]}}`).ok()
	found := parse[timeline.Comparison](r.get(path + "/diff?b=pushed"))
	first := found.Fields[0]
	equal(t, "the difference", fmt.Sprint(found.Step, first.Agent, first.A, first.B, found.Inputs[0].Step), "5 2 2.5 3.5 4")
	equal(t, "the simulation", r.get(path).ok(), before)
	r.get(path+"/diff?b=pushd").refused(422, `did you mean "pushed"`)
}

func TestWholeNumbersMayBeWrittenAsFloats(t *testing.T) {
	r := start(t, Options{})
	path := r.create("")
	const body = `{"steps": 2.0, "expect_step": 0e0, "inputs": [{"kind": "actions", "agents": [0.0], "args": [5]}]}`
	equal(t, "x", r.post(path+"/step", body).status().Metrics["x0"], 6)
	equal(t, "step", r.post(path+"/seek", `{"step": 1e1}`).status().Step, 10)
	equal(t, "parts", parse[runInfo](r.post(path+"/export", `{"name": "a", "from": 2.0, "to": 6.0, "every": 2.0}`)).Parts, 3)
}

func TestTheDocumentDeclaresBodiesHeadersAndRedirects(t *testing.T) {
	r := start(t, Options{})
	api := parse[struct {
		Paths map[string]map[string]struct {
			RequestBody *struct{ Required bool }
			Responses   map[string]struct{ Headers map[string]any }
		}
	}](r.get("/openapi.json"))
	path := r.create("")
	for route, methods := range api.Paths {
		for method, op := range methods {
			if op.RequestBody != nil && !strings.Contains(route, "view") && route != "/login" {
				got := r.do(strings.ToUpper(method)+" "+strings.Replace(route, "/v1/simulations/{id}", path, 1), "")
				equal(t, route+" refuses an empty body", got.code >= 400, op.RequestBody.Required)
			}
		}
	}
	equal(t, "the step's header", api.Paths["/v1/simulations/{id}/state"]["get"].Responses["200"].Headers["Retick-Step"] != nil, true)
	equal(t, "the login's redirect", api.Paths["/login"]["get"].Responses["303"].Headers["Location"] != nil, true)
	r.sending("Upgrade", "websocket").sending("Connection", "Upgrade").get(path+"/live").refused(400, "WebSocket")
}

func TestAPanicInAParallelStepLogsTheModelsStack(t *testing.T) {
	var log strings.Builder
	model := sim.Define(sim.Definition[struct{}, burnState]{Name: "boom", Step: func(c *sim.Context[struct{}], _ *burnState) error {
		c.Parallel(64, func(int, int) { explode() })
		return nil
	}})
	r := start(t, Options{Models: []sim.Model{model}, Workers: 4, Log: slog.New(slog.NewTextHandler(&log, nil))})
	p := r.post(r.createOf("boom", "")+"/step", "").refused(500, "bang")
	r.halt()
	equal(t, "the stack in the log, and in the answer", fmt.Sprint(strings.Contains(log.String(), "explode"), strings.Contains(p.Detail, "explode")), "true false")
}

func explode() { panic("bang") }
