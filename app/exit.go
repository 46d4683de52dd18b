//go:build !js

package app

import (
	"context"
	"errors"
	"fmt"

	"github.com/retick/retick/internal/files/table"
	"github.com/retick/retick/sim"
)

// errReported ends a command with exit code 1 and no further message, as after a difference.
var errReported = errors.New("already reported")

// usageError marks a wrong call. A [sim.ConfigError] or [table.ErrExists] counts as one without it.
type usageError struct{ error }

func (e usageError) Unwrap() error { return e.error }

// usagef returns an error that ends the command with exit code 2.
func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// report prints a command's error and returns its exit code.
func (p *program) report(err error) int {
	switch {
	case err == nil:
		return 0
	case errors.Is(err, errReported):
	case errors.Is(err, table.ErrExists):
		fmt.Fprintf(p.stderr, "%v; choose another name, or pass --force to replace it\n", err)
		return 2
	case errors.Is(err, context.Canceled):
		fmt.Fprintln(p.stderr, "interrupted")
	default:
		fmt.Fprintln(p.stderr, err)
	}
	if errors.As(err, new(usageError)) || errors.As(err, new(*sim.ConfigError)) {
		return 2
	}
	return 1
}
