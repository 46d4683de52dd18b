// Package memory counts bytes against a limit before they are taken, and words a refusal.
package memory

import (
	"cmp"
	"fmt"
	"sync/atomic"
)

// Format words a size for people, as in "1.5 MiB".
func Format(bytes int64) string {
	size, unit := float64(bytes), 0
	for ; size >= 999.5; size /= 1024 {
		unit++
	}
	return fmt.Sprintf("%.3g %s", size, [...]string{"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"}[unit])
}

// LimitError is the refusal of something that would not fit.
type LimitError struct {
	// What names the thing, as in "the table peers".
	What string
	// Need is its bytes, and Used those of the Limit that others hold. If it would fit without
	// them, it may be tried again.
	Need, Used, Limit int64
	// Advice says what to lower, where that is known.
	Advice string
}

func (e *LimitError) Error() string {
	room := "over the limit of " + Format(e.Limit)
	if e.Need <= e.Limit {
		room = fmt.Sprintf("and %s of the limit of %s is in use", Format(e.Used), Format(e.Limit))
	}
	return fmt.Sprintf("%s needs about %s of memory, %s; %s, or raise --max-memory", e.What, Format(e.Need), room, cmp.Or(e.Advice, "ask for less"))
}

// Check refuses that many bytes if they are over the limit, where zero is none.
func Check(what string, bytes, limit int64, advice string) error {
	if limit <= 0 || bytes <= limit {
		return nil
	}
	return &LimitError{What: what, Need: bytes, Limit: limit, Advice: advice}
}

// Shortage marks the error of a running world that was refused memory. It says nothing of the model or
// the state, and the same step may succeed with more room.
type Shortage struct{ Err error }

func (s Shortage) Error() string { return s.Err.Error() }
func (s Shortage) Unwrap() error { return s.Err }

// Budget is memory that several takers share. It is safe for concurrent use.
type Budget struct {
	// Limit is in bytes. Zero means none.
	Limit int64
	used  atomic.Int64
}

// Used returns the bytes that are taken.
func (b *Budget) Used() int64 { return b.used.Load() }

// Take counts the bytes, or fails with a [*LimitError] and counts nothing.
func (b *Budget) Take(what string, bytes int64) error {
	for {
		used := b.used.Load()
		if b.Limit > 0 && bytes > b.Limit-used {
			return &LimitError{What: what, Need: bytes, Used: used, Limit: b.Limit}
		}
		if b.used.CompareAndSwap(used, used+bytes) {
			return nil
		}
	}
}

// Release gives back bytes that were taken.
func (b *Budget) Release(bytes int64) { b.used.Add(-bytes) }
