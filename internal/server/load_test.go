package server

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/retick/retick/internal/hosting"
)

func openFiles() int {
	files, _ := os.ReadDir("/proc/self/fd") // Elsewhere this part of the check is void.
	return len(files)
}

// All the while, endless requests hold every core. Each client must still get through all its rounds.
func TestAHundredBusyClients(t *testing.T) {
	const clients, rounds = 100, 12
	goroutines, files := runtime.NumGoroutine(), openFiles()
	r, ada, bo := startShared(t, Options{Data: t.TempDir(), Idle: 50 * time.Millisecond})
	hogging, stopHogs := context.WithCancel(t.Context())
	var hogs []<-chan reply
	for range runtime.GOMAXPROCS(0) + 1 {
		hogs = append(hogs, bo.begin(hogging, bo.create(`"nap_ms": 1`)))
	}
	counted, contested := ada.create(""), ada.create("")
	saved := ada.post(contested+"/checkpoint", "").ok()
	var steps atomic.Int64
	var group sync.WaitGroup
	for client := range clients {
		group.Go(func() {
			random := rand.New(rand.NewPCG(uint64(client), 0))
			me := []caller{ada, bo}[client%2]
			own := me.create("")
			for round := range rounds {
				equal(t, "x", me.post(own+"/step", fmt.Sprintf(`{"expect_step": %d}`, round)).status().Metrics["x0"], float64(round+1)/2)
				switch random.IntN(12) {
				case 0:
					ada.post(contested+"/seek", fmt.Sprintf(`{"step": %d}`, random.IntN(50))).ok()
				case 1:
					ada.post(contested+"/play", fmt.Sprintf(`{"steps_per_second": %d}`, 100*random.IntN(2))).ok()
				case 2:
					ada.post(contested+"/restore", saved).ok()
				case 3:
					ada.post(contested+"/view/frame", `{"branch": "main", "step": 0}`).ok()
				case 4:
					ada.get(contested + "/recording").ok()
				case 5:
					name := fmt.Sprint("run", client)
					ada.post(contested+"/export", `{"name": "`+name+`", "to": 0}`).ok()
					ada.get("/v1/runs/" + name + "/frames").ok()
					ada.do("DELETE /v1/runs/"+name, "").ok()
				case 6:
					ada.get(counted + "/state").ok()
					me.get("/v1/simulations").ok()
				default:
					ada.post(counted+"/step", `{"steps": 3, "actions": {"0": [1]}}`).ok()
					steps.Add(3)
				}
			}
			me.do("DELETE "+own, "").ok()
		})
	}
	group.Wait()
	final := ada.get(counted).status()
	equal(t, "steps", final.Step, steps.Load())
	equal(t, "x", final.Metrics["x0"], 1.5*float64(steps.Load()))
	for _, hog := range hogs {
		equal(t, "answers to endless requests", len(hog), 0)
	}
	stopHogs()

	for _, me := range []caller{ada, bo} {
		for _, listed := range parse[simulationList](me.get("/v1/simulations")).Simulations {
			me.do("DELETE "+simulationPath(listed.ID), "").ok()
		}
	}
	for _, tenant := range r.host.Tenants() {
		for name, m := range map[string]*hosting.Meter{
			"count": &tenant.Count, "memory": &tenant.Memory, "disk": &tenant.Disk, "connections": &tenant.Connections, "loans": &tenant.Transit,
		} {
			eventually(t, tenant.Name+" gave back its "+name, func() bool { return m.Used() == 0 })
		}
	}
	r.halt()
	eventually(t, "every goroutine ended", func() bool { return runtime.NumGoroutine() <= goroutines })
	eventually(t, "every file was closed", func() bool { return openFiles() <= files+2 }) // The poller keeps two.
}
