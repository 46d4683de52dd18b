// Package tokens keeps the file that says which bearer token belongs to which tenant.
//
// The file holds only hashes. A token is 130 random bits, so a fast hash is as safe as a slow one.
package tokens

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Hash is what is stored in place of a secret.
type Hash [sha256.Size]byte

// HashOf returns the hash of a secret.
func HashOf(secret string) Hash { return sha256.Sum256([]byte(secret)) }

// MarshalText writes the hash with the name of its algorithm, which versions the format.
func (h Hash) MarshalText() ([]byte, error) { return hex.AppendEncode([]byte("sha256:"), h[:]), nil }

// UnmarshalText reads what MarshalText wrote. Its error never repeats the text, which may be a token.
func (h *Hash) UnmarshalText(text []byte) error {
	digits, ok := strings.CutPrefix(strings.ToLower(string(text)), "sha256:")
	raw, err := hex.DecodeString(digits)
	if !ok || err != nil || len(raw) != len(h) {
		return errors.New(`a hash is "sha256:" and 64 hex digits; make lines with "retick token add"`)
	}
	copy(h[:], raw)
	return nil
}

// NewSecret returns a fresh token. The prefix lets people and scanners tell what leaked.
func NewSecret(prefix string) string { return prefix + strings.ToLower(rand.Text()) }

// Entry is one token.
type Entry struct {
	Tenant string
	Hash   Hash
	// Admin lets the token read the server's own metrics.
	Admin bool
}

// A tenant's name is also that of its folder.
var tenantName = regexp.MustCompile(`^[A-Za-z0-9]([A-Za-z0-9._@-]{0,62}[A-Za-z0-9])?$`)

// CheckTenant refuses a name that could not be a folder on every system.
func CheckTenant(name string) error {
	if !tenantName.MatchString(name) {
		return fmt.Errorf("%.70q cannot name a tenant: use up to 64 ASCII letters and digits, with . _ @ or - between them", name)
	}
	return nil
}

// A line is one line of the file. Comments and blank lines have no entry.
type line struct {
	text  string
	entry *Entry
}

func parse(path string, content []byte) ([]line, error) {
	content, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), content)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	var lines []line
	spelling, owner := map[string]string{}, map[Hash]string{}
	for text := range strings.Lines(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(content))) {
		entry, err := parseEntry(text)
		if entry != nil {
			folded := strings.ToLower(entry.Tenant)
			if other, ok := spelling[folded]; ok && other != entry.Tenant {
				err = fmt.Errorf("tenants %q and %q differ only in case, and could share a folder", other, entry.Tenant)
			}
			if other, ok := owner[entry.Hash]; ok && other != entry.Tenant {
				err = fmt.Errorf("tenants %q and %q have the same token", other, entry.Tenant)
			}
			spelling[folded], owner[entry.Hash] = entry.Tenant, entry.Tenant
		}
		if err != nil {
			return nil, fmt.Errorf("%s:%d: %w", path, len(lines)+1, err)
		}
		lines = append(lines, line{strings.TrimSuffix(text, "\n"), entry})
	}
	return lines, nil
}

func parseEntry(text string) (*Entry, error) {
	text, _, _ = strings.Cut(text, "#")
	words := strings.Fields(text)
	if len(words) == 0 {
		return nil, nil
	}
	entry := &Entry{Tenant: words[0], Admin: len(words) == 3 && strings.EqualFold(words[2], "admin")}
	if len(words) != 2 && !entry.Admin {
		return nil, errors.New(`a line is a tenant, a hash and perhaps "admin"; make lines with "retick token add"`)
	}
	if err := errors.Join(CheckTenant(entry.Tenant), entry.Hash.UnmarshalText([]byte(words[1]))); err != nil {
		return nil, err
	}
	return entry, nil
}
