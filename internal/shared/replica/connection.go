package replica

import (
	"hash/crc32"
	"time"

	"github.com/retick/retick/internal/shared/wire"
)

const (
	pingGap = time.Second
	// ackPackets is how many packets may go unacknowledged between pings.
	ackPackets = 32
	// urgentGap spaces the acknowledgements of pictures, so that they stay under the server's rate.
	urgentGap = 15 * time.Millisecond
	// silence is how long a server may leave pings unanswered before the connection counts as dead.
	silence = 15 * time.Second

	minRetry = 100 * time.Millisecond
	maxRetry = 5 * time.Second
)

// connection is what a machine knows of its present connection.
type connection struct {
	open, greeted, welcomed bool
	resync                  bool // a Resync is owed
	urgent                  bool // the server may be waiting for an Ack
	received, acked         int64
	heardAt, ackAt, pingAt  time.Duration // when a packet came, and when the next of each may go
	failures                int           // connections in a row that ended without a welcome
}

// Connected says that a connection is open.
func (m *Machine) Connected(now time.Duration) {
	m.conn = connection{open: true, heardAt: now, failures: m.conn.failures}
	m.outbox.sendAgain()
}

// Disconnected says that a connection has ended or could not be made. It returns how long to wait before the next.
func (m *Machine) Disconnected() time.Duration {
	m.conn = connection{failures: m.conn.failures + 1}
	m.changes++
	wait := min(minRetry<<min(m.conn.failures-1, 10), maxRetry)
	// The secret spreads out the clients that lost one server at one moment.
	return wait/2 + wait/2*time.Duration(crc32.ChecksumIEEE([]byte(m.options.Secret))%256)/256
}

// Silent tells whether the connection should be given up for dead. One that is waiting for
// a snapshot gets longer, as that may be large.
func (m *Machine) Silent(now time.Duration) bool {
	limit := silence
	if m.conn.welcomed && m.mode != wire.Thin && !m.mirror.following {
		limit *= 8
	}
	return m.conn.open && now-m.conn.heardAt > limit
}

// Outgoing returns the next packet for the server, if there is one.
func (m *Machine) Outgoing(now time.Duration) (packet []byte) {
	c := &m.conn
	switch {
	case !c.open:
		return nil
	case !c.greeted:
		hello := &wire.Hello{Version: wire.Version, Mode: m.mode, Secret: m.options.Secret, Name: m.options.Name}
		if m.mirror.following {
			hello.World, hello.Seq = m.welcome.World, m.mirror.seq
		}
		c.greeted, c.resync = true, false
		return wire.Append(nil, hello)
	case !c.welcomed:
		return nil
	}
	if c.resync {
		packet, c.resync = wire.Append(packet, &wire.Resync{Mode: m.mode}), false
	}
	if ping := now >= c.pingAt; ping || c.owesAck() && now >= c.ackAt {
		ack := &wire.Ack{Packets: c.received}
		if ping {
			ack.Ping, c.pingAt = max(now.Microseconds(), 1), now+pingGap
		}
		packet, c.acked, c.urgent, c.ackAt = wire.Append(packet, ack), c.received, false, now+urgentGap
	}
	return m.outbox.appendUnsent(packet, now)
}

func (c *connection) owesAck() bool { return c.urgent || c.received-c.acked >= ackPackets }

// wait returns how soon after the coming call of Outgoing there may be more to send.
func (c *connection) wait(now time.Duration, o *outbox) time.Duration {
	switch {
	case !c.welcomed:
		return pingGap
	case c.owesAck() || o.sent < len(o.tickets) || now >= c.pingAt:
		return urgentGap
	}
	return c.pingAt - now
}
