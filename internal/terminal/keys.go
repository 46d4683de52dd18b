//go:build !js

package terminal

import (
	"context"
	"io"
	"strings"
)

const ctrlC, ctrlD, ctrlZ, ctrlBackslash = "\x03", "\x04", "\x1a", "\x1c"

// keyNames is by what follows the introducer of an escape sequence. Terminals disagree about Home and End.
var keyNames = map[string]string{
	"A": "up", "B": "down", "C": "right", "D": "left", "5~": "page up", "6~": "page down",
	"H": "home", "1~": "home", "7~": "home", "F": "end", "4~": "end", "8~": "end",
}

func readKeys(ctx context.Context, in io.Reader, keys chan<- string) {
	buffer := make([]byte, 1024)
	for {
		n, err := in.Read(buffer)
		if err != nil {
			return
		}
		for _, key := range splitKeys(string(buffer[:n])) {
			select {
			case keys <- key:
			case <-ctx.Done():
				return
			}
		}
	}
}

// splitKeys parses one read from a terminal, and drops the sequences that it does not know.
func splitKeys(text string) (keys []string) {
	for text != "" {
		if !strings.HasPrefix(text, "\x1b[") && !strings.HasPrefix(text, "\x1bO") {
			keys, text = append(keys, text[:1]), text[1:]
			continue
		}
		text = text[2:]
		end := min(len(text)-len(strings.TrimLeft(text, "0123456789;"))+1, len(text))
		if name, ok := keyNames[text[:end]]; ok {
			keys = append(keys, name)
		}
		text = text[end:]
	}
	return keys
}
