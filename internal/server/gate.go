package server

import (
	"context"
	"time"
)

// A gate lets in as many at once as its capacity, in the order in which they came. Unlike a mutex
// it can be given up on.
type gate chan struct{}

func (g gate) tryEnter() bool {
	select {
	case g <- struct{}{}:
		return true
	default:
		return false
	}
}

// enter waits until it is let in, or either context ends.
func (g gate) enter(ctx, life context.Context) error {
	if g.tryEnter() {
		return nil
	}
	select {
	case g <- struct{}{}:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-life.Done():
		return context.Cause(life)
	}
}

func (g gate) leave() { <-g }

const (
	// firstSlice is how long a request works before it counts as long.
	firstSlice = time.Millisecond
	// slice is how long a long request works before others get a turn.
	slice = 10 * time.Millisecond
)

// onCore runs one slice of long work. Only one slice runs for each core, and tenants take turns, so
// however much is queued a short request finds the scheduler nearly idle.
func (s *Server) onCore(ctx context.Context, t *tenant, work func() error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if err := t.cores.enter(ctx, s.life); err != nil {
		return err
	}
	defer t.cores.leave()
	if err := s.cores.enter(ctx, s.life); err != nil {
		return err
	}
	defer s.cores.leave()
	return work()
}
