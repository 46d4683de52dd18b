package replica

import (
	"time"

	"github.com/retick/retick/internal/shared/wire"
	"github.com/retick/retick/sim"
)

// A fat client's timeline keeps little, and densely: a rollback is never long.
const (
	keyframeEvery  = 8
	keyframeMemory = 64 << 20
	historySteps   = 1024
)

// guess is a step that a fat client made ahead of the server.
type guess struct {
	expected []sim.Input
	refused  bool // the world would not take those, so the step had none
	hash     uint64
}

func (g guess) took(inputs []sim.Input) bool {
	if g.refused {
		return len(inputs) == 0
	}
	return sameInputs(g.expected, inputs)
}

func (m *Machine) queued(q wire.Queued) {
	if t := m.outbox.find(q.N); t != nil && q.Input.Sender == m.welcome.Sender {
		t.echoed = true
	}
	m.mirror.queue, m.mirror.dirty = append(m.mirror.queue, q), true
	m.changes++
}

// expected returns the inputs that a step after the confirmed one is likely to have: those that the
// server has queued, and then this client's own that are still on their way.
func (m *Machine) expected(step int64) (inputs []sim.Input) {
	w := &m.mirror
	for _, q := range w.queue {
		if q.Step == step {
			inputs = append(inputs, q.Input)
		}
	}
	for _, t := range m.outbox.tickets {
		if !t.echoed && max(t.Step, w.confirmed()) == step {
			in := t.submit.Input
			in.Sender = m.welcome.Sender
			inputs = append(inputs, in)
		}
	}
	return inputs
}

// confirmGuesses keeps the guesses that the server has borne out, and rolls back from the first that it has not.
func (m *Machine) confirmGuesses() error {
	for w := &m.mirror; len(w.guesses) > 0 && len(w.backlog) > 0; {
		if !w.guesses[0].took(w.backlog[0].Inputs) {
			return m.rollBack(0)
		}
		if err := w.confirm(w.guesses[0].hash); err != nil {
			return err
		}
		if w.guesses = w.guesses[1:]; len(w.guesses) == 0 {
			m.changes++
		}
	}
	return nil
}

// rollBack keeps only so many guesses.
func (m *Machine) rollBack(keep int) error {
	w := &m.mirror
	w.guesses = w.guesses[:keep]
	m.stats.Rollbacks++
	m.changes++
	return w.tl.Rollback(w.verified + int64(keep))
}

// forgetPast starts the history again from the verified step, which keeps memory flat.
func (w *mirror) forgetPast() error {
	w.guesses = nil
	if err := w.tl.Rollback(w.verified); err != nil {
		return err
	}
	return w.tl.Restart(w.verified, nil)
}

// predict brings the guesses into line with what is now expected, and one step nearer to the clock.
func (m *Machine) predict(now time.Duration) (wait time.Duration, err error) {
	w := &m.mirror
	wait = m.clock.advance(now, m.pace)
	ahead := int(min(m.target()-w.verified, maxGuesses))
	keep := min(len(w.guesses), ahead)
	for i := 0; w.dirty && i < keep; i++ {
		if !sameInputs(w.guesses[i].expected, m.expected(w.verified+int64(i))) {
			keep = i
		}
	}
	w.dirty = false
	if keep < len(w.guesses) {
		return 0, m.rollBack(keep)
	}
	if keep == ahead || sim.Done(w.tl.World()) {
		return wait, nil
	}
	g := guess{expected: m.expected(w.tl.Current())}
	if err = w.tl.Step(g.expected...); err != nil && len(g.expected) > 0 {
		g.refused, err = true, w.tl.Step()
	}
	if err != nil {
		return 0, err
	}
	g.hash = w.tl.Hash()
	w.guesses = append(w.guesses, g)
	m.changes++
	return 0, nil
}

// target returns the step to show: the clock's, or the next if that is what shows the client's own input.
func (m *Machine) target() int64 {
	step := max(m.clock.step(), m.mirror.verified)
	if m.pace == 0 && m.options.StillWhenPaused {
		return step
	}
	for _, t := range m.outbox.tickets {
		if max(t.Step, m.mirror.verified) == step {
			return step + 1
		}
	}
	return step
}
