package hosting

import (
	"cmp"
	"sync/atomic"
)

// Limits are the quotas that each tenant gets. A zero field takes its default.
type Limits struct {
	// Simulations counts those in memory and those on disk.
	Simulations int64
	// MemoryBytes bounds the simulations that are in memory, with their keyframes. Bodies and answers
	// on their way may take half as much again.
	MemoryBytes int64
	// DiskBytes bounds the recordings and runs.
	DiskBytes int64
	// BodyBytes bounds one request's body.
	BodyBytes int64
	// Steps bounds how far one request may step, or seek past the end.
	Steps int64
	// Connections counts the requests in progress, WebSockets included.
	Connections int64
}

// DefaultLimits returns the limits that hold unless others are given.
func DefaultLimits() Limits { return Limits{}.orDefaults() }

func (l Limits) orDefaults() Limits {
	return Limits{
		Simulations: cmp.Or(l.Simulations, 256),
		MemoryBytes: cmp.Or(l.MemoryBytes, 8<<30),
		DiskBytes:   cmp.Or(l.DiskBytes, 32<<30),
		BodyBytes:   cmp.Or(l.BodyBytes, 256<<20),
		Steps:       cmp.Or(l.Steps, 1_000_000),
		Connections: cmp.Or(l.Connections, 512),
	}
}

// Limits that no real use comes near, and so have no flag.
const (
	maxShares         = 256
	maxStepsPerSecond = 10_000
	maxNameLength     = 100
)

// A Meter counts what a tenant uses of one quota.
type Meter struct {
	used  atomic.Int64
	limit int64
}

// Used returns how much is in use.
func (m *Meter) Used() int64 { return m.used.Load() }

// Limit returns the quota.
func (m *Meter) Limit() int64 { return m.limit }

// take claims n more, if they fit.
func (m *Meter) take(n int64) bool {
	for {
		used := m.used.Load()
		if n > 0 && n > m.limit-used {
			return false
		}
		if m.used.CompareAndSwap(used, used+n) {
			return true
		}
	}
}

// add counts what has been used already, whether or not it fits.
func (m *Meter) add(n int64) { m.used.Add(n) }

func (m *Meter) release(n int64) { m.used.Add(-n) }

func (m *Meter) free() int64 { return m.limit - m.used.Load() }
