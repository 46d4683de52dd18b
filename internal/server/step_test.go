package server

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/retick/retick/internal/core/state"
	"github.com/retick/retick/sim"
)

// bareHashes steps a world with no timeline and no server, and returns the hash of each state.
func bareHashes(t *testing.T, model sim.Model, values map[string]string, steps int, inputs func(step int) []sim.Input) []string {
	t.Helper()
	world, err := model.New(sim.Config{Values: values})
	if err != nil {
		t.Fatal(err)
	}
	plan, err := state.PlanOf(world.State())
	var hashes []string
	for step := 0; err == nil && step <= steps; step++ {
		hashes = append(hashes, fmt.Sprintf("%016x", plan.Hash(world.State())))
		err = world.Step(inputs(step))
	}
	if err != nil {
		t.Fatal(err)
	}
	return hashes
}

func TestEveryModelGivesItsOwnHashesThroughSeeksAndRestores(t *testing.T) {
	here, there := start(t, Options{}), start(t, Options{Data: t.TempDir()})
	for _, model := range testModels() {
		name := model.Describe().Name
		want := bareHashes(t, model, nil, 16, func(int) []sim.Input { return nil })
		path := here.createOf(name, "")
		equal(t, name, here.post(path+"/step", `{"steps": 8}`).status().Hash, want[8])
		for _, step := range []int{3, 8, 0, 12, 11, 5} {
			equal(t, fmt.Sprint(name, " at ", step), here.post(path+"/seek", fmt.Sprintf(`{"step": %d}`, step)).status().Hash, want[step])
		}
		other := there.createOf(name, `"seed": 99`)
		equal(t, name+" restored", there.post(other+"/restore", here.post(path+"/checkpoint", "").ok()).status().Hash, want[5])
		equal(t, name+" run on", there.post(other+"/step", `{"steps": 11}`).status().Hash, want[16])
	}
}

func TestActionsComeAsRowsOrByID(t *testing.T) {
	r := start(t, Options{})
	path := r.create(`"drift": 0.25`)
	r.post(path+"/step", `{"actions": [ [1], [ 2e0 ] ,[-3]]}`).ok()
	r.post(path+"/step", `{"steps": 4, "actions": {"2": [10], "0": [1]}}`).ok()
	r.post(path+"/step", "").ok()
	r.post(path+"/inputs", `{"inputs": [{"kind": "set", "key": "drift", "value": "100"}]}`).ok()
	got := r.get(path + "/state?columns=position_x,agent_id")
	equal(t, "state", got.ok(), `{"position_x":[106.5,103.5,138.5],"agent_id":[0,1,2]}`+"\n")
	equal(t, "its step", got.header.Get("Retick-Step"), "7")
	equal(t, "metrics", r.get(path+"/metrics").ok(), `{"x0":106.5}`+"\n")
}

func TestSeeksAcrossKeyframesKeepLoggedActions(t *testing.T) {
	const steps, stride = 700, 7
	r := start(t, Options{})
	path := r.create("")
	want := bareHashes(t, walk, nil, steps, func(step int) []sim.Input {
		return []sim.Input{{Kind: "actions", Agents: []int64{1}, Args: []float64{float64(step / stride)}}}
	})
	for i := range steps / stride {
		r.post(path+"/step", fmt.Sprintf(`{"steps": %d, "actions": {"1": [%d]}}`, stride, i)).ok()
	}
	random := rand.New(rand.NewPCG(3, 4))
	for range 50 {
		step := random.IntN(steps)
		equal(t, "seek", r.post(path+"/seek", fmt.Sprintf(`{"step": %d}`, step)).status().Hash, want[step])
		equal(t, "replay", r.post(path+"/step", "").status().Hash, want[step+1])
	}
}

func TestBranchesKeepTheOldFuture(t *testing.T) {
	r := start(t, Options{})
	path := r.create("")
	old := r.post(path+"/step", `{"steps": 10}`).status()
	forked := r.post(path+"/fork", `{"name": "fast", "step": 4}`).status()
	equal(t, "fork", fmt.Sprint(forked.Branch, forked.Step, forked.LastStep), "fast4 4")
	fast := r.post(path+"/step", `{"steps": 6, "inputs": [{"kind": "set", "key": "drift", "value": "2"}]}`).status()
	equal(t, "x on the branch", fast.Metrics["x0"], 4*0.5+6*2)
	equal(t, "main", r.post(path+"/seek", `{"branch": "main"}`).status().Hash, old.Hash)
	r.post(path+"/seek", `{"step": 2}`).ok()
	if auto := r.post(path+"/step", `{"actions": {"0": [1]}}`).status(); auto.Branch == "main" {
		t.Error("a new input in the past made no branch")
	}
	copied := simulationPath(r.post("/v1/recordings", r.get(path+"/recording").ok()).status().ID)
	equal(t, "the copy's branches", r.get(copied+"/branches").ok(), r.get(path+"/branches").ok())
	equal(t, "the copy's branch", r.post(copied+"/seek", `{"branch": "fast"}`).status().Hash, fast.Hash)
}

