package hub

import (
	"fmt"
	"slices"

	"github.com/retick/retick/internal/shared/wire"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/timeline"
)

const (
	// maxAhead bounds how many steps an input may ask to wait.
	maxAhead = 10_000
	// maxQueueBytes bounds the inputs that wait, and maxMemberBytes one client's part of them.
	maxQueueBytes  = 8 << 20
	maxMemberBytes = 1 << 20
)

// waiting is an input that has its step.
type waiting struct {
	wire.Queued
	from *member
	// allowed, if set, tells whether its sender may still steer.
	allowed func() bool
	// refusal is why the world would not take it. The simulation's lock guards it.
	refusal error
}

func (w *waiting) bytes() int {
	in := &w.Input
	return 256 + 8*(len(in.Args)+len(in.Agents)) + len(in.Key) + len(in.Value)
}

// queue holds the waiting inputs in order of arrival, which is their order within a step.
type queue struct {
	inputs []*waiting
	bytes  int
}

// take gives an input its step and tells everyone, or tells its sender why not.
func (h *Hub) take(s *Session, submit *wire.Submit) {
	m := s.member
	w := &waiting{from: m, allowed: s.Allowed, Queued: wire.Queued{N: submit.N, Step: max(submit.Step, h.next), Input: submit.Input}}
	w.Input.Sender = m.Sender
	err := h.model.CheckInput(w.Input)
	switch {
	case !s.steer:
		err = sim.Refuse("this link may watch, but not steer")
	case h.done:
		err = sim.Refuse("the world has come to its end")
	case w.Step-h.next > maxAhead:
		err = sim.Refuse("step %d is over %d steps ahead of the world", w.Step, maxAhead)
	case h.queue.bytes+w.bytes() > maxQueueBytes || m.queuedBytes+w.bytes() > maxMemberBytes:
		err = sim.Refuse("too many inputs are waiting for their step")
	}
	if err != nil {
		m.tell(w.receipt(wire.Refused, err))
		return
	}
	h.queue.inputs = append(h.queue.inputs, w)
	h.queue.bytes += w.bytes()
	m.queuedBytes += w.bytes()
	m.tell(w.receipt(wire.Waiting, nil))
	h.changes++ // A thin client sees what waits only with a picture.
	h.publish(&w.Seq, &w.Queued)
}

func (w *waiting) receipt(outcome wire.Outcome, refusal error) wire.Receipt {
	r := wire.Receipt{N: w.N, Outcome: outcome, Step: w.Step}
	if refusal != nil {
		r.Reason = fmt.Sprintf("%.200s", refusal)
	}
	return r
}

func (q *queue) due(step int64) (due []*waiting) {
	for _, w := range q.inputs {
		if w.Step <= step {
			w.refusal = nil
			due = append(due, w)
		}
	}
	return due
}

// receiptsOf returns the outcomes of the inputs of a step that was made.
func receiptsOf(due []*waiting) (all []receipt) {
	for _, w := range due {
		outcome := wire.Applied
		if w.refusal != nil {
			outcome = wire.Refused
		}
		all = append(all, receipt{w.receipt(outcome, w.refusal), w.Input.Sender})
	}
	return all
}

// settle removes the inputs of a step that was made, and tells their senders.
func (q *queue) settle(due []*waiting) {
	if len(due) == 0 {
		return
	}
	for i, r := range receiptsOf(due) {
		w := due[i]
		q.bytes -= w.bytes()
		w.from.queuedBytes -= w.bytes()
		w.from.tell(r.Receipt)
		w.from = nil
	}
	q.inputs = slices.DeleteFunc(q.inputs, func(w *waiting) bool { return w.from == nil })
}

func (q *queue) moveTo(step int64) {
	for _, w := range q.inputs {
		w.Step = step
		w.from.tell(w.receipt(wire.Waiting, nil))
	}
}

func (q *queue) events() []wire.Queued {
	events := make([]wire.Queued, len(q.inputs))
	for i, w := range q.inputs {
		events[i] = w.Queued
	}
	return events
}

// Waiting returns the first inputs that wait for their step, as [wire.Shown] picks them.
func (h *Hub) Waiting() []sim.Input {
	h.mu.Lock()
	defer h.mu.Unlock()
	return wire.Shown(h.queue.events())
}

// stepWith takes a step with the due inputs that the world will take, and marks the others.
func stepWith(tl *timeline.Timeline, own []sim.Input, due []*waiting) error {
	var offered []sim.Input
	var offers []*waiting
	for _, w := range due {
		if w.allowed != nil && !w.allowed() {
			w.refusal = sim.Refuse("the token or share link was revoked")
		} else {
			offered, offers = append(offered, w.Input), append(offers, w)
		}
	}
	refusals, err := tl.StepSifted(own, offered)
	for i, w := range offers {
		w.refusal = refusals[i]
	}
	return err
}
