package hub

import (
	"math"

	"github.com/retick/retick/internal/shared/wire"
)

// Session is one connection. One goroutine may call Receive while another calls Next.
// An error from either means that the connection is to be closed; a [*wire.Closure] says how.
type Session struct {
	// Allowed, if set before the first Receive, is asked as each of the session's inputs falls due,
	// even after Leave. If it says no, the input is refused.
	Allowed func() bool

	hub   *Hub
	steer bool
	via   string
	ready chan struct{}

	// Only Receive uses these.
	messages, bytes wire.Bucket

	member   *member // nil until the client's greeting
	replaced bool
	mode     wire.Mode
	greet    bool  // a Welcome is owed
	untold   bool  // receipts are owed
	ping     int64 // a Pong is owed
	at       cursor
	window   window
	// resyncedAt is the newest event when the client last asked to start again. An older snapshot
	// would have it repeat the step that went wrong.
	resyncedAt int64
}

// cursor is how far a client has been brought.
type cursor struct {
	seq     int64 // its last event, or -1 if it holds no world
	picture int64 // its last picture, or 0
}

var nowhere = cursor{seq: -1}

// Join starts the session of a client that may steer, or may only watch. Call Leave when it ends.
// via, unless empty, names the link by which it came, and leads its mark on inputs.
func (h *Hub) Join(steer bool, via string) *Session {
	s := &Session{
		hub: h, steer: steer, via: via, ready: make(chan struct{}, 1), at: nowhere,
		messages: wire.Bucket{PerSecond: wire.MessagesPerSecond, Burst: wire.MessageBurst},
		bytes:    wire.Bucket{PerSecond: wire.BytesPerSecond, Burst: wire.ByteBurst},
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.sessions[s] = struct{}{}
	return s
}

// Leave ends the session. The client's waiting inputs stay.
func (s *Session) Leave() {
	h := s.hub
	h.mu.Lock()
	delete(h.sessions, s)
	if s.member != nil && s.member.session == s {
		h.members.leave(s.member)
	}
	deserted := len(h.sessions) == 0
	h.mu.Unlock()
	if deserted {
		h.pictures.release()
		h.snapshots.release()
	}
}

// Ready signals that Next may have something new.
func (s *Session) Ready() <-chan struct{} { return s.ready }

func (s *Session) wake() {
	select {
	case s.ready <- struct{}{}:
	default:
	}
}

// Receive takes a packet from the client.
func (s *Session) Receive(packet []byte) error {
	now := s.hub.host.Now()
	if len(packet) > wire.MaxClientPacket {
		return wire.Close(wire.CodeTooLarge, "a packet is over the limit of %d bytes", wire.MaxClientPacket)
	}
	if !s.bytes.Take(now, len(packet)) {
		return wire.Close(wire.CodeTooFast, "more than %d bytes a second", wire.BytesPerSecond)
	}
	for m, err := range wire.Messages(packet) {
		if err != nil {
			return wire.Close(wire.CodeMalformed, "%v", err)
		}
		if !s.messages.Take(now, 1) {
			return wire.Close(wire.CodeTooFast, "more than %d messages a second", wire.MessagesPerSecond)
		}
		if err := s.handle(m); err != nil {
			return err
		}
		if _, hello := m.(*wire.Hello); hello && s.steer {
			s.hub.noteMember(s.member)
		}
	}
	s.wake()
	return nil
}

func (s *Session) handle(m wire.Message) error {
	s.hub.mu.Lock()
	defer s.hub.mu.Unlock()
	if err := s.ended(); err != nil {
		return err
	}
	if _, hello := m.(*wire.Hello); hello != (s.member == nil) {
		return wire.Close(wire.CodeMalformed, "hello must come first, and only once")
	}
	switch m := m.(type) {
	case *wire.Hello:
		return s.hello(m)
	case *wire.Submit:
		return s.submit(m)
	case *wire.Ack:
		if m.Ping != 0 {
			s.ping = m.Ping
		}
		return s.window.ack(m.Packets)
	case *wire.Resync:
		s.resyncedAt = s.hub.log.last
		return s.restart(m.Mode)
	}
	return wire.Close(wire.CodeMalformed, "only a server sends that kind of message")
}

func (s *Session) ended() error {
	if s.replaced {
		return wire.Close(wire.CodeGone, "this client has connected again")
	}
	return s.hub.closed
}

func (s *Session) restart(mode wire.Mode) error {
	if err := mode.Check(); err != nil {
		return wire.Close(wire.CodeMalformed, "%v", err)
	}
	s.mode, s.at = mode, nowhere
	return nil
}

func (s *Session) hello(m *wire.Hello) error {
	if m.Version != wire.Version {
		return wire.Close(wire.CodeVersion, "this server speaks version %d of the protocol, not %d", wire.Version, m.Version)
	}
	if len(m.Secret) < 16 || max(len(m.Secret), len(m.Name)) > wire.MaxName {
		return wire.Close(wire.CodeMalformed, "a secret has 16 to %d bytes, and a name at most %[1]d", wire.MaxName)
	}
	if err := s.restart(m.Mode); err != nil {
		return err
	}
	if m.World == s.hub.host.World {
		s.at.seq = m.Seq
	}
	s.member, s.greet = s.hub.members.join(m, s.via, s.hub.host.World), true
	s.member.steers = s.member.steers || s.steer
	if old := s.member.session; old != nil {
		old.replaced = true
		old.wake()
	}
	s.member.session = s
	return nil
}

func (s *Session) submit(m *wire.Submit) error {
	from := s.member
	// After a restart a client sends again only those that were unanswered, which leaves gaps.
	if m.N < 1 || m.N == math.MaxInt64 || from.last > 0 && m.N > from.last+1 && !from.recalled {
		return wire.Close(wire.CodeMalformed, "input %d does not follow input %d", m.N, from.last)
	}
	switch held := from.slot(m.N); {
	case held.N == m.N:
		from.tell(held.Receipt)
	case m.N <= max(from.last, held.N):
		return wire.Close(wire.CodeMalformed, "input %d is too old to send again", m.N)
	case held.Outcome == wire.Waiting:
		return wire.Close(wire.CodeTooFast, "more than %d inputs are waiting", wire.Window)
	default:
		from.last = m.N
		s.hub.take(s, m)
	}
	return nil
}
