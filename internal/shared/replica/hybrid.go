package replica

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/retick/retick/internal/shared/wire"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/timeline"
)

const (
	// A client that is maxLag or maxBacklog steps behind the server skips ahead.
	maxLag     = 2 * time.Second
	maxBacklog = 1 << 16
	// idle stands for never.
	idle = time.Hour
)

// mirror is a client's own copy of the world. A hybrid client is a fat one that never guesses.
type mirror struct {
	tl *timeline.Timeline
	// following is false while the mirror waits for a snapshot.
	following bool
	seq       int64

	// The timeline is the server's up to the step verified. Both lists start there: the steps
	// that the server has made since, and those that this client has made without waiting for it.
	verified int64
	backlog  []confirmation
	guesses  []guess

	queue []wire.Queued // everyone's inputs that wait for their step
	dirty bool          // the inputs that are expected have changed
}

type confirmation struct {
	*wire.Stepped
	arrived time.Duration
}

// confirmed returns the server's step, as far as the client has heard.
func (w *mirror) confirmed() int64 { return w.verified + int64(len(w.backlog)) }

func (m *Machine) load(now time.Duration, s *wire.Snapshot) {
	if m.mode == wire.Thin {
		return
	}
	m.conn.urgent = true
	tl, err := timeline.Load(s.Checkpoint, m.options.Models, timeline.Options{
		NoHistory: m.mode == wire.Hybrid, KeyframeEvery: keyframeEvery, KeyframeMemory: keyframeMemory,
		Workers: m.options.Workers, MaxMemory: m.options.MaxMemory,
	})
	if err != nil {
		m.fallBack(fmt.Sprintf("this client cannot run the world: %v", err))
		return
	}
	m.mirror = mirror{tl: tl, following: true, seq: s.Seq, verified: tl.Current()}
	for _, q := range s.Queue {
		m.queued(q)
	}
	m.pace = s.StepsPerSecond
	m.clock.reset(now, tl.Current())
	m.stats.Snapshots++
	m.changes++
}

// inOrder tells whether an event is the next, and asks for a snapshot after a gap.
func (m *Machine) inOrder(seq int64) bool {
	w := &m.mirror
	if w.following && seq != w.seq+1 {
		m.resync()
	}
	w.seq = seq
	return w.following
}

func (m *Machine) stepped(now time.Duration, s *wire.Stepped) {
	w := &m.mirror
	if s.Step != w.confirmed() {
		m.resync()
		return
	}
	w.backlog = append(w.backlog, confirmation{s, now})
	w.queue = slices.DeleteFunc(w.queue, func(q wire.Queued) bool { return q.Step <= s.Step })
	// An input that is not in this step may have missed it.
	w.dirty = w.dirty || len(m.outbox.tickets) > 0
	m.clock.hear(now, s.Step+1)
}

// simulate makes at most one step, and returns how soon it should be called again.
func (m *Machine) simulate(now time.Duration) time.Duration {
	w := &m.mirror
	if len(w.backlog) > 0 && now-w.backlog[0].arrived > maxLag || len(w.backlog) > maxBacklog {
		m.heal(now, "this client cannot simulate as fast as the server")
		return 0
	}
	wait, err := time.Duration(0), m.confirmGuesses()
	switch {
	case err != nil:
	case m.mode == wire.Fat && w.verified-w.tl.First() >= historySteps:
		err = w.forgetPast()
	case len(w.backlog) > 0:
		if err = w.tl.Step(w.backlog[0].Inputs...); err == nil {
			err = w.confirm(w.tl.Hash())
		}
		m.changes++
	case m.mode == wire.Fat:
		wait, err = m.predict(now)
	default:
		wait = idle
	}
	if err != nil {
		m.spoiled(now, err)
	}
	return wait
}

// confirm compares this client's hash after the oldest step of the backlog with the server's.
func (w *mirror) confirm(hash uint64) error {
	if want := w.backlog[0].Hash; wire.Hash(hash) != want {
		return fmt.Errorf("at step %d its hash is %v and the server's %v", w.verified+1, wire.Hash(hash), want)
	}
	w.backlog[0], w.backlog = confirmation{}, w.backlog[1:]
	w.verified++
	return nil
}

// spoiled offers the wrong state to the user, and heals.
func (m *Machine) spoiled(now time.Duration, cause error) {
	notice := Notice{Text: fmt.Sprintf("This client's world went wrong: %v. It is starting again from the server's.", cause)}
	notice.Spoiled, _ = m.mirror.tl.Checkpoint() // A state too broken to save is not offered.
	m.notify(notice)
	m.stats.Mismatches++
	m.heal(now, "this client's hashes keep differing from the server's; \"retick check\" can tell why")
}

func sameInputs(a, b []sim.Input) bool {
	return slices.EqualFunc(a, b, func(a, b sim.Input) bool {
		return a.Kind == b.Kind && a.Sender == b.Sender && a.Key == b.Key && a.Value == b.Value &&
			slices.Equal(a.Agents, b.Agents) && slices.EqualFunc(a.Args, b.Args, sameBits)
	})
}

func sameBits(a, b float64) bool { return math.Float64bits(a) == math.Float64bits(b) }
