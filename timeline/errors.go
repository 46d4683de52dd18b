package timeline

import (
	"errors"
	"fmt"
	"runtime/debug"

	"github.com/retick/retick/internal/core/parallel"
)

// ErrModelChanged marks the error of opening or extending a recording whose model this program does not
// have: it is missing, or has another revision, other keys or fields, or other results.
var ErrModelChanged = errors.New("the model has changed")

// changedError is an [ErrModelChanged] in its own words.
type changedError struct{ error }

func (e changedError) Unwrap() []error { return []error{e.error, ErrModelChanged} }

// ErrDone is the error of a seek to a step after the one at which the model came to its end, as
// [sim.Done] tells. The world is at that last step.
var ErrDone = errors.New("the run has come to its end")

// errFresh marks a cursor whose world has not been put at any step yet.
var errFresh = errors.New("the world is new")

// PanicError is a panic in a model, which the timeline caught.
type PanicError struct {
	Value any
	Stack []byte
}

func (e *PanicError) Error() string { return fmt.Sprintf("the model panicked: %v", e.Value) }

// contain, when deferred, turns a panic into an error.
func contain(err *error) {
	switch r := recover().(type) {
	case nil:
	case *parallel.Panic:
		*err = &PanicError{Value: r.Value, Stack: r.Stack}
	default:
		*err = &PanicError{Value: r, Stack: debug.Stack()}
	}
}

// MismatchError says that a replay did not give the logged state.
type MismatchError struct {
	Branch           string
	Step             int64
	Logged, Replayed uint64
}

func (e *MismatchError) Error() string {
	return fmt.Sprintf("step %d of branch %q replays to the hash %016x, but %016x was logged: "+
		"the model is not deterministic, or has changed without a new revision", e.Step, e.Branch, e.Replayed, e.Logged)
}
