package hub

import (
	"errors"
	"fmt"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/retick/retick/internal/shared/wire"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/timeline"
)

var counter = sim.Define(sim.Definition[struct{}, struct{ N int }]{
	Name:   "counter",
	Inputs: []sim.InputKind{{Name: "push", PerAgent: true}},
	Step: func(c *sim.Context[struct{}], s *struct{ N int }) error {
		s.N += len(c.Inputs)
		return nil
	},
	Draw: func(c *sim.Context[struct{}], _ *struct{ N int }, f *sim.Frame) {
		f.Raster(800, 1)[c.Step%800] = sim.RGB(0xffffff)
	},
})

type rig struct {
	*Hub
	t     *testing.T
	tl    *timeline.Timeline
	now   time.Duration
	locks int
}

func newRig(t *testing.T) *rig { return rigOf(t, counter) }

func rigOf(t *testing.T, model sim.Model) *rig {
	tl, err := timeline.New(model, sim.Config{}, timeline.Options{})
	if err != nil {
		t.Fatal(err)
	}
	r := &rig{t: t, tl: tl}
	r.Hub = New(Host{World: "w", Now: func() time.Duration { return r.now }, With: func(f func(*timeline.Timeline) error) error {
		r.locks++
		return f(tl)
	}}, tl)
	return r
}

func hello(mode wire.Mode, who int, name string) []byte {
	return wire.Append(nil, &wire.Hello{Version: wire.Version, Mode: mode, Secret: fmt.Sprintf("%16d", who), Name: name})
}

func (r *rig) join(mode wire.Mode, who int) *Session {
	s := r.Join(true, "")
	r.check(s.Receive(hello(mode, who, "")))
	return s
}

func (r *rig) check(err error) {
	if err != nil {
		r.t.Helper()
		r.t.Fatal(err)
	}
}

func (r *rig) step(inputs ...sim.Input) {
	r.now += time.Second / 30
	r.check(r.Step(r.tl, inputs))
}

// drain returns all that a session has to send.
func (r *rig) drain(s *Session) (all []byte) {
	for {
		packet, _, err := s.Next()
		if r.check(err); len(packet) == 0 {
			return all
		}
		all = append(all, packet...)
	}
}

func heap() int64 {
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestStalledViewersCostNoMemoryOrWork(t *testing.T) {
	r := newRig(t)
	var stalled []*Session
	for who := range 200 {
		stalled = append(stalled, r.join([]wire.Mode{wire.Thin, wire.Hybrid}[who%2], who))
	}
	run := func(steps int) (sent int) {
		for i := range steps {
			r.step()
			sent += len(r.drain(stalled[i%len(stalled)]))
		}
		return sent
	}
	for range 300 {
		r.step()
		for _, s := range stalled {
			r.drain(s)
		}
	}
	run(maxLogEvents)
	before, locks := heap(), r.locks
	sent := run(4 * maxLogEvents)
	history, _ := r.tl.Size()
	if grown := heap() - before; sent > 0 || r.locks > locks || grown > 2*history {
		t.Errorf("they were sent %d bytes and took the lock %d times; the heap grew by %d, with a history of %d",
			sent, r.locks-locks, grown, history)
	}
	runtime.KeepAlive(r)
}

func TestACrowdSharesOneSnapshotAndOnePicture(t *testing.T) {
	r := newRig(t)
	for who := range 50 {
		if got := r.drain(r.join([]wire.Mode{wire.Thin, wire.Fat}[who%2], who)); !strings.Contains(string(got), `"steps_per_second"`) {
			t.Fatalf("a client got only %q", got)
		}
	}
	if r.locks != 2 {
		t.Errorf("the simulation was locked %d times", r.locks)
	}
}

func TestInputGoesToTheLaterOfItsStepAndTheNext(t *testing.T) {
	r := newRig(t)
	sender, other := r.Join(true, "link 7"), r.join(wire.Fat, 2)
	r.check(sender.Receive(hello(wire.Thin, 1, " a\x1b[2Jnn\n")))
	r.drain(other)
	for range 5 {
		r.step()
	}
	for n, step := range []int64{2, 7, 7 + maxAhead} {
		r.check(sender.Receive(wire.Append(nil, &wire.Submit{N: int64(n + 1), Step: step, Input: sim.Input{Kind: "push", Sender: "forged"}})))
	}
	var told []string
	for m, err := range wire.Messages(r.drain(other)) {
		r.check(err)
		if q, ok := m.(*wire.Queued); ok {
			told = append(told, fmt.Sprint(q.Input.Sender, " at ", q.Step))
		}
	}
	for range 5 {
		r.step()
	}
	steps, _ := r.tl.InputSteps(0, 10)
	if got := fmt.Sprint(told, steps); got != "[link 7/a[2Jnn#2 at 5 link 7/a[2Jnn#2 at 7] [5 7]" {
		t.Errorf("got %s", got)
	}
	if got := string(r.drain(sender)); !strings.Contains(got, "steps ahead of the world") {
		t.Errorf("the sender was told %q", got)
	}
}

func TestLargeInputsAreLoggedOnlyForThoseWhoHoldTheWorld(t *testing.T) {
	r := newRig(t)
	actions := sim.Input{Kind: "push", Args: make([]float64, 3000)}
	r.join(wire.Thin, 1)
	r.step(actions)
	unheard := r.log.bytes
	s := r.join(wire.Hybrid, 2)
	r.drain(s)
	if r.step(actions); unheard > 0 || !strings.Contains(string(r.drain(s)), `"push"`) {
		t.Errorf("%d bytes were logged for nobody, or the hybrid client missed the step", unheard)
	}
}

func TestAbsentClientsAreForgottenWatchersFirst(t *testing.T) {
	r := newRig(t)
	steerer := r.join(wire.Thin, 0)
	r.check(steerer.Receive(wire.Append(nil, &wire.Submit{N: 1, Input: sim.Input{Kind: "push"}})))
	steerer.Leave()
	for who := range 3 * maxAbsent {
		r.join(wire.Thin, who+1).Leave()
	}
	if back := r.join(wire.Thin, 0); len(r.members.byKey) != maxAbsent || back.member != steerer.member {
		t.Errorf("%d clients are remembered, and the one that steered is now %s", len(r.members.byKey), back.member.Sender)
	}
}

// Whatever a client sends, it is at worst closed with a reason, and the world steps on.
func FuzzSession(f *testing.F) {
	f.Add(hello(wire.Fat, 1, "a"), wire.Append(nil, &wire.Submit{N: 1, Input: sim.Set("seed", "2")}))
	f.Add(hello(wire.Thin, 1, ""), wire.Append(wire.Append(nil, &wire.Ack{Packets: 1, Ping: 1}), &wire.Resync{Mode: wire.Fat}))
	f.Add(wire.Append(nil, &wire.Hello{Version: 1, Mode: wire.Fat, Secret: strings.Repeat("s", 16), World: "w", Seq: 1}), []byte("a"))
	f.Fuzz(func(t *testing.T, first, second []byte) {
		r := newRig(t)
		s := r.Join(true, "")
		for _, packet := range [][]byte{first, second, second} {
			if err := s.Receive(packet); err != nil {
				if c, ok := errors.AsType[*wire.Closure](err); !ok || c.Reason == "" {
					t.Fatalf("closed without a reason: %v", err)
				}
				break
			}
			r.drain(s)
			r.step()
		}
		s.Leave()
		r.step()
	})
}
