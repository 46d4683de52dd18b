package hosting

import (
	"math"
	"runtime/debug"

	"github.com/retick/retick/internal/core/memory"
)

const (
	// SmallBytes is the most that a call may hold without being counted.
	SmallBytes = 64 << 10
	// leastTransit lets a tenant with a tiny quota still read its tables and runs.
	leastTransit = 8 << 20
)

// A Loan is the memory that one call holds beside the worlds: its body, and what is built for its answer.
// Loans have a quota of their own, so that looking at a world never takes the room that it needs to run.
type Loan struct {
	tenant      *Tenant // nil for a caller who is nobody's
	byLink      bool
	bytes, held int64 // those asked for, and those of them that the meters count
}

// Take counts more bytes before they are allocated. The advice says what to lower if they can never fit.
func (l *Loan) Take(what string, bytes int64, advice string) error {
	t, all := l.tenant, l.bytes+min(bytes, 1<<62)
	if t == nil || all <= SmallBytes {
		l.bytes = all
		return nil
	}
	if all > l.limit() {
		return errorf(TooLarge, "%s needs about %s of memory, over the %s that requests and answers may take; %s, or raise --max-memory",
			what, memory.Format(all), memory.Format(l.limit()), advice)
	}
	more := all - l.held
	fits := t.Transit.take(more)
	if fits && l.byLink && !t.linkTransit.take(more) {
		t.Transit.release(more)
		fits = false
	}
	if !fits {
		return errorf(OverQuota, "%s needs about %s of memory, and other large requests and answers hold %s of the %s that they may take (--max-memory); try again",
			what, memory.Format(all), memory.Format(t.Transit.Used()), memory.Format(l.limit()))
	}
	l.bytes, l.held = all, all
	return nil
}

func (l *Loan) limit() int64 {
	if l.byLink {
		return l.tenant.linkTransit.limit
	}
	return l.tenant.Transit.limit
}

// free returns how many more bytes Take would grant now.
func (l *Loan) free() int64 {
	free := l.tenant.Transit.free()
	if l.byLink {
		free = min(free, l.tenant.linkTransit.free())
	}
	return max(free+l.held, SmallBytes) - l.bytes
}

// TakeHalf counts half of the room that is left, for work that wants a bound before it knows its need, and returns it.
func (l *Loan) TakeHalf() int64 {
	for {
		if half := max(l.free()/2, 0); half == 0 || l.Take("", half, "") == nil {
			return max(half, 1) // To those who take a bound, zero is none.
		}
	}
}

// GiveBack says that so many of the bytes are no longer needed.
func (l *Loan) GiveBack(bytes int64) {
	l.bytes = max(l.bytes-bytes, 0)
	if spare := l.held - l.bytes; spare > 0 {
		l.held = l.bytes
		if l.tenant.Transit.release(spare); l.byLink {
			l.tenant.linkTransit.release(spare)
		}
	}
}

// Leave ends the call that [Tenant.Enter] counted.
func (l *Loan) Leave() {
	l.GiveBack(l.bytes)
	if l.tenant.Connections.release(1); l.byLink {
		l.tenant.linkConnections.release(1)
	}
}

// heapIsBounded reports whether GOMEMLIMIT, or the program, has set a bound already.
func heapIsBounded() bool { return debug.SetMemoryLimit(-1) != math.MaxInt64 }

// boundHeap has garbage collected before the process passes twice its quotas. Left alone, the
// collector lets the heap grow to twice what is live, and worlds and loans may be 1.5 quotas.
func boundHeap(tenants int, quota int64) {
	const program = 48 << 20 // its code, and what the runtime keeps beside the heap
	all := float64(tenants) * float64(quota)
	debug.SetMemoryLimit(int64(min(max(min(1.5*all, 2*all-program), program), 1<<62)))
}
