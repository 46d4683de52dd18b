// Package remote keeps a [replica.Machine] connected to its server, on the real clock.
//
// The Go client and the browser's engine differ only in the [Conn] that they give it.
package remote

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/retick/retick/internal/shared/replica"
)

// Conn is one WebSocket. An error that is a [*wire.Closure] is final; after any other the client connects again.
type Conn interface {
	Read(ctx context.Context) ([]byte, error)
	Write(ctx context.Context, packet []byte) error
	Close()
}

// Dialer opens a connection.
type Dialer func(ctx context.Context) (Conn, error)

// ErrClosed is the error of using a client after Close.
var ErrClosed = errors.New("the client is closed")

// Client is safe for concurrent use.
type Client struct {
	dial  Dialer
	start time.Time
	poke  chan struct{}
	stop  context.CancelCauseFunc
	done  chan struct{}

	mu      sync.Mutex
	machine *replica.Machine
	seen    int64
	joined  bool          // it has had something to show
	changed chan struct{} // closed at the next change
	err     error
}

// Start returns once the client has a world or a picture. If the first connection ends before that,
// it fails. Later ones are tried again until Close.
func Start(ctx context.Context, dial Dialer, options replica.Options) (*Client, error) {
	machine, err := replica.New(options)
	if err != nil {
		return nil, err
	}
	life, stop := context.WithCancelCause(context.Background())
	c := &Client{
		dial: dial, start: time.Now(), machine: machine, stop: stop,
		poke: make(chan struct{}, 1), done: make(chan struct{}), changed: make(chan struct{}),
	}
	go c.run(life)
	if err := c.Wait(ctx, func(m *replica.Machine) bool { return m.View().Ready() }); err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

// Do calls f while nothing else uses the machine. It returns why the client has stopped instead, if it has.
func (c *Client) Do(f func(*replica.Machine) error) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.err != nil {
		return c.err
	}
	select {
	case c.poke <- struct{}{}:
	default:
	}
	return f(c.machine)
}

// Wait calls done now and after each change, while nothing else uses the machine, until it returns true.
func (c *Client) Wait(ctx context.Context, done func(*replica.Machine) bool) error {
	for {
		changed, err := c.ask(done)
		if changed == nil {
			return err
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// ask returns what to wait on, or nil if the wait is over.
func (c *Client) ask(done func(*replica.Machine) bool) (<-chan struct{}, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.err != nil || done(c.machine) {
		return nil, c.err
	}
	return c.changed, nil
}

// Close disconnects, and returns once the client's goroutines have ended.
func (c *Client) Close() {
	c.stop(ErrClosed)
	<-c.done
}

func (c *Client) now() time.Duration { return time.Since(c.start) }

// locked calls f with the machine, and then wakes those who wait if it has changed.
func (c *Client) locked(f func(*replica.Machine)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	f(c.machine)
	c.joined = c.joined || c.machine.View().Ready()
	if changes := c.machine.Changes(); changes != c.seen || c.err != nil {
		close(c.changed)
		c.seen, c.changed = changes, make(chan struct{})
	}
}
