package server

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"math"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/retick/retick/sim"
)

func TestWrongRequestsNameTheCauseAndChangeNothing(t *testing.T) {
	data := t.TempDir()
	r := start(t, Options{Data: data})
	path := r.create("")
	before := r.post(path+"/step", `{"steps": 5}`).ok()
	swarm := r.post(r.createOf("swarm", "")+"/checkpoint", "").ok()
	r.post(path+"/export", `{"name": "taken"}`).ok()
	files, memory := contentsOf(t, data), r.host.Tenant("").Memory.Used()
	for _, c := range []struct {
		request, body string
		code          int
		cause         string
	}{
		{"POST /v1/simulations", `{"model": "swam"}`, 422, `did you mean "swarm"`},
		{"POST /v1/simulations", `{"config": {"comm_rnage": 1, "dt": "0,1"}}`, 422, `did you mean "comm_range"?; dt: "0,1" is ambiguous`},
		{"POST /v1/simulations", `{"config": {"num_agents": {}}}`, 422, "num_agents: the value must be"},
		{"POST /v1/simulations", `{"config": []}`, 422, "config: expected an object"},
		{"POST /v1/simulations", `{"num_agents": 5}`, 422, `unknown field "num_agents"`},
		{"POST /v1/simulations", `{"model": "walk", "config": {"agents": 1e12}}`, 413, "--max-memory"},
		{"POST /v1/simulations", `{"model": "walk", "config": {"starts": "a"}, "files": {"a": "x\nfoo"}}`, 422, "a:2"},
		{"POST /v1/simulations", `{"files_base64": {"a": "%"}}`, 422, "base64"},
		{"POST ~/step", `{"steps": 1`, 400, "ends too soon"},
		{"POST ~/step", `{"steps": +1}`, 400, "not JSON"},
		{"POST ~/step", `{"steps": 01}`, 400, "not JSON"},
		{"POST ~/step", `steps=1`, 400, "not JSON"},
		{"POST ~/step", `{} {}`, 400, "more follows"},
		{"POST ~/step", `[1]`, 422, "the body: expected an object"},
		{"POST ~/step", `{"step": 2}`, 422, `did you mean "steps"`},
		{"POST ~/step", `{"steps": 1.5}`, 422, "steps: expected a whole number"},
		{"POST ~/step", `{"steps": -1}`, 422, "negative"},
		{"POST ~/step", `{"steps": 9223372036854775807}`, 413, "--max-steps"},
		{"POST ~/step", `{"expect_step": 4}`, 409, "at step 5"},
		{"POST ~/step", `{"actions": [[1], [2]]}`, 422, "2 rows for 3 agents"},
		{"POST ~/step", `{"actions": [[1, 2], [3], []]}`, 422, "agent 0 has 2 numbers, not 1"},
		{"POST ~/step", `{"actions": [[1], [null], [1]]}`, 422, "null, in the row of agent 1"},
		{"POST ~/step", `{"actions": [[1e999], [0], [0]]}`, 422, "not a finite number"},
		{"POST ~/step", `{"actions": [1, 2, 3]}`, 422, "not an array of numbers"},
		{"POST ~/step", `{"actions": {"7": [1]}}`, 422, "no agent 7"},
		{"POST ~/step", `{"actions": {"01": [1]}}`, 422, "not an agent's ID"},
		{"POST ~/step", `{"actions": {"1": [1]}, "steps": 0}`, 422, "cannot be 0"},
		{"POST ~/step", `{"actions": {"1": [1], "0": [1], "1": [2]}}`, 422, "agent 1 is given twice"},
		{"POST ~/step", `{"inputs": [{"knid": "x"}]}`, 422, `inputs: unknown field "knid"`},
		{"POST ~/step", `{"inputs": [{"args": "x"}]}`, 422, `inputs.args: expected an array`},
		{"POST ~/step", `{"inputs": [` + strings.Repeat(`{"key": ",\"]"},`, maxInputs) + `{}]}`, 413, "there are 10001"},
		{"POST ~/step", `{"messages": [[1]]}`, 422, `no input "messages"`},
		{"POST ~/inputs", `{}`, 422, "at least one"},
		{"POST ~/inputs", `{"inputs": [{"kind": "set", "key": "agents", "value": "9"}]}`, 422, "cannot change"},
		{"POST ~/play", ``, 422, "steps_per_second"},
		{"POST ~/play", `{"steps_per_second": -1}`, 422, "steps_per_second: expected number >= 0"},
		{"POST ~/seek", `{}`, 422, "give a step"},
		{"POST ~/seek", `{"step": -1}`, 422, "step: expected number >= 0"},
		{"POST ~/seek", `{"step": 1e30, "branch": "x"}`, 422, "step: expected a whole number"},
		{"POST ~/seek", `{"step": 5000000}`, 413, "--max-steps"},
		{"POST ~/seek", `{"branch": "mian"}`, 422, `did you mean "main"`},
		{"POST ~/fork", `{"name": "main", "step": 1}`, 409, "already"},
		{"POST ~/fork", `{"name": "a\nb", "step": 1}`, 422, "name"},
		{"POST ~/fork", `{"step": 6}`, 422, "run to step 5"},
		{"POST ~/share", `{"role": "owner"}`, 422, "watch, steer"},
		{"DELETE ~/share/x", ``, 404, "no share link"},
		{"POST ~/restore", ``, 400, "empty"},
		{"POST ~/restore", `{"step": 3}`, 422, "recording"},
		{"POST ~/restore", swarm, 422, "of the model swarm"},
		{"POST /v1/recordings", `hello`, 422, "recording"},
		{"POST ~/export", `{}`, 422, "name"},
		{"POST ~/export", `{"name": "taken"}`, 409, "force"},
		{"POST ~/export", `{"name": "taken", "force": true, "columns": ["lable"]}`, 422, `did you mean "label"`},
		{"POST ~/export", `{"name": "a", "to": 6}`, 422, "steps 0 to 5"},
		{"POST ~/export", `{"name": "a", "every": 0}`, 422, "every"},
		{"GET ~/state?columns=lable", ``, 422, `did you mean "label"`},
		{"GET ~/peers", ``, 422, `no table "peers"`},
		{"GET /v1/runs/taken/frames?from=0,5", ``, 422, "not a timestamp"},
		{"GET /v1/runs/taken/frames?from=2&to=1", ``, 422, "after"},
		{"GET /v1/runs/taken/frames?column=x", ``, 422, `did you mean "columns"`},
		{"GET /v1/runs/taken/frames?columns=x", ``, 422, "unknown column"},
		{"GET /v1/runs/taken/frames?format=xml", ``, 422, "neither"},
		{"GET /v1/runs/taken/frames?columns=a;b", ``, 400, "query"},
		{"GET ~/step", ``, 405, "takes POST"},
		{"GET /v2", ``, 404, "/openapi.json"},
	} {
		r.do(strings.Replace(c.request, "~", path, 1), c.body).refused(c.code, c.cause)
	}
	equal(t, "memory in use", r.host.Tenant("").Memory.Used() < memory+64<<10, true)
	equal(t, "simulations", r.host.Tenant("").Count.Used(), 2)
	equal(t, "the simulation", r.get(path).ok(), before)
	after := contentsOf(t, data)
	for _, m := range []map[string]string{files, after} { // The refused fork went there and back.
		maps.DeleteFunc(m, func(name, _ string) bool { return strings.HasSuffix(name, "place.json") })
	}
	if !maps.Equal(after, files) {
		t.Errorf("the data folder changed: %v", slices.Sorted(maps.Keys(after)))
	}
}

