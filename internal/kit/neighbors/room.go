package neighbors

import (
	"sync"
	"unsafe"

	"github.com/retick/retick/internal/kit/kernel"
)

// Room is asked before memory that grows with the pairs is taken. A negative number gives bytes
// back, and must not fail. Calls never overlap, but may come from any worker.
type Room func(more int64) error

// Account is the memory that one cache holds of a Room. Parallel tasks may share it.
type Account struct {
	// Room may be nil, for no limit.
	Room Room

	mutex   sync.Mutex
	held    int64
	refusal error
}

// Take asks for more bytes. After one refusal it refuses all, until Refusal is called, so that the
// other tasks of a stage give up too.
func (a *Account) Take(bytes int64) bool {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	if a.refusal == nil && a.Room != nil && bytes != 0 {
		a.refusal = a.Room(bytes)
	}
	if a.refusal == nil {
		a.held += bytes
	}
	return a.refusal == nil
}

// Refusal returns the Room's error since the last call, or nil. No task may be running.
func (a *Account) Refusal() error {
	err := a.refusal
	a.refusal = nil
	return err
}

// Settle makes that many bytes all that is held, for memory that was dropped or is already there.
// No task may be running.
func (a *Account) Settle(bytes int64) {
	a.refusal = nil
	a.Take(bytes - a.held)
	a.refusal = nil
}

// Grow gives a slice room for n elements, and some to spare, keeping its contents. It reports false,
// and leaves the slice alone, if the memory is refused.
func Grow[T any](a *Account, s *[]T, n int) bool {
	return n <= cap(*s) || reallocate(a, s, n+n/4+min(n, 256))
}

func reallocate[T any](a *Account, s *[]T, capacity int) bool {
	if !a.Take(int64(capacity-cap(*s)) * int64(unsafe.Sizeof(*new(T)))) {
		return false
	}
	*s = append(kernel.Make[T](0, capacity), *s...)
	return true
}

// Free drops a slice that Grow made, and gives its memory back.
func Free[T any](a *Account, s *[]T) {
	a.Take(-int64(cap(*s)) * int64(unsafe.Sizeof(*new(T))))
	*s = nil
}
