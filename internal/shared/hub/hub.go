// Package hub is the server's side of a shared world: it puts clients' inputs in one order, and
// tells each client what its mode needs. It knows no transport.
//
// The simulation only appends to one bounded log of events, and each [Session] reads it at its own
// pace. So no client can hold the simulation up, and one that falls off the log skips ahead.
package hub

import (
	"slices"
	"sync"
	"time"

	"github.com/retick/retick/internal/shared/wire"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/timeline"
)

// Host is what a hub needs of the simulation that owns it.
type Host struct {
	// World names this hub among all that a client could have met before.
	World string
	// With calls its argument under the simulation's lock, and fails once the simulation has ended.
	With func(func(*timeline.Timeline) error) error
	// Now is the time since any fixed moment.
	Now func() time.Duration
	// Journal, if set, outlives the hub. Earlier is what an earlier hub left in it.
	Journal Journal
	Earlier []byte
}

// Hub serves one simulation. Call New, Step, Jumped and Paced under the simulation's lock.
type Hub struct {
	host  Host
	model sim.Description

	snapshots snapshots
	pictures  pictures
	scribe    scribe
	// unsettled is a step that failed to reach the file, and so may be there or not. The simulation's lock guards it.
	unsettled *attempt
	doubtful  []*waiting

	// mu guards the rest, and every Session. It is the innermost lock, and is never held for long.
	mu       sync.Mutex
	log      eventLog
	queue    queue
	members  members
	sessions map[*Session]struct{}
	next     int64 // the first step that can still take an input
	pace     float64
	done     bool  // the world has come to its end
	changes  int64 // counts what would change a picture
	closed   error
}

// New returns the hub of a paused simulation.
func New(host Host, tl *timeline.Timeline) *Hub {
	h := &Hub{
		host: host, model: tl.Model().Describe(), next: tl.Current(), done: sim.Done(tl.World()),
		changes: 1, sessions: map[*Session]struct{}{}, members: members{byKey: map[string]*member{}},
	}
	h.recall(host.Earlier, tl)
	h.host.Earlier = nil
	return h
}

// Step makes the simulation's next step, with its own inputs and then those of clients that are due.
// A client's input that the world will not take is dropped, and fails nothing else.
func (h *Hub) Step(tl *timeline.Timeline, own []sim.Input) error {
	step := tl.Current()
	h.mu.Lock()
	due := h.queue.due(step)
	h.next = step + 1
	h.mu.Unlock()

	err := h.stepOnRecord(tl, own, due)
	event, done := &wire.Stepped{Step: step}, false
	if err == nil {
		event.Hash, done = wire.Hash(tl.Hash()), sim.Done(tl.World())
		event.Inputs, err = tl.Inputs(step)
	}

	h.mu.Lock()
	defer h.mu.Unlock()
	if err != nil {
		h.next = step
		return err
	}
	h.done = done
	h.changes++
	if h.worthLogging(event.Inputs) {
		h.publish(&event.Seq, event)
	} else {
		h.log.cut()
		h.wakeAll()
	}
	return nil
}

// stepOnRecord takes a step so that, whenever the process dies, the journal and the recording together
// tell which of the due inputs it took.
func (h *Hub) stepOnRecord(tl *timeline.Timeline, own []sim.Input, due []*waiting) error {
	if len(due) == 0 {
		return stepWith(tl, own, nil)
	}
	a := attemptOf(tl, due)
	if err := h.note(entry{Attempt: a}); err != nil {
		return err
	}
	if err := stepWith(tl, own, due); err != nil {
		_ = h.note(entry{Settled: true}) // Without it, the recording tells the same.
		return err
	}
	if err := tl.Flush(); err != nil { // A receipt acknowledges the step, so it must be in the file first.
		h.unsettled, h.doubtful = a, due
		return err
	}
	h.settle(due)
	return nil
}

// settle tells the senders of a step's inputs how they fared, and then the journal.
func (h *Hub) settle(due []*waiting) {
	receipts := receiptsOf(due)
	h.mu.Lock()
	h.queue.settle(due)
	h.mu.Unlock()
	_ = h.note(entry{Settled: true, Receipts: receipts}) // Without it, the recording tells the same.
}

// worthLogging spares the simulation the encoding of many agents' actions while no client holds the world.
func (h *Hub) worthLogging(inputs []sim.Input) bool {
	const manyArgs = 256
	if !slices.ContainsFunc(inputs, func(in sim.Input) bool { return len(in.Args) > manyArgs }) {
		return true
	}
	for s := range h.sessions {
		if s.mode != wire.Thin {
			return true
		}
	}
	return false
}

// Jumped says that the simulation stands somewhere that no step led to. Waiting inputs move with it.
func (h *Hub) Jumped(tl *timeline.Timeline) {
	if h.unsettled != nil { // The timeline has been read back from its file.
		held, _ := h.unsettled.applied(tl)
		var taken []*waiting
		for i, w := range h.doubtful {
			if held[i] && w.from != nil {
				taken = append(taken, w)
			}
		}
		h.unsettled, h.doubtful = nil, nil
		h.settle(taken)
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.model, h.next, h.done = tl.Model().Describe(), tl.Current(), sim.Done(tl.World())
	h.queue.moveTo(h.next)
	h.changes++
	h.log.cut()
	h.wakeAll()
}

// Paced says how fast the simulation now plays.
func (h *Hub) Paced(stepsPerSecond float64) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.pace = stepsPerSecond
	h.changes++
	event := &wire.Paced{StepsPerSecond: stepsPerSecond}
	h.publish(&event.Seq, event)
}

// Clients returns how many clients are connected.
func (h *Hub) Clients() int {
	h.mu.Lock()
	defer h.mu.Unlock()
	return len(h.sessions)
}

// Close ends every session.
func (h *Hub) Close() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.closed = wire.Close(wire.CodeGone, "the simulation has ended")
	h.wakeAll()
}

// publish numbers an event through its field seq, and logs it.
func (h *Hub) publish(seq *int64, event wire.Message) {
	*seq = h.log.last + 1
	h.log.add(wire.Append(nil, event))
	h.wakeAll()
}

func (h *Hub) wakeAll() {
	for s := range h.sessions {
		s.wake()
	}
}
