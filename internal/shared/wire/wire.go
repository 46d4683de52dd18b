// Package wire is the protocol of shared worlds, which docs/protocol.md describes: its messages,
// their encoding and its limits. It knows no transport and no clock.
package wire

import "fmt"

// Version is the protocol's. A server closes a connection that asks for another.
const Version = 1

// Limits on a client. One that passes them is disconnected.
const (
	// MaxClientPacket bounds a packet from a client, in bytes.
	MaxClientPacket = 256 << 10
	// MessagesPerSecond and MessageBurst are the rate and the size of a token bucket for messages.
	MessagesPerSecond = 200
	MessageBurst      = 600
	// BytesPerSecond and ByteBurst are the same for bytes.
	BytesPerSecond = 1 << 20
	ByteBurst      = 4 << 20
	// Window bounds the inputs of one client whose outcome it has yet to hear.
	Window = 128
	// MaxName bounds a client's name and its secret, in bytes.
	MaxName = 64
)

// MaxServerPacket bounds a packet from a server, in bytes. Only snapshots come near it.
const MaxServerPacket = 256 << 20

// Mode is how much of the work a client does.
type Mode string

// The three modes.
const (
	Thin   Mode = "thin"
	Hybrid Mode = "hybrid"
	Fat    Mode = "fat"
)

// Check returns an error for anything but the three modes.
func (m Mode) Check() error {
	if m != Thin && m != Hybrid && m != Fat {
		return fmt.Errorf("the mode %.20q is not one of thin, hybrid, fat", string(m))
	}
	return nil
}

// The WebSocket status codes with which a server closes a connection for good.
const (
	CodeMalformed = 4400
	CodeGone      = 4410
	CodeTooLarge  = 4413
	CodeVersion   = 4426
	CodeTooFast   = 4429
)

// Closure is why a connection was closed.
type Closure struct {
	Code   int
	Reason string
}

// Close returns a [*Closure] with a formatted reason.
func Close(code int, format string, args ...any) error {
	return &Closure{Code: code, Reason: fmt.Sprintf(format, args...)}
}

func (c *Closure) Error() string { return c.Reason }

// Closed returns a client's error for a connection that ended with that code. It is a [*Closure]
// if connecting again would not help.
func Closed(code int, reason string) error {
	if code >= 4400 && code < 4500 {
		return Close(code, "the server closed the connection: %s", reason)
	}
	return fmt.Errorf("the connection ended with status %d %s", code, reason)
}
