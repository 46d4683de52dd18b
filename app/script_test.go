//go:build !js

package app

import (
	"errors"
	"flag"
	"os/exec"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/retick/retick/internal/builtin"
)

var updateScripts = flag.Bool("update", false, "rewrite the files that scripts compare with")

// testPrograms are the commands that scripts can exec. A test file may add its own in an init function.
var testPrograms = map[string]func(){
	"retick": func() { Main(builtin.Models()...) },
}

func TestMain(m *testing.M) { testscript.Main(m, testPrograms) }

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:           "testdata",
		UpdateScripts: *updateScripts,
		Cmds:          map[string]func(*testscript.TestScript, bool, []string){"exits": exits},
	})
}

// exits is the script command "exits CODE PROGRAM ARGS...": an exec that wants that exit code.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	code, err := 0, ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code, err = exit.ExitCode(), nil
	}
	ts.Check(err)
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}
