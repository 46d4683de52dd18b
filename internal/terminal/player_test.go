package terminal

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/timeline"
)

// start plays a model that counts its steps, and calls each in every one.
func start(t *testing.T, last int64, each func(count int64) error) *Player {
	t.Helper()
	type context = sim.Context[struct{}]
	type counter struct{ Count int64 }
	tl, err := timeline.New(sim.Define(sim.Definition[struct{}, counter]{
		Name:    "count\x1b",
		Step:    func(_ *context, s *counter) error { s.Count++; return each(s.Count) },
		Metrics: func(_ *context, s *counter, m *sim.Metrics) { m.Count("n", s.Count) },
	}), sim.Config{}, timeline.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = tl.Close() })
	return &Player{Timeline: tl, Last: last, Speed: 10}
}

func status(p *Player) string { return strings.Split(string(p.Screen(60, 3)), "\n")[1] }

func TestKeysAndTheClock(t *testing.T) {
	p := start(t, 250, func(int64) error { return nil })
	for _, c := range []struct {
		keys   string
		millis time.Duration
		step   int
		mode   string
	}{
		{"", 550, 5, "playing 10/s"},
		{"", 60, 6, "playing 10/s"},
		{"+,+,-", 500, 16, "playing 20/s"},
		{" ", 500, 16, "paused"},
		{"right,>,>,left", 500, 18, "paused"},
		{"]", 0, 118, "paused"},
		{"r", 500, 108, "rewinding 20/s"},
		{"[,[", 0, 0, "at the start"},
		{"", 500, 0, "at the start"},
		{"r,e", 0, 118, "playing 20/s"},
		{"],],x", 0, 250, "at the end"},
		{"", 500, 250, "at the end"},
		{"home", 0, 0, "playing 20/s"},
		{"", 60000, 20, "playing 20/s"},
	} {
		for key := range strings.SplitSeq(c.keys, ",") {
			p.Press(key)
		}
		for elapsed := c.millis * time.Millisecond; elapsed > 0 || p.jump != 0; elapsed = 0 {
			if err := p.Advance(t.Context(), elapsed); err != nil {
				t.Fatal(err)
			}
		}
		if got, want := status(p), fmt.Sprintf("count  step %d  %s  n %[1]d", c.step, c.mode); got != want {
			t.Fatalf("after %q: %q, want %q", c.keys, got, want)
		}
	}
}

func TestALongJumpShowsProgressAndCanBeStopped(t *testing.T) {
	p := start(t, 1e9, func(int64) error { time.Sleep(time.Millisecond); return nil })
	p.GoTo(1e8)
	if err := p.Advance(t.Context(), 0); err != nil || !strings.Contains(status(p), "going to 100000000") {
		t.Fatalf("%q: %v", status(p), err)
	}
	reached := p.Timeline.Current()
	p.Press(" ")
	if err := p.Advance(t.Context(), time.Second); err != nil || p.Timeline.Current() != reached {
		t.Errorf("went on from %d to %d: %v", reached, p.Timeline.Current(), err)
	}
}

func TestAModelsErrorEndsPlay(t *testing.T) {
	broken := errors.New("broken")
	if err := start(t, 9, func(int64) error { return broken }).Advance(t.Context(), time.Second); !errors.Is(err, broken) {
		t.Errorf("got %v", err)
	}
}
