package hosting

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/retick/retick/internal/core/memory"
	"github.com/retick/retick/internal/core/parallel"
	"github.com/retick/retick/timeline"
)

// Kind says what a caller can do about an [*Error].
type Kind int

// The kinds of error.
const (
	Invalid   Kind = iota // the call cannot be carried out as it is
	TooLarge              // it is over a limit by itself
	OverQuota             // it would fit if the tenant were using less
	NotFound
	Conflict // it clashes with where the simulation stands, or with a name that is taken
	Revoked  // the caller has lost its right to the call
	Ended    // the simulation can no longer run
	Failed   // a model panicked, or a recording is broken
	Stopping
	DiskFull
)

// Error is a failure that a tenant may be told of. Any other error may name the host's files, and is for the log.
type Error struct {
	Kind  Kind
	Cause string
	// Step is where the simulation stands, after a call that may have moved it.
	Step *int64
	// from is the model's or the timeline's error, if it came from one.
	from error
}

// Unwrap returns the error of the model or the timeline, if there was one.
func (e *Error) Unwrap() error { return e.from }

func (e *Error) Error() string { return e.Cause }

func errorf(kind Kind, format string, args ...any) *Error {
	return &Error{Kind: kind, Cause: fmt.Sprintf(format, args...)}
}

func isKind(err error, kind Kind) bool {
	e, ok := errors.AsType[*Error](err)
	return ok && e.Kind == kind
}

// Tell returns what a tenant may know of an error. If that is not all, it logs the rest.
func (h *Host) Tell(err error) *Error {
	if e, ok := errors.AsType[*Error](err); ok {
		return e
	}
	h.log.Error("a request failed", "error", err)
	if errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) || errors.Is(err, syscall.EFBIG) {
		return errorf(DiskFull, "the server's disk is full")
	}
	return errorf(Failed, "the server failed; its log has the cause")
}

// explain turns an error of a model or a timeline into an [*Error]. One of the host's files stays as it is.
func (h *Host) explain(err error) error {
	if err == nil {
		return nil
	}
	if fault, ok := errors.AsType[*timeline.PanicError](err); ok {
		h.Panics.Add(1)
		h.log.Error("a model panicked", "panic", fault.Value, "stack", string(fault.Stack))
		return errorf(Failed, "%.500v", fault.Error())
	}
	kind := Invalid
	if e, ok := errors.AsType[*Error](err); ok {
		kind = e.Kind
	} else if limit, ok := errors.AsType[*memory.LimitError](err); ok {
		if kind = OverQuota; limit.Need > limit.Limit {
			kind = TooLarge
		}
	} else if errors.As(err, new(*fs.PathError)) || errors.As(err, new(*os.LinkError)) || errors.As(err, new(syscall.Errno)) || errors.Is(err, context.Canceled) {
		return err
	} else if errors.Is(err, timeline.ErrModelChanged) {
		kind = Conflict
	}
	return &Error{Kind: kind, Cause: strings.NewReplacer(h.folder.dir, "", "\n", "; ").Replace(err.Error()), from: err}
}

// blame is explain for use inside with, which must still see a panic.
func (s *Simulation) blame(err error) error {
	if isPanic(err) {
		return err
	}
	return s.host.explain(err)
}

// Contained turns a panic in work into a [*timeline.PanicError].
func Contained(work func() error) (err error) {
	defer func() {
		switch value := recover().(type) {
		case nil:
		case *parallel.Panic:
			err = &timeline.PanicError{Value: value.Value, Stack: value.Stack}
		default:
			err = &timeline.PanicError{Value: value, Stack: debug.Stack()}
		}
	}()
	return work()
}

func isPanic(err error) bool {
	_, ok := errors.AsType[*timeline.PanicError](err)
	return ok
}
