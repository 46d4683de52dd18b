package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/retick/retick/internal/builtin"
	"github.com/retick/retick/internal/hosting/tokens"
	"github.com/retick/retick/internal/server"
)

func init() {
	suites["service"] = serviceSuite
	children["serve"] = serveUntilEOF
}

const serviceMethod = `
These rows show what HTTP adds to a step. The server is a process of its own, and one Go client calls it over a kept-alive
loopback connection. A step is of the default swarm of 10 agents with no faults, and its answer holds the hash and all the
metrics. It is set beside an empty request, ` + "`GET /healthz`" + `. With a data folder, each step is handed to the operating
system before it is answered; with ` + "`--sync`" + ` the answer also waits for the disk, so that cost depends on your disk.
The last rows read part of an exported run of 10,000 agents at 100 steps, and count the bytes where the server reads them.`

func serviceSuite(r *report) error {
	r.section("The service", serviceMethod)
	dir, err := os.MkdirTemp("", "retick-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	plain, err := startService("", "", "", false)
	if err != nil {
		return err
	}
	defer plain.stop()
	token, err := tokens.Add(filepath.Join(dir, "tokens"), "bench", true)
	if err != nil {
		return err
	}
	durable, err := startService(filepath.Join(dir, "data"), filepath.Join(dir, "tokens"), token, false)
	if err != nil {
		return err
	}
	defer durable.stop()
	synced, err := startService(filepath.Join(dir, "synced"), "", "", true)
	if err != nil {
		return err
	}
	defer synced.stop()
	actions := `{"actions": [` + strings.Repeat("[0.125, -0.25, 0.5], ", 9) + `[0.125, -0.25, 0.5]]}`
	return errors.Join(
		plain.stepRow(r, "a step against an empty request", `{"steps": 1}`, atMost(1.5)),
		durable.stepRow(r, "a step, with a token and a data folder", `{"steps": 1}`, atMost(1.5)),
		durable.stepRow(r, "a step with actions, a token and a data folder", actions, target{}),
		synced.syncRow(r, filepath.Join(dir, "probe")),
		durable.frameRows(r),
	)
}

func serveUntilEOF(args []string) error {
	s, err := server.New(server.Options{Models: builtin.Models(), Addr: "127.0.0.1:0", Data: args[0], Tokens: args[1], Sync: args[2] == "true"})
	if err != nil {
		return err
	}
	listener, url, err := s.Listen()
	if err != nil {
		return err
	}
	fmt.Println(url)
	ctx, stop := context.WithCancel(context.Background())
	go func() {
		defer stop()
		_, _ = io.Copy(io.Discard, os.Stdin)
	}()
	return s.Serve(ctx, listener)
}

// service is a client of a child's server.
type service struct {
	url, token string
	stop       func()
}

func startService(data, tokensFile, token string, sync bool) (*service, error) {
	cmd := child("serve", data, tokensFile, strconv.FormatBool(sync))
	cmd.Stderr = os.Stderr
	stdin, _ := cmd.StdinPipe() // These fail only on a command that has started.
	stdout, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	url, err := bufio.NewReader(stdout).ReadString('\n')
	return &service{strings.TrimSpace(url), token, func() { _, _ = stdin.Close(), cmd.Wait() }}, err
}

func (s *service) call(method, path, body string) ([]byte, error) {
	request, err := http.NewRequestWithContext(context.Background(), method, s.url+path, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	if s.token != "" {
		request.Header.Set("Authorization", "Bearer "+s.token)
	}
	answer, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer answer.Body.Close()
	got, err := io.ReadAll(answer.Body)
	if answer.StatusCode >= http.StatusBadRequest {
		err = fmt.Errorf("%s %s: %s", method, path, got)
	}
	return got, err
}

// post returns the fields of the answer that this suite uses.
func (s *service) post(path, body string) (out struct {
	ID    string
	Bytes float64
}, err error) {
	got, err := s.call(http.MethodPost, path, body)
	if err == nil {
		err = json.Unmarshal(got, &out)
	}
	return out, err
}

// each times a request, in units of which there are perSecond.
func (s *service) each(times int, perSecond float64, method, path, body string) side {
	return func() (float64, error) {
		seconds, err := timed(func() (err error) {
			for i := 0; i < times && err == nil; i++ {
				_, err = s.call(method, path, body)
			}
			return err
		})
		return seconds * perSecond / float64(times), err
	}
}

func (s *service) stepRow(r *report, measure, body string, goal target) error {
	if !r.wants(measure) {
		return nil
	}
	made, err := s.post("/v1/simulations", `{"config": {"fault_prob": 0}}`)
	if err != nil {
		return err
	}
	// A round alternates short bursts, since a loopback round trip drifts with the scheduler.
	const bursts, requests = 30, 100
	step := s.each(requests, 1e6, http.MethodPost, "/v1/simulations/"+made.ID+"/step", body)
	empty := s.each(requests, 1e6, http.MethodGet, "/healthz", "")
	var steps, empties samples
	for range r.rounds {
		round, err := (&report{rounds: bursts}).interleave(step, empty)
		if err != nil {
			return err
		}
		steps, empties = append(steps, round[0].median()), append(empties, round[1].median())
	}
	r.row(measure, steps.in(" µs"), empties.in(" µs"), steps.over(empties), "×", goal)
	return nil
}

// syncRow sets a step under --sync beside the least that the disk allows: a small append and a sync.
func (s *service) syncRow(r *report, probe string) error {
	const measure, times = "a step with --sync, against one append and sync of a file", 200
	if !r.wants(measure) {
		return nil
	}
	made, err := s.post("/v1/simulations", `{"config": {"fault_prob": 0}}`)
	if err != nil {
		return err
	}
	f, err := os.Create(probe)
	if err != nil {
		return err
	}
	defer f.Close()
	bare := func() (float64, error) {
		seconds, err := timed(func() (err error) {
			for i := 0; i < times && err == nil; i++ {
				_, err = f.Write(make([]byte, 64))
				err = errors.Join(err, f.Sync())
			}
			return err
		})
		return seconds * 1e6 / times, err
	}
	took, err := r.interleave(s.each(times, 1e6, http.MethodPost, "/v1/simulations/"+made.ID+"/step", `{"steps": 1}`), bare)
	if err == nil {
		r.row(measure, took[0].in(" µs"), took[1].in(" µs"), took[0].over(took[1]), "×", target{})
	}
	return err
}

func (s *service) frameRows(r *report) error {
	const slice, whole = "/v1/runs/million/frames?from=50&to=50", "/v1/runs/million/frames"
	const bytesRow, timeRow = "bytes read for 1% of a million rows", "time for that 1%, against all the rows"
	if !r.wants(bytesRow) && !r.wants(timeRow) {
		return nil
	}
	made, err := s.post("/v1/simulations", `{"config": {"num_agents": 10000, "fault_prob": 0}}`)
	if err != nil {
		return err
	}
	_, stepErr := s.post("/v1/simulations/"+made.ID+"/step", `{"steps": 99}`)
	run, exportErr := s.post("/v1/simulations/"+made.ID+"/export", `{"name": "million"}`)
	_, sliceErr := s.call(http.MethodGet, slice, "")
	metrics, err := s.call(http.MethodGet, "/metrics", "")
	if err := errors.Join(stepErr, exportErr, sliceErr, err); err != nil {
		return err
	}
	_, counted, _ := strings.Cut(string(regexp.MustCompile(`\nretick_frames_read_bytes_total \S+`).Find(metrics)), " ")
	read, err := strconv.ParseFloat(counted, 64)
	if err != nil {
		return err
	}
	r.row(bytesRow, digits(read/1e3)+" kB", digits(run.Bytes/1e3)+" kB", samples{100 * read / run.Bytes}, "%", atMost(3))
	took, err := r.interleave(s.each(10, 1e3, http.MethodGet, slice, ""), s.each(1, 1e3, http.MethodGet, whole, ""))
	if err == nil {
		r.row(timeRow, took[0].in(" ms"), took[1].in(" ms"), took[0].over(took[1]), "×", target{})
	}
	return err
}
