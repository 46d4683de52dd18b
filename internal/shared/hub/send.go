package hub

import (
	"time"

	"github.com/retick/retick/internal/shared/wire"
)

// Next returns the next packet for the client, which the caller must not change. If there is none,
// call again once Ready signals, or after wait if that is not zero.
func (s *Session) Next() (packet []byte, wait time.Duration, err error) {
	h := s.hub
	h.mu.Lock()
	defer h.mu.Unlock()
	if err := s.ended(); err != nil || s.member == nil || s.window.full() {
		return nil, 0, err
	}
	packet = s.appendAnswers(nil)
	if s.mode != wire.Thin && h.log.follows(s.at.seq) {
		packet, s.at.seq = h.log.appendAfter(packet, s.at.seq)
	} else if len(packet) == 0 && s.window.bulky < maxBulky {
		return s.nextBulky()
	}
	s.window.sent(packet, false)
	return packet, 0, nil
}

// appendAnswers adds what is owed to this client alone.
func (s *Session) appendAnswers(packet []byte) []byte {
	if s.greet {
		packet = wire.Append(packet, &wire.Welcome{
			Version: wire.Version, World: s.hub.host.World, Sender: s.member.Sender, Since: s.member.Since,
			Steer: s.steer, Model: s.hub.model,
		})
	}
	if s.ping != 0 {
		packet = wire.Append(packet, &wire.Pong{Ping: s.ping})
	}
	for i := 0; s.untold && i < len(s.member.receipts); i++ {
		if r := &s.member.receipts[i]; r.untold {
			packet, r.untold = wire.Append(packet, &r.Receipt), false
		}
	}
	s.greet, s.ping, s.untold = false, 0, false
	return packet
}

// nextBulky returns a picture or a snapshot. Making one takes the simulation's lock, so it lets go of the hub's.
func (s *Session) nextBulky() (packet []byte, wait time.Duration, err error) {
	h, mode, from, since := s.hub, s.mode, s.at, s.resyncedAt
	to := nowhere
	func() {
		h.mu.Unlock()
		defer h.mu.Lock()
		if mode == wire.Thin {
			packet, to.picture, wait, err = h.pictures.after(h, from.picture)
		} else {
			packet, to.seq, wait, err = h.snapshots.latest(h, since)
		}
	}()
	if len(packet) == 0 || s.mode != mode || s.at != from { // A Resync came between, and woke the caller.
		return nil, wait, err
	}
	s.at = to
	s.window.sent(packet, true)
	return packet, 0, nil
}

// What a client may have yet to acknowledge. Without these a slow client would fill the network's
// buffers, and watch the past.
const (
	maxUnackedPackets = 256
	maxUnackedBytes   = 1 << 20
	maxBulky          = 4
)

// window holds the packets that are on their way.
type window struct {
	flights      []flight
	acked        int64
	bytes, bulky int
}

type flight struct{ bytes, bulky int }

func (w *window) full() bool {
	return len(w.flights) >= maxUnackedPackets || w.bytes >= maxUnackedBytes
}

func (w *window) sent(packet []byte, bulky bool) {
	if len(packet) == 0 {
		return
	}
	f := flight{bytes: len(packet)}
	if bulky {
		f.bulky = 1
	}
	w.flights, w.bytes, w.bulky = append(w.flights, f), w.bytes+f.bytes, w.bulky+f.bulky
}

func (w *window) ack(packets int64) error {
	if packets < w.acked || packets > w.acked+int64(len(w.flights)) {
		return wire.Close(wire.CodeMalformed, "%d packets cannot be acknowledged: %d were sent, and %d acknowledged before",
			packets, w.acked+int64(len(w.flights)), w.acked)
	}
	for ; w.acked < packets; w.acked++ {
		w.bytes, w.bulky, w.flights = w.bytes-w.flights[0].bytes, w.bulky-w.flights[0].bulky, w.flights[1:]
	}
	return nil
}
