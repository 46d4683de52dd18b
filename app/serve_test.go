//go:build !js

package app

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// served is the real command, in a process of its own.
type served struct {
	*exec.Cmd
	t   *testing.T
	url string
}

func startServe(t *testing.T, data string) *served {
	t.Helper()
	return startServed(t, "retick", "serve", "--addr", "127.0.0.1:0", "--data", data)
}

func startServed(t *testing.T, program string, args ...string) *served {
	t.Helper()
	s := &served{Cmd: exec.CommandContext(t.Context(), program, args...), t: t}
	s.Stderr = t.Output()
	stdout, err := s.StdoutPipe()
	if err = errors.Join(err, s.Start()); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = s.Wait() })
	line, err := bufio.NewReader(stdout).ReadString('\n')
	if s.url = strings.TrimSpace(line); err != nil {
		t.Fatal(err)
	}
	return s
}

func (s *served) request(method, path, body string) (code int, answer []byte, err error) {
	r, err := http.NewRequestWithContext(s.t.Context(), method, s.url+path, strings.NewReader(body))
	if err != nil {
		return 0, nil, err
	}
	got, err := http.DefaultClient.Do(r)
	if err != nil {
		return 0, nil, err
	}
	defer got.Body.Close()
	answer, err = io.ReadAll(got.Body)
	return got.StatusCode, answer, err
}

func (s *served) must(method, path, body string) []byte {
	s.t.Helper()
	code, answer, err := s.request(method, path, body)
	if err != nil || code >= 400 {
		s.t.Fatalf("%s %s: %d %s %v", method, path, code, answer, err)
	}
	return answer
}

func (s *served) create(config string) (path string) {
	s.t.Helper()
	return "/v1/simulations/" + readServed(s.t, s.must("POST", "/v1/simulations", `{"config": `+config+`}`)).ID
}

type servedStatus struct {
	ID, Hash string
	Step     int
}

func readServed(t *testing.T, answer []byte) (status servedStatus) {
	t.Helper()
	if err := json.Unmarshal(answer, &status); err != nil {
		t.Errorf("%v in %s", err, answer)
	}
	return status
}

// pushAt is the action of agent 1 in the step that leaves that step.
func pushAt(step int) string { return fmt.Sprintf("%g,-0.25,0.1", float64(step%7)/8) }

const servedConfig = `{"num_agents": "12", "bound": "5", "comm_range": "4", "comm_loss_prob": "0.2", "comm_latency_steps": "2"}`

// commandLine runs servedConfig with the actions of pushAt, and returns what --json prints.
func commandLine(t *testing.T, steps int, more ...string) []byte {
	t.Helper()
	config, inputs := filepath.Join(t.TempDir(), "swarm.cfg"), filepath.Join(t.TempDir(), "inputs.csv")
	var rows bytes.Buffer
	rows.WriteString("step,agent_id,ax,ay,az\n")
	for step := range steps {
		fmt.Fprintf(&rows, "%d,1,%s\n", step, pushAt(step))
	}
	err := errors.Join(os.WriteFile(config, []byte(servedConfig), 0o600), os.WriteFile(inputs, rows.Bytes(), 0o600))
	args := append([]string{"run", "swarm", "--json", "--config", config, "--inputs", inputs, "--steps", fmt.Sprint(steps)}, more...)
	out, failed := exec.CommandContext(t.Context(), "retick", args...).Output()
	if err := errors.Join(err, failed); err != nil {
		t.Fatal(err)
	}
	return out
}

