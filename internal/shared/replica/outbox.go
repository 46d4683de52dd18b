package replica

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/retick/retick/internal/shared/wire"
	"github.com/retick/retick/sim"
)

var (
	// ErrBusy is the error of an input that was not taken, since too many are under way.
	ErrBusy = fmt.Errorf("%d inputs are under way already; wait for the world to take them", wire.Window)
	// ErrUnknown is the outcome of an input that was sent to a server that has since forgotten the client.
	ErrUnknown = errors.New("the server no longer knows whether the input was applied")
)

// maxInputBytes leaves room in a packet for the other messages.
const maxInputBytes = wire.MaxClientPacket - 1024

// Ticket follows one input. Step and Err are final once Done is closed.
type Ticket struct {
	Done chan struct{}
	Step int64
	Err  error

	submit   wire.Submit
	encoded  []byte
	everSent bool
	echoed   bool // it has come back as an event, so the mirror knows of it
}

// outbox keeps each input until its outcome is known, and sends it again on each new connection.
type outbox struct {
	tickets []*Ticket // unfinished, oldest first
	sent    int       // how many of them this connection has carried
	last    int64

	// At half of the server's rates, with bursts that still pass when the network bunches them up.
	messages, bytes wire.Bucket
}

func newOutbox() outbox {
	return outbox{
		messages: wire.Bucket{PerSecond: wire.MessagesPerSecond / 2, Burst: wire.Window},
		bytes:    wire.Bucket{PerSecond: wire.BytesPerSecond / 2, Burst: wire.MaxClientPacket},
	}
}

// Submit sends an input, as soon as there is a connection. A fat client also applies it at once.
func (m *Machine) Submit(in sim.Input) (*Ticket, error) {
	o := &m.outbox
	if !m.welcome.Steer {
		return nil, sim.Refuse("this link may watch, but not steer")
	}
	if err := m.welcome.Model.CheckInput(in); err != nil {
		return nil, err
	}
	if len(o.tickets) > 0 && o.last-o.tickets[0].submit.N+1 >= wire.Window {
		return nil, ErrBusy
	}
	in.Args, in.Agents, in.Sender = slices.Clone(in.Args), slices.Clone(in.Agents), ""
	t := &Ticket{Done: make(chan struct{}), submit: wire.Submit{N: o.last + 1, Input: in}}
	if m.mode == wire.Fat && m.mirror.following {
		t.submit.Step = max(min(m.clock.step(), m.mirror.tl.Current()), m.mirror.confirmed())
	}
	if t.encoded, t.Step = wire.Append(nil, &t.submit), t.submit.Step; len(t.encoded) > maxInputBytes {
		return nil, sim.Refuse("it takes %d bytes, over the limit of %d", len(t.encoded), maxInputBytes)
	}
	o.tickets, o.last, m.mirror.dirty = append(o.tickets, t), t.submit.N, true
	return t, nil
}

func (o *outbox) sendAgain() { o.sent = 0 }

func (o *outbox) appendUnsent(packet []byte, now time.Duration) []byte {
	for ; o.sent < len(o.tickets); o.sent++ {
		t := o.tickets[o.sent]
		if len(packet)+len(t.encoded) > wire.MaxClientPacket || !o.messages.Take(now, 1) || !o.bytes.Take(now, len(t.encoded)) {
			break
		}
		packet, t.everSent = append(packet, t.encoded...), true
	}
	return packet
}

func (o *outbox) find(n int64) *Ticket {
	if i := slices.IndexFunc(o.tickets, func(t *Ticket) bool { return t.submit.N == n }); i >= 0 {
		return o.tickets[i]
	}
	return nil
}

// receive takes a receipt, and tells whether it was news.
func (o *outbox) receive(r *wire.Receipt) bool {
	t := o.find(r.N)
	if t == nil {
		return false
	}
	t.Step = r.Step
	switch r.Outcome {
	case wire.Applied:
		o.finish(t, nil)
	case wire.Refused:
		o.finish(t, sim.Refuse("%s", strings.TrimPrefix(r.Reason, sim.ErrRefused.Error()+": ")))
	case wire.Waiting:
	}
	return true
}

func (o *outbox) finish(t *Ticket, err error) {
	i := slices.Index(o.tickets, t)
	if i < o.sent {
		o.sent--
	}
	o.tickets, t.Err = slices.Delete(o.tickets, i, i+1), err
	close(t.Done)
}

// forgotten gives up the inputs that a server may have applied before it forgot this client.
// To send them again could apply them twice.
func (o *outbox) forgotten() {
	for len(o.tickets) > 0 && o.tickets[0].everSent {
		o.finish(o.tickets[0], ErrUnknown)
	}
}

// Abandon ends every input that is under way with an error, when the client stops for good.
func (m *Machine) Abandon(err error) {
	for o := &m.outbox; len(o.tickets) > 0; {
		o.finish(o.tickets[0], err)
	}
}
