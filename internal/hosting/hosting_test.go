package hosting

import (
	"context"
	"io"
	"log/slog"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/retick/retick/internal/hosting/tokens"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/timeline"
)

// Every test here runs on the clock of package synctest, on which a sleep takes no time and is exact.

// TestMain uses the compressor once, since the channels that it then makes must belong to no test's bubble.
func TestMain(m *testing.M) {
	tl, err := timeline.New(slow, sim.Config{}, timeline.Options{})
	if err == nil {
		file, _ := tl.Checkpoint()
		_, err = timeline.Load(file, []sim.Model{slow}, timeline.Options{})
	}
	if err != nil {
		panic(err)
	}
	m.Run()
}

type clockParams struct {
	Bytes                 int64
	BuildMs, StepMs, Look int
}

// slow counts its steps, and takes as long as its keys say to be made, stepped and tabulated.
var slow = sim.Define(sim.Definition[clockParams, struct{ N int64 }]{
	Name:   "slow",
	Memory: func(c *sim.Context[clockParams]) (int64, []string) { return c.Params.Bytes, []string{"bytes"} },
	Init: func(c *sim.Context[clockParams], _ *struct{ N int64 }) error {
		<-time.After(time.Duration(c.Params.BuildMs) * time.Millisecond)
		return nil
	},
	Step: func(c *sim.Context[clockParams], s *struct{ N int64 }) error {
		<-time.After(time.Duration(c.Params.StepMs) * time.Millisecond)
		s.N++
		return nil
	},
	Tabulate: func(c *sim.Context[clockParams], _ *struct{ N int64 }, _ string, rows *sim.Rows) {
		<-time.After(time.Duration(c.Params.Look) * time.Millisecond)
		rows.Ints("agent_id", 1)
	},
})

type caller struct {
	ctx  context.Context
	loan Loan
}

func (c *caller) Context() context.Context { return c.ctx }
func (c *caller) Lasting() context.Context { return c.ctx }
func (c *caller) Sender() string           { return "" }
func (c *caller) Loan() *Loan              { return &c.loan }

func as(ctx context.Context, tenant *Tenant) *caller {
	return &caller{ctx, Loan{tenant: tenant}}
}

func withHost(t *testing.T, limits Limits, test func(*testing.T, *Host)) {
	synctest.Test(t, func(t *testing.T) {
		h := must(New(Options{Models: []sim.Model{slow}, Named: true, Limits: limits, Log: slog.New(slog.DiscardHandler)}))(t)
		defer h.Close()
		test(t, h)
	})
}

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func create(ctx context.Context, tenant *Tenant, keys ...string) (*Simulation, error) {
	config := sim.Config{Values: map[string]string{}}
	for _, pair := range keys {
		key, value, _ := strings.Cut(pair, "=")
		config.Values[key] = value
	}
	st, err := tenant.Create(as(ctx, tenant), Birth{}, slow, func() (sim.Config, error) { return config, nil })
	if err != nil {
		return nil, err
	}
	return tenant.Simulation(st.ID), nil
}

func TestPlayKeepsToTheClockAndPauses(t *testing.T) {
	withHost(t, Limits{}, func(t *testing.T, h *Host) {
		s, c := must(create(t.Context(), h.Tenant("ada")))(t), as(t.Context(), h.Tenant("ada"))
		must(s.Play(c, 100))(t)
		<-time.After(1005 * time.Millisecond)
		paused := must(s.Play(c, 0))(t).Step
		<-time.After(time.Minute)
		if later := must(s.Status(c))(t).Step; paused != 100 || later != paused {
			t.Errorf("a second at 100 steps a second made %d, and the pause %d", paused, later)
		}
	})
}

func TestARestingSimulationMakesRoom(t *testing.T) {
	withHost(t, Limits{MemoryBytes: 1 << 20}, func(t *testing.T, h *Host) {
		ada := h.Tenant("ada")
		resting, c := must(create(t.Context(), ada, "bytes=600000"))(t), as(t.Context(), ada)
		if _, err := create(t.Context(), ada, "bytes=600000"); !isKind(err, OverQuota) {
			t.Errorf("beside one that is in use: %v", err)
		}
		<-time.After(yieldAfter)
		busy := must(create(t.Context(), ada, "bytes=600000"))(t)
		if _, err := resting.Status(c); !isKind(err, OverQuota) {
			t.Errorf("waking with no room: %v", err)
		}
		must(0, busy.Delete())(t)
		must(resting.Status(c))(t)
	})
}

