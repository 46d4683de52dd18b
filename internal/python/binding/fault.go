package binding

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/retick/retick/internal/core/memory"
	"github.com/retick/retick/internal/files/atomicfile"
	"github.com/retick/retick/internal/files/table"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/timeline"
)

// fault is an error of a kind, from which Python picks the exception.
type fault struct {
	kind string
	error
}

func (f fault) Unwrap() error { return f.error }

var errClosed = fault{"closed", errors.New("this simulation or environment is closed")}

func badInput(format string, args ...any) error { return fault{"input", fmt.Errorf(format, args...)} }

// orKind gives a kind to an error that has none.
func orKind(kind string, err error) error {
	if err == nil || kindOf(err) != "" {
		return err
	}
	return fault{kind, err}
}

func kindOf(err error) string {
	if f, ok := errors.AsType[fault](err); ok {
		return f.kind
	}
	_, isConfig := errors.AsType[*sim.ConfigError](err)
	_, isFile := errors.AsType[*fs.PathError](err)
	_, isLimit := errors.AsType[*memory.LimitError](err)
	switch {
	case errors.Is(err, timeline.ErrModelChanged):
		return "recording"
	case isConfig || isLimit:
		return "config"
	case errors.Is(err, sim.ErrRefused):
		return "input"
	case errors.Is(err, table.ErrExists) || errors.Is(err, fs.ErrExist):
		return "exists"
	case errors.Is(err, atomicfile.ErrLocked):
		return "file"
	case errors.Is(err, fs.ErrNotExist):
		return "missing"
	case isFile:
		return "file"
	}
	return ""
}

// inPython rewords the advice that names a flag of the command line.
var inPython = strings.NewReplacer("--max-memory", "max_memory", "input refused: ", "")

func encodeFault(err error) []byte {
	kind, text := kindOf(err), inPython.Replace(err.Error())
	if kind == "exists" {
		text += "; choose another path, or pass force=True"
	}
	if p, ok := errors.AsType[*timeline.PanicError](err); ok {
		text += "\n" + string(p.Stack)
	}
	head, _ := json.Marshal(map[string]string{"kind": kind, "error": text}) // Strings always encode.
	return appendPart(nil, head)
}