func TestOfManyRetriesOneSteps(t *testing.T) {
	r := start(t, Options{})
	path := r.create(`"nap_ms": 1`)
	var group sync.WaitGroup
	var ran atomic.Int64
	for range 12 {
		group.Go(func() {
			if answer := r.post(path+"/step", `{"steps": 25, "expect_step": 0}`); answer.code == http.StatusOK {
				ran.Add(1)
			} else if p := answer.refused(409, "expect_step was 0"); p.Step == nil || *p.Step != 25 {
				t.Errorf("the conflict says step %v", p.Step)
			}
		})
	}
	group.Wait()
	equal(t, "requests that ran", ran.Load(), 1)
	equal(t, "step", r.get(path).status().Step, 25)
}

// begin starts a step request that would take many minutes.
func (c caller) begin(ctx context.Context, path string) <-chan reply {
	c.t.Helper()
	from, answer := c.get(path).status().Step, make(chan reply, 1)
	go func() {
		r, _ := c.try(ctx, "POST "+path+"/step", strings.NewReader(`{"steps": 1000000}`))
		answer <- r
	}()
	eventually(c.t, "the long request began", func() bool { return c.get(path).status().Step > from })
	return answer
}

func TestALongRequestLetsOthersInAndStopsWithItsClient(t *testing.T) {
	r := start(t, Options{})
	slow, quick := r.create(`"nap_ms": 1`), r.create("")
	ctx, leave := context.WithCancel(t.Context())
	answer := r.begin(ctx, slow)
	equal(t, "the other simulation", r.post(quick+"/step", "").status().Step, 1)
	r.post(slow+"/checkpoint", "").ok()
	leave()
	<-answer
	stopped := r.post(slow+"/step", `{"steps": 0}`).status() // It waits for its turn.
	equal(t, "x where it stopped", stopped.Metrics["x0"], float64(stopped.Step)/2)

	answer = r.begin(t.Context(), slow)
	r.do("DELETE "+slow, "").ok()
	(<-answer).refused(404, "was deleted")
	r.get(slow).refused(404, "no simulation")
}

func TestAModelsErrorStopsAtTheLastGoodStep(t *testing.T) {
	r := start(t, Options{})
	path := r.create(`"fail_at": 5`)
	if p := r.post(path+"/step", `{"steps": 9}`).refused(422, "stumbled"); p.Step == nil || *p.Step != 4 {
		t.Errorf("the problem says step %v", p.Step)
	}
	r.post(path+"/play", `{"steps_per_second": 1000}`).ok()
	eventually(t, "play stopped", func() bool { return r.get(path).status().StepsPerSecond == 0 })
	got := r.get(path).status()
	equal(t, "status", fmt.Sprint(got.Step, got.Metrics, got.Warnings), "4 map[x0:2] [play stopped at step 4: stumbled]")
}

func TestAPanicEndsOnlyItsSimulation(t *testing.T) {
	data := t.TempDir()
	r := start(t, Options{Data: data})
	doomed, playing, other := r.create(`"panic_at": 5`), r.create(`"panic_at": 5`), r.create("")
	r.post(doomed+"/step", `{"steps": 9}`).refused(500, "walked off a cliff")
	r.post(playing+"/play", `{"steps_per_second": 1000}`).ok()
	eventually(t, "the playing one ended", func() bool { return r.get(playing).code == http.StatusGone })
	equal(t, "the other", r.post(other+"/step", "").status().Step, 1)
	r.halt()

	r = start(t, Options{Data: data})
	r.post(doomed+"/step", "").refused(410, "walked off a cliff")
	equal(t, "the steps before the panic", r.post("/v1/recordings", r.get(doomed+"/recording").ok()).status().Step, 4)
	r.do("DELETE "+doomed, "").ok()
}
