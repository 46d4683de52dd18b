package hub

import (
	"sync"
	"time"

	"github.com/retick/retick/internal/shared/wire"
	"github.com/retick/retick/timeline"
)

const (
	// snapshotLife is how long a snapshot serves all who need one, with the events since.
	snapshotLife = 250 * time.Millisecond
	// lockShare keeps snapshots, and pictures, to one part in so many of the simulation's time.
	lockShare = 10
)

// snapshots holds the latest snapshot.
type snapshots struct {
	mu      sync.Mutex
	packet  []byte
	seq     int64
	stale   time.Duration // when it is better to make another
	allowed time.Duration // when another may be made
}

// latest returns a snapshot from which the log leads on, and that is no older than the event since.
// If there is none yet, it returns how long to wait.
func (c *snapshots) latest(h *Hub, since int64) (packet []byte, seq int64, wait time.Duration, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	now := h.host.Now()
	h.mu.Lock()
	usable := c.packet != nil && c.seq >= since && h.log.follows(c.seq) && (now < c.stale || c.seq == h.log.last)
	h.mu.Unlock()
	switch {
	case usable:
	case now < c.allowed:
		return nil, 0, c.allowed - now, nil
	default:
		err = c.take(h)
	}
	return c.packet, c.seq, 0, err
}

func (c *snapshots) release() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.packet = nil
}

func (c *snapshots) take(h *Hub) error {
	var m wire.Snapshot
	c.packet = nil
	err := h.host.With(func(tl *timeline.Timeline) (err error) {
		start := h.host.Now()
		h.mu.Lock()
		m = wire.Snapshot{Seq: h.log.last, StepsPerSecond: h.pace, Queue: h.queue.events()}
		h.mu.Unlock()
		m.Checkpoint, err = tl.Checkpoint()
		c.allowed = start + lockShare*(h.host.Now()-start)
		c.stale = max(c.allowed, start+snapshotLife)
		return err
	})
	if err != nil {
		return err
	}
	packet := wire.Append(nil, &m)
	if len(packet) > wire.MaxServerPacket {
		return wire.Close(wire.CodeTooLarge, "this world is over the %d MiB that a client may hold; join in thin mode", wire.MaxServerPacket>>20)
	}
	c.packet, c.seq = packet, m.Seq
	return nil
}
