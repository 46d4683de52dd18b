package server

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/retick/retick/internal/builtin"
	"github.com/retick/retick/internal/hosting/tokens"
	"github.com/retick/retick/sim"
)

type walkParams struct {
	Agents  int      `default:"3" min:"1"`
	Drift   float64  `default:"0.5" live:"true"`
	Label   string   `default:"walker"`
	NapMs   int      `help:"makes each step slow"`
	PanicAt int64    `help:"the step that panics"`
	FailAt  int64    `help:"the step that returns an error"`
	Starts  sim.File `columns:"x"`
}

type walkState struct {
	X []float64 `sim:",agents"`
}

// walk has a closed form, to check answers by: each step adds drift and its action to an agent's x.
var walk = sim.Define(sim.Definition[walkParams, walkState]{
	Name:   "walk",
	Inputs: []sim.InputKind{{Name: "actions", Args: []string{"dx"}, PerAgent: true}},
	Memory: func(c *sim.Context[walkParams]) (int64, []string) {
		return 64 * int64(c.Params.Agents), []string{"agents"}
	},
	Init: func(c *sim.Context[walkParams], s *walkState) error {
		s.X = make([]float64, c.Params.Agents)
		for _, column := range c.Params.Starts.Columns {
			copy(s.X, column.Floats)
		}
		return nil
	},
	Step: func(c *sim.Context[walkParams], s *walkState) error {
		push := make([]float64, len(s.X))
		for _, in := range c.Inputs {
			if in.Kind == "actions" && len(in.Agents) == 0 && len(in.Args) != 0 && len(in.Args) != len(push) {
				return sim.Refuse("%d rows for %d agents", len(in.Args), len(push))
			}
			for i, dx := range in.Args {
				if len(in.Agents) > 0 {
					i = int(in.Agents[i])
				}
				if i < 0 || i >= len(push) {
					return sim.Refuse("there is no agent %d", i)
				}
				push[i] = dx
			}
		}
		for i := range s.X {
			s.X[i] += c.Params.Drift + push[i]
		}
		time.Sleep(time.Duration(c.Params.NapMs) * time.Millisecond)
		switch c.Step {
		case c.Params.PanicAt:
			panic("walked off a cliff")
		case c.Params.FailAt:
			return errors.New("stumbled")
		}
		return nil
	},
	Metrics: func(_ *sim.Context[walkParams], s *walkState, m *sim.Metrics) { m.Float("x0", s.X[0]) },
	Tabulate: func(c *sim.Context[walkParams], s *walkState, table string, rows *sim.Rows) {
		if table == "agents" {
			copy(rows.Floats("position_x", len(s.X)), s.X)
			labels := rows.Texts("label", len(s.X))
			for i := range labels {
				labels[i] = c.Params.Label
			}
		}
	},
	StepSeconds: func(*sim.Context[walkParams]) float64 { return 0.1 },
})

func testModels() []sim.Model { return append(builtin.Models(), walk) }

// A rig is a real server on loopback.
type rig struct {
	*Server
	caller
	// halt shuts it down gracefully.
	halt func()
}

func start(t testing.TB, o Options) *rig {
	t.Helper()
	o.Models, o.Addr = append(o.Models, testModels()...), "127.0.0.1:0"
	if o.Log == nil {
		o.Log = slog.New(slog.DiscardHandler)
	}
	s, err := New(o)
	if err != nil {
		t.Fatal(err)
	}
	listener, url, err := s.Listen()
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan struct{})
	go func() {
		defer close(done)
		if err := s.Serve(ctx, listener); err != nil {
			t.Error(err)
		}
	}()
	r := &rig{Server: s, caller: newCaller(t, url)}
	r.halt = func() {
		r.client.CloseIdleConnections()
		cancel()
		<-done
	}
	t.Cleanup(r.halt)
	return r
}

