package tokens

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/retick/retick/internal/core/suggest"
	"github.com/retick/retick/internal/files/atomicfile"
)

const heading = "# Retick tokens: a tenant, the hash of a token, and perhaps \"admin\"."

// Add gives a tenant one more token and returns it. It makes the file if there is none.
func Add(path, tenant string, admin bool) (token string, err error) {
	if err := CheckTenant(tenant); err != nil {
		return "", err
	}
	token = NewSecret("retick_")
	hash, _ := HashOf(token).MarshalText()
	text := tenant + " " + string(hash)
	if admin {
		text += " admin"
	}
	err = edit(path, func(lines []line) ([]line, error) {
		if len(lines) == 0 {
			lines = append(lines, line{text: heading})
		}
		return append(lines, line{text: text}), nil
	})
	if err != nil {
		return "", err
	}
	return token, nil
}

// Revoke removes all of a tenant's tokens, and returns how many there were. By then no server takes them.
func Revoke(path, tenant string) (removed int, err error) {
	if _, err := os.Stat(path); err != nil {
		return 0, err
	}
	err = edit(path, func(lines []line) ([]line, error) {
		var others []string
		kept := slices.DeleteFunc(lines, func(l line) bool {
			if l.entry != nil {
				others = append(others, l.entry.Tenant)
			}
			return l.entry != nil && l.entry.Tenant == tenant
		})
		if removed = len(lines) - len(kept); removed == 0 {
			return nil, fmt.Errorf("%s has no token for %.70q%s", path, tenant, suggest.Hint(tenant, others))
		}
		return kept, nil
	})
	time.Sleep(trustFor)
	return removed, err
}

// edit replaces the file in one step, so that a running server never reads half of it, and returns once
// the change would survive a power cut. A file beside it keeps two edits from losing one another.
func edit(path string, change func([]line) ([]line, error)) error {
	held, err := lock(path + ".lock")
	if err != nil {
		return err
	}
	_ = held.Close()                     // It is empty.
	defer atomicfile.Remove(held.Name()) //nolint:errcheck // The next edit says how to remove it.
	content, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	lines, err := parse(path, content)
	if err != nil {
		return err
	}
	if lines, err = change(lines); err != nil {
		return err
	}
	var text strings.Builder
	for _, l := range lines {
		text.WriteString(l.text + "\n")
	}
	if _, err := parse(path, []byte(text.String())); err != nil {
		return err
	}
	return atomicfile.WriteFile(path, []byte(text.String()), atomicfile.Options{Replace: true, Private: true})
}

func lock(path string) (*os.File, error) {
	for deadline := time.Now().Add(3 * time.Second); ; time.Sleep(5 * time.Millisecond) {
		f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if !errors.Is(err, fs.ErrExist) {
			return f, err
		}
		if time.Now().After(deadline) {
			return nil, fmt.Errorf("another command is changing the tokens; if none is, remove %s", path)
		}
	}
}
