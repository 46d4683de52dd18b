// Package replica is a client of a shared world, in thin, hybrid or fat mode, as a state machine.
//
// It touches no network and no clock: its caller hands it packets and the time, and sends what it
// returns. So one machine serves the Go client, the browser's engine and the network simulation.
package replica

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/retick/retick/internal/shared/wire"
	"github.com/retick/retick/sim"
)

// Options say who a client is and what it can run.
type Options struct {
	Mode wire.Mode
	Name string
	// Secret is random. The server knows the client by it when it connects again.
	Secret string
	// Models are those that the client can run. Without the world's, it falls back to thin.
	Models []sim.Model
	// Workers and MaxMemory are as in [sim.Config].
	Workers   int
	MaxMemory int64
	// StillWhenPaused keeps a fat client of a paused world from stepping ahead to show its own inputs.
	StillWhenPaused bool
}

// Machine is one client, over all of its connections. It serves one goroutine at a time.
// Times count from any fixed moment.
type Machine struct {
	options Options
	mode    wire.Mode
	welcome wire.Welcome
	pace    float64

	conn    connection
	outbox  outbox
	canvas  canvas // in thin mode
	mirror  mirror // in the others
	clock   clock  // in fat mode
	strikes []time.Duration

	changes int64
	notices []Notice
	stats   Stats
}

// Notice is something that a user should hear of.
type Notice struct {
	Text string
	// Spoiled, if set, is a checkpoint of a state whose hash was not the server's.
	Spoiled []byte
}

// Stats counts what a machine has done.
type Stats struct {
	Snapshots, Rollbacks, Mismatches, Images int
	Bytes                                    int64
}

// New returns a machine that has yet to connect.
func New(options Options) (*Machine, error) {
	if len(options.Name) > wire.MaxName {
		return nil, fmt.Errorf("the name %.20q… is over the limit of %d bytes", options.Name, wire.MaxName)
	}
	return &Machine{options: options, mode: options.Mode, outbox: newOutbox()}, options.Mode.Check()
}

// Receive takes a packet from the server. An error means that the server breaks the protocol.
func (m *Machine) Receive(now time.Duration, packet []byte) error {
	m.conn.received++
	m.conn.heardAt = now
	m.stats.Bytes += int64(len(packet))
	for message, err := range wire.Messages(packet) {
		if err == nil {
			err = m.handle(now, message)
		}
		if err != nil {
			return fmt.Errorf("the server sent a bad packet: %w", err)
		}
	}
	return nil
}

func (m *Machine) handle(now time.Duration, message wire.Message) error {
	if _, welcome := message.(*wire.Welcome); welcome == m.conn.welcomed {
		return errors.New("welcome must come first, and only once")
	}
	switch message := message.(type) {
	case *wire.Welcome:
		return m.welcomed(message)
	case *wire.Receipt:
		m.mirror.dirty = m.outbox.receive(message) || m.mirror.dirty
	case *wire.Pong:
		m.clock.measure(now - time.Duration(message.Ping)*time.Microsecond)
	case *wire.Image:
		return m.paint(message)
	case *wire.Snapshot:
		m.load(now, message)
	case *wire.Queued:
		if m.inOrder(message.Seq) {
			m.queued(*message)
		}
	case *wire.Stepped:
		if m.inOrder(message.Seq) {
			m.stepped(now, message)
		}
	case *wire.Paced:
		if m.inOrder(message.Seq) {
			m.pace = message.StepsPerSecond
			m.clock.hear(now, m.mirror.confirmed())
			m.changes++
		}
	default:
		return errors.New("only a client sends that kind of message")
	}
	return nil
}

func (m *Machine) welcomed(w *wire.Welcome) error {
	if w.Version != wire.Version {
		return fmt.Errorf("it speaks version %d of the protocol, not %d", w.Version, wire.Version)
	}
	if w.World != m.welcome.World {
		m.mirror.following = false
	}
	if cmp.Or(w.Since, w.World) != cmp.Or(m.welcome.Since, m.welcome.World) || w.Sender != m.welcome.Sender {
		m.outbox.forgotten()
	}
	m.welcome, m.conn.welcomed, m.conn.failures = *w, true, 0
	m.changes++
	return nil
}

// Tick does a little of the machine's work: one step at most. It returns how soon it has more to do,
// which is zero if it has more now. Call it, and then Outgoing, after anything has happened.
func (m *Machine) Tick(now time.Duration) time.Duration {
	wait := m.conn.wait(now, &m.outbox)
	if m.mode != wire.Thin && m.mirror.following {
		wait = min(wait, m.simulate(now))
	}
	return wait
}

const (
	// A client that needs maxStrikes snapshots within strikeLife, by its own fault, becomes thin.
	maxStrikes = 3
	strikeLife = time.Minute
)

// heal asks for a snapshot, unless that has not been helping.
func (m *Machine) heal(now time.Duration, fault string) {
	for len(m.strikes) > 0 && now-m.strikes[0] > strikeLife {
		m.strikes = m.strikes[1:]
	}
	if m.strikes = append(m.strikes, now); len(m.strikes) >= maxStrikes {
		m.fallBack(fault)
		return
	}
	m.resync()
}

func (m *Machine) fallBack(cause string) {
	m.notify(Notice{Text: "Switched to thin mode, since " + cause + "."})
	m.mode, m.mirror = wire.Thin, mirror{}
	m.resync()
}

func (m *Machine) resync() { m.mirror.following, m.conn.resync = false, true }

// maxNotices bounds the notices of a caller that never takes them.
const maxNotices = 8

func (m *Machine) notify(n Notice) {
	m.notices = append(m.notices[max(len(m.notices)-maxNotices+1, 0):], n)
	m.changes++
}

// TakeNotices returns the notices since the last call.
func (m *Machine) TakeNotices() []Notice {
	notices := m.notices
	m.notices = nil
	return notices
}
