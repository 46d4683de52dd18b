package replica

import (
	"strings"
	"testing"
	"time"

	"github.com/retick/retick/internal/shared/wire"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/timeline"
)

var still = sim.Define(sim.Definition[struct{}, struct{}]{
	Name: "still", Step: func(*sim.Context[struct{}], *struct{}) error { return nil },
})

// joined returns a machine that holds step 0 after event 5.
func joined(t *testing.T, mode wire.Mode) *Machine {
	tl, err := timeline.New(still, sim.Config{}, timeline.Options{})
	if err != nil {
		t.Fatal(err)
	}
	checkpoint, _ := tl.Checkpoint()
	m, _ := New(Options{Mode: mode, Models: []sim.Model{still}})
	m.Connected(0)
	m.Outgoing(0)
	welcome := wire.Append(nil, &wire.Welcome{Version: wire.Version, World: "w", Steer: true, Model: still.Describe()})
	if err := m.Receive(0, wire.Append(welcome, &wire.Snapshot{Seq: 5, Checkpoint: checkpoint})); err != nil {
		t.Fatal(err)
	}
	m.Outgoing(0)
	return m
}

func TestAGapAsksForASnapshot(t *testing.T) {
	for _, event := range []wire.Message{&wire.Stepped{Seq: 7}, &wire.Stepped{Seq: 6, Step: 1}, &wire.Paced{Seq: 5}} {
		m := joined(t, wire.Hybrid)
		err := m.Receive(0, wire.Append(nil, event))
		m.Tick(0)
		if said := string(m.Outgoing(0)); err != nil || !strings.HasPrefix(said, "r") || m.View().Step != 0 {
			t.Errorf("after %+v it says %q at step %d, with error %v", event, said, m.View().Step, err)
		}
	}
}

func TestInputsKeepToTheServersLimits(t *testing.T) {
	m := joined(t, wire.Thin)
	for n := range wire.Window + 1 {
		if _, err := m.Submit(sim.Set("seed", "1")); (err == ErrBusy) != (n == wire.Window) { //nolint:errorlint // It is not wrapped.
			t.Fatalf("input %d: %v", n+1, err)
		}
	}
	padded := sim.Set("seed", "1"+strings.Repeat(" ", wire.MaxClientPacket))
	if _, err := joined(t, wire.Thin).Submit(padded); err == nil || !strings.Contains(err.Error(), "over the limit") {
		t.Errorf("an input larger than a packet: %v", err)
	}
}

func TestSilenceEndsAConnectionAndRetriesSlowDown(t *testing.T) {
	m := joined(t, wire.Fat)
	if m.Silent(14*time.Second) || !m.Silent(16*time.Second) {
		t.Error("silence is not 15 seconds")
	}
	first := m.Disconnected()
	for range 100 {
		m.Disconnected()
	}
	if last := m.Disconnected(); first > 100*time.Millisecond || last < 2500*time.Millisecond || last > 5*time.Second {
		t.Errorf("it waits %v at first, and %v in the end", first, last)
	}
}

// Whatever a server sends, a machine comes to rest.
func FuzzReceive(f *testing.F) {
	f.Add(wire.Append(wire.Append(nil, &wire.Paced{Seq: 6, StepsPerSecond: 1e300}), &wire.Stepped{Seq: 7}))
	f.Add(wire.Append(wire.Append(nil, &wire.Queued{Seq: 6, Input: sim.Set("seed", "x")}), &wire.Receipt{N: 1, Outcome: wire.Applied}))
	f.Add(wire.Append(wire.Append(nil, &wire.Pong{Ping: -1}), &wire.Image{Key: true, Width: 1, Height: 1}))
	f.Fuzz(func(t *testing.T, packet []byte) {
		m := joined(t, wire.Fat)
		if _, err := m.Submit(sim.Set("seed", "1")); err != nil {
			t.Fatal(err)
		}
		if m.Receive(0, packet) != nil {
			return
		}
		for ticks := 0; m.Tick(time.Second) == 0; ticks++ {
			if ticks > 4*maxGuesses+len(packet) {
				t.Fatal("it never rests")
			}
		}
		m.Outgoing(time.Second)
		m.View()
	})
}
