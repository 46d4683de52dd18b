//go:build !js

package app

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

func listFlags(prefix string, commands []*cobra.Command) (lines []string) {
	for _, cmd := range commands {
		name := prefix + cmd.Name()
		lines = append(lines, name)
		cmd.LocalFlags().VisitAll(func(f *pflag.Flag) {
			lines = append(lines, fmt.Sprintf("%s --%s %s = %q", name, f.Name, f.Value.Type(), f.DefValue))
			if f.Shorthand != "" {
				lines = append(lines, fmt.Sprintf("%s -%s is --%s", name, f.Shorthand, f.Name))
			}
		})
		lines = append(lines, listFlags(name+" ", cmd.Commands())...)
	}
	return lines
}

func TestCommandsAndFlagsAreKept(t *testing.T) {
	const path = "testdata/flags.list"
	stored, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	now := listFlags("", (&program{name: "retick"}).commands())
	for line := range strings.Lines(string(stored)) {
		if !slices.Contains(now, strings.TrimSpace(line)) {
			t.Errorf("removed or changed, which breaks users' scripts: %s", line)
		}
	}
	text := strings.Join(now, "\n") + "\n"
	if *updateScripts && !t.Failed() {
		err = os.WriteFile(path, []byte(text), 0o666)
	} else if text != string(stored) {
		t.Errorf("%s is out of date; if the new flags are to be kept for good, run this test with -update", path)
	}
	if err != nil {
		t.Fatal(err)
	}
}
