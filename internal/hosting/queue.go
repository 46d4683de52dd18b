package hosting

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

// onCore runs long work in the fair queue. Only one slice runs for each core, and tenants take turns, so
// however much is queued a short call finds the scheduler nearly idle. Work that lasts longer than
// a slice calls pause between its steps, which goes to the back of the queue when the slice is over.
func (t *Tenant) onCore(ctx context.Context, work func(pause func()) error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	lost := t.takeCore(ctx)
	if lost != nil {
		return lost
	}
	leave := func() {
		if lost == nil {
			t.host.cores.leave()
			t.cores.leave()
		}
	}
	defer leave()
	began := time.Now()
	return work(func() {
		if lost == nil && time.Since(began) > slice {
			leave()
			lost, began = t.takeCore(ctx), time.Now()
		}
	})
}

func (t *Tenant) takeCore(ctx context.Context) error {
	if err := t.cores.enter(ctx, t.host.life); err != nil {
		return err
	}
	err := t.host.cores.enter(ctx, t.host.life)
	if err != nil {
		t.cores.leave()
	}
	return err
}

// inLine runs work that cannot be cut into slices, such as making a world. It waits in one of the
// tenant's own short lines and holds none of the host's cores, so no other tenant waits for it.
func (t *Tenant) inLine(ctx context.Context, line gate, work func() error) error {
	if err := line.enter(ctx, t.host.life); err != nil {
		return err
	}
	defer line.leave()
	return work()
}