func TestADamagedCheckpointNeverGivesAnotherState(t *testing.T) {
	r := start(t, Options{})
	source, path := r.create(""), r.create(`"drift": 3`)
	r.post(source+"/step", `{"steps": 7}`).ok()
	good := r.post(source+"/checkpoint", "").ok()
	before := r.post(path+"/step", "").ok()
	for i := 1; i < len(good); i++ {
		flipped := []byte(good)
		flipped[i] ^= 1 << (i % 8)
		r.post(path+"/restore", string(flipped)).refused(422, "")
		r.post(path+"/restore", good[:i]).refused(422, "")
	}
	equal(t, "the simulation", r.get(path).ok(), before)
	equal(t, "x from the whole one", r.post(path+"/restore", good).status().Metrics["x0"], 3.5)
}

func TestQuotasAreEachTenantsOwn(t *testing.T) {
	_, ada, bo := startShared(t, Options{Limits: Limits{Simulations: 2, MemoryBytes: 1 << 20, BodyBytes: 200 << 10, Steps: 10}})
	big := `{"model": "walk", "config": {"agents": 9000}}`
	path := simulationPath(ada.post("/v1/simulations", big).status().ID)
	ada.post("/v1/simulations", big).refused(429, "--max-memory")
	bo.post("/v1/simulations", big).ok()
	bo.post("/v1/recordings", ada.post(path+"/checkpoint", "").ok()).refused(429, "--max-memory")
	ada.create("")
	refusal := ada.post("/v1/simulations", "")
	refusal.refused(429, "--max-simulations")
	equal(t, "Retry-After", refusal.header.Get("Retry-After"), "1")

	ada.post(path+"/step", `{"steps": 11}`).refused(413, "--max-steps")
	padded := "{}" + strings.Repeat(" ", 200<<10)
	ada.post(path+"/step", padded).refused(413, "--max-body")
	chunked, err := ada.try(t.Context(), "POST "+path+"/step", io.MultiReader(strings.NewReader(padded)))
	if err != nil {
		t.Fatal(err)
	}
	chunked.refused(413, "--max-body")
	equal(t, "a body at the limit", ada.post(path+"/step", padded[:200<<10]).status().Step, 1)

	ada.do("DELETE "+path, "").ok()
	ada.post("/v1/simulations", big).ok()
}

