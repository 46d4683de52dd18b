package tokens

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/text/encoding/unicode"
)

// The SHA-256 of "abc", from FIPS 180.
const abc = "sha256:ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"

func TestATableFollowsItsFile(t *testing.T) { synctest.Test(t, followFile) }

func followFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "tokens")
	ada, err := Add(path, "ada", true)
	if err != nil {
		t.Fatal(err)
	}
	var warnings []error
	table, err := Open(path, func(err error) { warnings = append(warnings, err) })
	if err != nil {
		t.Fatal(err)
	}
	who := func(token string) string {
		entry, _ := table.Lookup(HashOf(token))
		return fmt.Sprint(entry.Tenant, " ", entry.Admin)
	}
	bo, _ := Add(path, "bo", false)
	if who(ada) != "ada true" || who(bo) != "bo false" || who("x") != " false" {
		t.Errorf("got %q, %q and %q", who(ada), who(bo), who("x"))
	}
	if content, _ := os.ReadFile(path); strings.Contains(string(content), ada[7:]) {
		t.Error("the file holds a token")
	}
	if n, err := Revoke(path, "ada"); n != 1 || err != nil || who(ada) != " false" || who(bo) != "bo false" {
		t.Errorf("after revoking %d (%v): %q and %q", n, err, who(ada), who(bo))
	}
	if _, err := Revoke(path, "boo"); err == nil || !strings.Contains(err.Error(), `did you mean "bo"`) {
		t.Errorf("revoking a stranger: %v", err)
	}
	if _, err := Add(path, "Bo", false); err == nil || who(bo) != "bo false" {
		t.Errorf("a tenant in another case: %v", err)
	}
	if err := os.WriteFile(path, []byte("bo\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	<-time.After(trustFor) // on the test's own clock
	if who(bo)+who(ada) != " false false" || len(warnings) != 1 {
		t.Errorf("with a bad file: %q, warnings %v", who(bo), warnings)
	}
}

func TestEditsAtOnceLoseNothing(t *testing.T) {
	path := filepath.Join(t.TempDir(), "tokens")
	var group sync.WaitGroup
	for i := range 8 {
		group.Go(func() {
			if _, err := Add(path, fmt.Sprint("t", i), false); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	if v, err := read(path); err != nil || len(v.entries) != 8 {
		t.Errorf("%d entries, %v", len(v.entries), err)
	}
}

func TestFilesAsEditorsSaveThem(t *testing.T) {
	plain := "# lab\n\nada " + abc + " admin\n"
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(plain)
	for _, text := range []string{
		plain, wide, "\uFEFF" + plain, strings.ReplaceAll(plain, "\n", "\r\n"), strings.ReplaceAll(plain, "\n", "\r"),
		"#\n\n\tada\t" + strings.ToUpper(abc) + "  Admin # her laptop",
	} {
		lines, err := parse("f", []byte(text))
		if err != nil || len(lines) != 3 || *lines[2].entry != (Entry{"ada", HashOf("abc"), true}) {
			t.Errorf("%q: %v, %v", text, lines, err)
		}
	}
}

func TestBadLinesAreNamed(t *testing.T) {
	for text, want := range map[string]string{
		"\nada retick_secret":     "f:2: a hash is",
		"retick_secret":           "f:1: a line is",
		"../x " + abc:             "cannot name a tenant",
		"ada " + abc + " root":    "f:1: a line is",
		"a " + abc + "\nb " + abc: "the same token",
		"ada " + abc[:len(abc)-2]: "64 hex digits",
	} {
		_, err := parse("f", []byte(text))
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "secret") {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte("# x\nada " + abc + " admin\n"))
	f.Fuzz(func(t *testing.T, content []byte) {
		lines, _ := parse("f", content)
		for _, l := range lines {
			if l.entry != nil && (!filepath.IsLocal(l.entry.Tenant) || filepath.Base(l.entry.Tenant) != l.entry.Tenant) {
				t.Errorf("tenant %q is no folder name", l.entry.Tenant)
			}
		}
	})
}