func TestServeAgreesWithTheCommandLine(t *testing.T) {
	data := t.TempDir()
	recording := filepath.Join(t.TempDir(), "cli.retick")
	printed := commandLine(t, 30, "--record", recording, "--set", "output_path="+filepath.Join(data, "cli"), "--set", "output_format=parquet")
	want := map[int]string{30: readServed(t, printed).Hash, 11: readServed(t, commandLine(t, 11)).Hash}
	here, there := startServe(t, data), startServe(t, t.TempDir())
	push := func(s *served, path string, from, to int) (answer []byte) {
		for step := from; step < to; step++ {
			answer = s.must("POST", path+"/step", `{"actions": {"1": [`+pushAt(step)+`]}}`)
		}
		return answer
	}
	path := here.create(servedConfig)
	if shared, _, _ := bytes.Cut(printed, []byte(`"warnings"`)); !bytes.HasPrefix(push(here, path, 0, 30), shared) {
		t.Errorf("the status does not start as %s", shared)
	}
	check := func(what string, answer []byte) {
		t.Helper()
		if got := readServed(t, answer); got.Hash != want[got.Step] {
			t.Errorf("%s: %+v, want %v", what, got, want)
		}
	}
	for _, step := range []string{"11", "30", "11", "30", "11"} {
		check("a seek", here.must("POST", path+"/seek", `{"step": `+step+`}`))
	}
	other := there.create("{}")
	check("a restore", there.must("POST", other+"/restore", string(here.must("POST", path+"/checkpoint", ""))))
	check("steps after it", push(there, other, 11, 30))

	here.must("POST", path+"/export", `{"name": "http"}`)
	frames := func(run string) string {
		return string(here.must("GET", "/v1/runs/"+run+"/frames?from=3&to=9&format=csv", ""))
	}
	if ours := frames("http"); ours != frames("cli") || strings.Count(ours, "\n") != 1+7*12 {
		t.Errorf("the exported rows differ from the command line's:\n%s", ours)
	}
	downloaded := filepath.Join(t.TempDir(), "http.retick")
	if err := os.WriteFile(downloaded, here.must("GET", path+"/recording", ""), 0o600); err != nil {
		t.Fatal(err)
	}
	if out, err := exec.CommandContext(t.Context(), "retick", "diff", recording, downloaded).CombinedOutput(); err != nil {
		t.Errorf("diff: %v: %s", err, out)
	}
	if err := errors.Join(here.Process.Signal(os.Interrupt), here.Wait()); err != nil {
		t.Errorf("after Ctrl-C: %v", err)
	}
}

// A retryingStepper knows only what it was told. After each crash it sends its last request again.
type retryingStepper struct {
	path         string
	acknowledged int
}

func (r *retryingStepper) run(t *testing.T, s *served, progress *atomic.Int64) {
	for first := true; ; first = false {
		body := fmt.Sprintf(`{"expect_step": %d, "actions": {"1": [%s]}}`, r.acknowledged, pushAt(r.acknowledged))
		code, answer, err := s.request("POST", r.path+"/step", body)
		if err != nil {
			return
		}
		// Only the retry may conflict, and only because the crash swallowed its answer.
		if readServed(t, answer).Step != r.acknowledged+1 || code != http.StatusOK && (!first || code != http.StatusConflict) {
			t.Errorf("with step %d acknowledged: %d %s", r.acknowledged, code, answer)
			return
		}
		r.acknowledged++
		progress.Add(1)
	}
}

func TestServeKeepsEveryAcknowledgedStepThroughKills(t *testing.T) {
	data, random := t.TempDir(), rand.New(rand.NewPCG(5, 6))
	s := startServe(t, data)
	steppers := make([]retryingStepper, 6)
	for i := range steppers {
		steppers[i].path = s.create(servedConfig)
	}
	s.must("POST", s.create("{}")+"/play", `{"steps_per_second": 1000}`)
	for range 12 {
		var progress atomic.Int64
		var group sync.WaitGroup
		for i := range steppers {
			group.Go(func() { steppers[i].run(t, s, &progress) })
		}
		for load := random.Int64N(400); progress.Load() < load && !t.Failed(); {
			time.Sleep(time.Duration(random.IntN(1000)) * time.Microsecond)
		}
		if err := s.Process.Kill(); err != nil {
			t.Fatal(err)
		}
		_ = s.Wait()
		group.Wait()
		s = startServe(t, data)
	}
	for _, r := range steppers {
		got := readServed(t, s.must("GET", r.path, ""))
		if got.Step < max(r.acknowledged, 1) || got.Step > r.acknowledged+1 || got.Hash != readServed(t, commandLine(t, got.Step)).Hash {
			t.Errorf("with step %d acknowledged, it came back as %+v", r.acknowledged, got)
		}
	}
}

func TestServeOnAFullDiskKeepsWhatItAcknowledged(t *testing.T) {
	data := t.TempDir()
	s := startServed(t, "sh", "-c", `ulimit -f 16 && exec retick serve --addr 127.0.0.1:0 --data "$0"`, data)
	path := s.create(servedConfig)
	var last servedStatus
	for code := http.StatusOK; code != http.StatusInsufficientStorage; {
		var answer []byte
		var err error
		code, answer, err = s.request("POST", path+"/step", `{"actions": {"1": [`+pushAt(last.Step)+`]}}`)
		if code == http.StatusOK && last.Step < 1000 {
			last = readServed(t, answer)
		} else if code != http.StatusInsufficientStorage {
			t.Fatalf("after step %d: %d %s %v", last.Step, code, answer, err)
		}
	}
	if got := readServed(t, s.must("GET", path, "")); got != last || last.Step == 0 {
		t.Errorf("it stands at %+v, and acknowledged %+v", got, last)
	}
	_ = s.Process.Kill()
	_ = s.Wait()
	if got := readServed(t, startServe(t, data).must("POST", path+"/step", "")); got.Step != last.Step+1 {
		t.Errorf("with room again, a step from %d led to %d", last.Step, got.Step)
	}
}
