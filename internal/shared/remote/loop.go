package remote

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/retick/retick/internal/shared/replica"
	"github.com/retick/retick/internal/shared/wire"
)

const (
	// slice bounds the time for which the machine works without a break. A rollback that fits is never seen.
	slice = 50 * time.Millisecond
	// dialTimeout bounds the opening of a connection.
	dialTimeout = 15 * time.Second
)

// run holds one connection after another, until an error is final.
func (c *Client) run(ctx context.Context) {
	defer close(c.done)
	for {
		err := c.connect(ctx)
		var final *wire.Closure
		var retry time.Duration
		c.locked(func(m *replica.Machine) {
			if retry = m.Disconnected(); ctx.Err() != nil {
				c.err = context.Cause(ctx)
			} else if errors.As(err, &final) || !c.joined {
				c.err = err
			}
			if c.err != nil {
				m.Abandon(c.err)
			}
		})
		if c.err != nil {
			return
		}
		pause, cancel := context.WithTimeout(ctx, retry)
		_ = c.drive(pause, nil) // A fat client runs on meanwhile. Without a connection nothing can fail.
		cancel()
	}
}

// connect returns why one connection ended.
func (c *Client) connect(ctx context.Context) error {
	opening, cancel := context.WithTimeout(ctx, dialTimeout)
	conn, err := c.dial(opening)
	cancel()
	if err != nil {
		return err
	}
	c.locked(func(m *replica.Machine) { m.Connected(c.now()) })
	ctx, end := context.WithCancelCause(ctx)
	// A write that blocks must not stop the machine, so packets wait here. The server's window and
	// the client's own bound how many there can be.
	packets := make(chan []byte, 256)
	var helpers sync.WaitGroup
	helpers.Go(func() { end(c.read(ctx, conn)) })
	helpers.Go(func() { write(ctx, conn, packets) })
	end(c.drive(ctx, packets))
	conn.Close()
	helpers.Wait()
	return context.Cause(ctx)
}

func (c *Client) read(ctx context.Context, conn Conn) error {
	for {
		packet, err := conn.Read(ctx)
		if err != nil {
			return err
		}
		if err := c.Do(func(m *replica.Machine) error { return m.Receive(c.now(), packet) }); err != nil {
			return wire.Close(wire.CodeMalformed, "%v", err)
		}
	}
}

// write leaves it to the reader to report a broken connection, since only the reader hears the server's reason.
func write(ctx context.Context, conn Conn, packets <-chan []byte) {
	for {
		select {
		case packet := <-packets:
			if conn.Write(ctx, packet) != nil {
				return
			}
		case <-ctx.Done():
			return
		}
	}
}

var errSilent = errors.New("the server has stopped answering")

// drive ticks the machine until ctx ends or the server falls silent.
func (c *Client) drive(ctx context.Context, packets chan<- []byte) (err error) {
	timer := time.NewTimer(0)
	defer timer.Stop()
	for err == nil {
		select {
		case <-timer.C:
		case <-c.poke:
		case <-ctx.Done():
			return nil
		}
		start := c.now()
		c.locked(func(m *replica.Machine) {
			wait := time.Duration(0)
			for first := true; wait == 0 && (first || c.now()-start < slice); first = false {
				wait = m.Tick(c.now())
			}
			if len(packets) < cap(packets) {
				if packet := m.Outgoing(c.now()); len(packet) > 0 {
					packets <- packet
				}
			}
			if m.Silent(c.now()) {
				err = errSilent
			}
			timer.Reset(wait)
		})
		// A browser delivers messages only while every goroutine rests. Packets that waited there
		// would also hide from the machine how far behind it is.
		if c.now()-start > slice/10 {
			time.Sleep(time.Millisecond)
		}
	}
	return err
}
