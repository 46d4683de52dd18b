//go:build !js

package terminal

import (
	"strings"
	"testing"
)

func TestSplitKeys(t *testing.T) {
	for text, want := range map[string]string{
		"a [":                       "a| |[",
		"\x1b[C\x1bOD\x1b[6~q":      "right|left|page down|q",
		"\x1b[1~\x1b[H\x1bOF":       "home|home|end",
		"\x1b[1;5C\x1b[200~r\x1b[2": "r",
	} {
		if got := strings.Join(splitKeys(text), "|"); got != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}

func FuzzSplitKeys(f *testing.F) {
	f.Add("q\x1b[5~\x1bO")
	f.Fuzz(func(t *testing.T, text string) {
		keys := splitKeys(text)
		if !strings.Contains(text, "\x1b") && strings.Join(keys, "") != text {
			t.Errorf("%q gives %q", text, keys)
		}
	})
}