func TestWatchersLeaveAWorldHalfOfTheTime(t *testing.T) {
	withHost(t, Limits{}, func(t *testing.T, h *Host) {
		ada := h.Tenant("ada")
		s := must(create(t.Context(), ada, "step_ms=1", "look=100"))(t)
		watching, stop := context.WithCancel(t.Context())
		var crowd sync.WaitGroup
		for range 10 {
			crowd.Go(func() {
				for watching.Err() == nil {
					_, _ = s.Table(as(watching, ada), "agents", nil)
				}
			})
		}
		began := time.Now()
		must(s.Step(as(t.Context(), ada), Steps{Count: 1000}))(t)
		if took := time.Since(began); took > 2200*time.Millisecond {
			t.Errorf("a second of steps took %v", took)
		}
		stop()
		crowd.Wait()
	})
}

func TestADownloadAndAComparisonHoldNoLock(t *testing.T) {
	withHost(t, Limits{}, func(t *testing.T, h *Host) {
		ada := h.Tenant("ada")
		s, c := must(create(t.Context(), ada, "build_ms=1000"))(t), as(t.Context(), ada)
		must(s.Fork(c, "b", nil, timeline.ForkOptions{}))(t)
		var slowOnes sync.WaitGroup
		slowOnes.Go(func() { _, _ = s.Diff(as(t.Context(), ada), "main", "b") })
		slowOnes.Go(func() {
			_ = s.Download(as(t.Context(), ada), func(io.Reader, int64) error {
				<-time.After(time.Second)
				return nil
			})
		})
		synctest.Wait()
		began := time.Now()
		if must(s.Step(c, Steps{Count: 5}))(t); time.Since(began) > 0 {
			t.Errorf("the steps waited for %v", time.Since(began))
		}
		slowOnes.Wait()
	})
}

func TestOneTenantsBuildsQueueAndDelayNoOther(t *testing.T) {
	withHost(t, Limits{}, func(t *testing.T, h *Host) {
		ada, bo, began := h.Tenant("ada"), h.Tenant("bo"), time.Now()
		var builds sync.WaitGroup
		for range 3 * cap(ada.builds) {
			builds.Go(func() { _, _ = create(t.Context(), ada, "build_ms=1000") })
		}
		synctest.Wait()
		s := must(create(t.Context(), bo, "step_ms=1"))(t)
		if must(s.Step(as(t.Context(), bo), Steps{Count: 100}))(t); time.Since(began) != 100*time.Millisecond {
			t.Errorf("the other tenant's 100 ms of work took %v", time.Since(began))
		}
		if builds.Wait(); time.Since(began) != 3*time.Second {
			t.Errorf("three rounds of builds took %v", time.Since(began))
		}
	})
}

func TestALongReplayToWakeTakesTurnsWithOtherTenants(t *testing.T) {
	withHost(t, Limits{}, func(t *testing.T, h *Host) {
		ada, bo := h.Tenant("ada"), h.Tenant("bo")
		h.cores = make(gate, 1)
		sleeper, other := must(create(t.Context(), ada, "step_ms=5"))(t), must(create(t.Context(), bo, "step_ms=5"))(t)
		must(sleeper.Seek(as(t.Context(), ada), "", new(int64(201))))(t)
		must(sleeper.Seek(as(t.Context(), ada), "", new(int64(200))))(t)
		sleeper.trySleep(0)
		var waking sync.WaitGroup
		waking.Go(func() { _, _ = sleeper.Status(as(t.Context(), ada)) })
		synctest.Wait()
		began := time.Now()
		must(other.Step(as(t.Context(), bo), Steps{Count: 20}))(t)
		if took := time.Since(began); took <= 100*time.Millisecond || took > 300*time.Millisecond {
			t.Errorf("100 ms of steps took %v on one core, beside a replay of a second", took)
		}
		waking.Wait()
	})
}

func TestSpentPassesStaySpentPastTheBoundOfTheirList(t *testing.T) {
	withHost(t, Limits{}, func(t *testing.T, h *Host) {
		sign := func(token string) string {
			return h.Passes.Sign(ForSession, tokens.HashOf(token), time.Now().Add(time.Hour))
		}
		others, first := sign("bo"), sign("ada")
		c, _ := h.Passes.read(ForSession, first)
		full := spentPasses{Each: make([]int64, maxSpent)}
		for i := range full.Each {
			full.Each[i] = c.until + int64(i)
		}
		h.Passes.spent.Store(&map[string]spentPasses{c.key(ForSession): full})
		<-time.After(time.Second)
		if _, ok, err := h.Passes.Spend(ForSession, sign("ada")); !ok || err != nil {
			t.Fatalf("spending one more: %v, %v", ok, err)
		}
		for pass, want := range map[string]bool{first: false, others: true, sign("ada"): true} {
			if _, ok := h.Passes.Verify(ForSession, pass); ok != want {
				t.Errorf("a pass is valid: %v, want %v", ok, want)
			}
		}
	})
}