// startShared starts a server with the tenants ada, who is an admin, and bo.
func startShared(t testing.TB, o Options) (r *rig, ada, bo caller) {
	t.Helper()
	o.Tokens = filepath.Join(t.TempDir(), "tokens")
	a, err := tokens.Add(o.Tokens, "ada", true)
	if err != nil {
		t.Fatal(err)
	}
	b, err := tokens.Add(o.Tokens, "bo", false)
	if err != nil {
		t.Fatal(err)
	}
	r = start(t, o)
	return r, r.as(a), r.as(b)
}

// A caller is a client with some headers.
type caller struct {
	t      testing.TB
	url    string
	client *http.Client
	header http.Header
}

func newCaller(t testing.TB, url string) caller {
	return caller{t: t, url: url, header: http.Header{}, client: &http.Client{
		Transport: &http.Transport{MaxIdleConnsPerHost: 200}, Timeout: time.Minute,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
}

func (c caller) sending(key, value string) caller {
	c.header = c.header.Clone()
	c.header.Set(key, value)
	return c
}

func (c caller) as(token string) caller { return c.sending("Authorization", "Bearer "+token) }

type reply struct {
	t      testing.TB
	asked  string
	code   int
	header http.Header
	body   []byte
}

// try makes a request such as "POST /v1/simulations".
func (c caller) try(ctx context.Context, request string, body io.Reader) (reply, error) {
	method, path, _ := strings.Cut(request, " ")
	r, err := http.NewRequestWithContext(ctx, method, c.url+path, body)
	if err != nil {
		return reply{}, err
	}
	r.Header, r.Host = c.header.Clone(), c.header.Get("Host")
	answer, err := c.client.Do(r)
	if err != nil {
		return reply{}, err
	}
	defer answer.Body.Close()
	got, err := io.ReadAll(answer.Body)
	return reply{c.t, request, answer.StatusCode, answer.Header, got}, err
}

func (c caller) do(request, body string) reply {
	c.t.Helper()
	r, err := c.try(context.Background(), request, strings.NewReader(body))
	if err != nil {
		c.t.Fatalf("%s: %v", request, err)
	}
	return r
}

func (c caller) get(path string) reply {
	c.t.Helper()
	return c.do("GET "+path, "")
}

func (c caller) post(path, body string) reply {
	c.t.Helper()
	return c.do("POST "+path, body)
}

// create makes a simulation of walk, and returns its path.
func (c caller) create(config string) string {
	c.t.Helper()
	return c.createOf("walk", config)
}

func (c caller) createOf(model, config string) string {
	c.t.Helper()
	return simulationPath(c.post("/v1/simulations", fmt.Sprintf(`{"model": %q, "config": {%s}}`, model, config)).status().ID)
}

// ok returns the body of a success.
func (r reply) ok() string {
	r.t.Helper()
	if r.code >= 400 {
		r.t.Fatalf("%s: %d %s", r.asked, r.code, r.body)
	}
	return string(r.body)
}

func parse[T any](r reply) (value T) {
	r.t.Helper()
	if err := json.Unmarshal([]byte(r.ok()), &value); err != nil {
		r.t.Fatalf("%s: %v in %.200s", r.asked, err, r.body)
	}
	return value
}

type seenStatus struct {
	ID, Name, Model, Hash, Branch, Role string
	Done                                bool
	Step                                int64
	LastStep                            int64   `json:"last_step"`
	StepsPerSecond                      float64 `json:"steps_per_second"`
	Metrics                             map[string]float64
	Warnings                            []string
}

func (r reply) status() seenStatus {
	r.t.Helper()
	return parse[seenStatus](r)
}

// refused checks that the reply is a problem document with that status, which names the cause.
func (r reply) refused(code int, cause string) (p problem) {
	r.t.Helper()
	err := json.NewDecoder(bytes.NewReader(r.body)).Decode(&p)
	if err != nil || r.code != code || p.Status != code || p.Title == "" || !strings.Contains(p.Detail, cause) ||
		r.header.Get("Content-Type") != "application/problem+json" {
		r.t.Errorf("%s: got %d %.300s\nwant %d with %q", r.asked, r.code, r.body, code, cause)
	}
	return p
}

func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !holds(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("it never came about that %s", what)
		}
	}
}

func equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}
