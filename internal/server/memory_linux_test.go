package server

import (
	"bufio"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"testing"
)

const (
	cappedVariable = "RETICK_TEST_CAPPED_SERVER"
	cappedQuota    = 64 << 20
)

// serveCapped is the child process. The cap only spares the machine if the quota does not hold.
func serveCapped(t *testing.T) {
	if err := syscall.Setrlimit(syscall.RLIMIT_DATA, &syscall.Rlimit{Cur: 1 << 30, Max: 1 << 30}); err != nil {
		t.Fatal(err)
	}
	fmt.Println(start(t, Options{Limits: Limits{MemoryBytes: cappedQuota}, BoundHeap: true}).url)
	_, _ = io.Copy(io.Discard, os.Stdin)
}

func peakBytes(t *testing.T, pid int) (bytes int64) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, line, _ := strings.Cut(string(status), "VmHWM:")
	if _, err := fmt.Sscan(line, &bytes); err != nil {
		t.Fatalf("the server has died: %v", err)
	}
	return bytes << 10
}

func TestAnyMixOfRequestsStaysWithinTwiceTheQuota(t *testing.T) {
	if os.Getenv(cappedVariable) != "" {
		serveCapped(t)
		return
	}
	if testing.Short() {
		t.Skip("the race detector needs memory of its own")
	}
	child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env, child.Stderr = append(os.Environ(), cappedVariable+"=1", "GOMEMLIMIT=", "GOMAXPROCS=4"), os.Stderr
	stdin, _ := child.StdinPipe()
	stdout, _ := child.StdoutPipe()
	if err := child.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() { _, _ = stdin.Close(), child.Wait() }()
	url, _ := bufio.NewReader(stdout).ReadString('\n')
	c, idle := newCaller(t, strings.TrimSpace(url)), peakBytes(t, child.Process.Pid)

	var bunch strings.Builder
	for i := range 600 {
		fmt.Fprintf(&bunch, `%g,%g\n`, float64(i%25)/10, float64(i/25)/10)
	}
	worlds := []string{
		`{"config": {"init_file": "a", "controller": "flocking", "comm_range": 10}, "files": {"a": "x,y\n` + bunch.String() + `"}}`,
		`{"config": {"num_agents": 200, "comm_range": 1000, "comm_message_size": 1024}}`,
		`{"config": {"num_agents": 2000, "comm_range": 5, "comm_latency_steps": 40}}`,
		`{"config": {"num_agents": 8000}}`,
		`{"model": "life", "config": {"width": 500, "height": 500}}`,
		`{"model": "walk", "config": {"agents": 200000}}`,
	}
	actions := `{"actions": [` + strings.Repeat("[0],", 199_999) + `[0]]}`
	requests := [][2]string{
		{"POST ~/step", `{"steps": 2}`}, {"POST ~/step", `{"steps": 4}`}, {"POST ~/step", actions}, {"POST ~/seek", `{"step": 1}`},
		{"POST ~/fork"}, {"GET ~/diff?b=branch-1"}, {"GET ~/peers?columns=message_0"}, {"GET ~/peers"}, {"GET ~/tables/cells"}, {"GET ~/state"},
		{"POST ~/checkpoint"}, {"GET ~/recording"}, {"POST ~/view/frame", `{"branch": "main", "step": 0}`},
		{"POST ~/export", `{"name": "run", "to": 0, "force": true}`}, {"GET /v1/runs/run/frames?columns=agent_id"}, {"DELETE ~"},
	}
	var mu sync.Mutex
	var paths []string
	codes := map[int]int{}
	var group sync.WaitGroup
	for client := range 6 {
		group.Go(func() {
			random := rand.New(rand.NewPCG(uint64(client), 14))
			for round := range 30 {
				request, path := requests[random.IntN(len(requests))], ""
				if mu.Lock(); round%6 == 0 || len(paths) == 0 {
					request = [2]string{"POST /v1/simulations", worlds[(client+round/6)%len(worlds)]}
				} else {
					path = paths[random.IntN(len(paths))]
				}
				mu.Unlock()
				got, err := c.try(t.Context(), strings.Replace(request[0], "~", path, 1), strings.NewReader(request[1]))
				if err == nil && got.header.Get("Content-Type") == binaryType && !strings.Contains(request[0], "view") {
					got, err = c.try(t.Context(), "POST /v1/recordings", strings.NewReader(string(got.body)))
				}
				if got.code >= 500 { // A body that is refused unread may instead break the connection.
					t.Errorf("%s: %d %s, %v", request[0], got.code, got.body, err)
				}
				mu.Lock()
				if codes[got.code]++; got.header.Get("Location") != "" {
					paths = append(paths, got.header.Get("Location"))
				}
				mu.Unlock()
			}
		})
	}
	group.Wait()
	grown := peakBytes(t, child.Process.Pid) - idle
	t.Logf("the server grew from %d MiB by %d MiB, and answered %v", idle>>20, grown>>20, codes)
	if grown > 2*cappedQuota || codes[200] < 30 || codes[429] == 0 {
		t.Error("it must stay within twice the quota, with the quota full and many requests answered")
	}
}