func TestTheDiskQuota(t *testing.T) {
	data := t.TempDir()
	r := start(t, Options{Data: data, Limits: Limits{DiskBytes: 160 << 10}})
	path := r.create("")
	r.post(path+"/step", `{"steps": 200}`).ok()
	files := contentsOf(t, data)
	r.post(path+"/export", `{"name": "all"}`).refused(429, "--max-disk")
	equal(t, "a refused export leaves nothing", maps.Equal(contentsOf(t, data), files), true)
	r.post(path+"/export", `{"name": "some", "every": 10}`).ok()
	stopped := r.post(path+"/step", `{"steps": 1000000}`).refused(429, "--max-disk")
	r.post(path+"/step", "").refused(429, "--max-disk")
	r.post("/v1/simulations", "").refused(429, "--max-disk")
	equal(t, "step", r.get(path).status().Step, *stopped.Step)
	equal(t, "the past", r.post(path+"/seek", `{"step": 8}`).status().Metrics["x0"], 4)
	r.get(path + "/recording").ok()
	r.do("DELETE "+path, "").ok()
	r.do("DELETE /v1/runs/some", "").ok()
	equal(t, "disk in use", r.host.Tenant("").Disk.Used(), 0)
}

func TestTheConnectionQuota(t *testing.T) {
	r, ada, bo := startShared(t, Options{Limits: Limits{Connections: 1}})
	path := ada.create("")
	body, sender := io.Pipe()
	done := make(chan reply)
	eventually(t, "the first request let go", func() bool { return r.host.Tenant("ada").Connections.Used() == 0 })
	go func() {
		answer, _ := ada.try(t.Context(), "POST "+path+"/step", body)
		done <- answer
	}()
	_, _ = sender.Write([]byte("{"))
	eventually(t, "the slow request began", func() bool { return r.host.Tenant("ada").Connections.Used() == 1 })
	ada.get(path).refused(429, "--max-connections")
	bo.get("/v1/simulations").ok()
	_, _ = sender.Write([]byte("}"))
	_ = sender.Close()
	equal(t, "the slow request", (<-done).code, http.StatusOK)
}

func TestAStatusIsWrittenAsItsTagsSay(t *testing.T) {
	st := &status{
		Model: "m", Step: 3, Hash: "00ff", Warnings: []string{"a \"b\"", "<é>\xff"}, ID: "i", Branch: "b\\", LastStep: 9, StepsPerSecond: 0.5, Role: "owner", Name: "n", Done: true,
		Metrics: metricMap{{Name: "n", IsCount: true, Count: 1<<62 + 1}, {Name: "x", Value: 1e-7}, {Name: "bad", Value: math.NaN()}},
	}
	metrics, _ := json.Marshal(sim.Metrics(st.Metrics))
	quick := string(st.appendJSON(nil))
	st.Metrics = nil
	slow, _ := json.Marshal(st)
	equal(t, "JSON", quick, strings.Replace(string(slow), "null", string(metrics), 1))
}

// The library's decoder is the reference for the rows that ours accepts.
func FuzzAgentRows(f *testing.F) {
	for _, seed := range []string{`[[1,2],[3,4e1]]`, ` { "3" : [ -0.5 ] } `, `[]`, `{"2":[1,2],"1":[3,4]}`, `{"\"":[1]}`, `[[["1"]]]`, `[["]"]]`, `[[1],{}]`, `7`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		var rows *agentRows
		if json.Unmarshal(text, &rows) != nil || rows == nil {
			return
		}
		got, err := rows.input("actions", sim.Description{})
		if err != nil {
			return
		}
		var want [][]float64
		if json.Unmarshal(text, &want) != nil {
			var byID map[string]json.RawMessage
			_ = json.Unmarshal(text, &byID)
			want = make([][]float64, len(byID))
			for i, id := range got.Agents {
				_ = json.Unmarshal(byID[fmt.Sprint(id)], &want[i])
			}
		}
		if !slices.Equal(got.Args, slices.Concat(want...)) {
			t.Errorf("got %v, want %v", got.Args, want)
		}
	})
}

func TestAWorldThatALiveKeyHasGrownCountsAtOnce(t *testing.T) {
	r, ada, bo := startShared(t, Options{})
	bo.createOf("swarm", `"num_agents": 400, "comm_range": 1e9`)
	path := ada.createOf("swarm", `"num_agents": 400, "comm_range": 0.01`)
	ada.post(path+"/inputs", `{"inputs": [{"kind": "set", "key": "comm_range", "value": "1e9"}]}`).ok()
	if grown, born := r.host.Tenant("ada").Memory.Used(), r.host.Tenant("bo").Memory.Used(); grown < born*9/10 {
		t.Errorf("it counts for %d bytes, and one that was made so for %d", grown, born)
	}
}
