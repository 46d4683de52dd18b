package tokens

import (
	"os"
	"sync"
	"sync/atomic"
	"time"
)

// trustFor spares a busy client a system call with each request. [Revoke] waits it out.
const trustFor = 5 * time.Millisecond

// Table follows a tokens file as it changes. It is safe for concurrent use.
type Table struct {
	path    string
	warn    func(error)
	reading sync.Mutex
	current atomic.Pointer[version]

	opened       time.Time
	trustedUntil atomic.Int64 // since opened
}

type version struct {
	info    os.FileInfo // nil if the file could not be found
	entries map[Hash]Entry
}

// Open reads the file. If it later goes missing or bad, warn is told once, and no token is valid
// until it is mended: a botched edit must not leave a revoked token working.
func Open(path string, warn func(error)) (*Table, error) {
	v, err := read(path)
	if err != nil {
		return nil, err
	}
	t := &Table{path: path, warn: warn, opened: time.Now()}
	t.current.Store(v)
	return t, nil
}

// Lookup returns the entry for a token's hash, as the file has it now.
func (t *Table) Lookup(h Hash) (Entry, bool) {
	now := time.Since(t.opened)
	fresh := now < time.Duration(t.trustedUntil.Load())
	v := t.current.Load()
	if entry, ok := v.entries[h]; ok && fresh {
		return entry, true
	}
	if info, _ := os.Stat(t.path); !same(info, v.info) {
		v = t.reload()
	}
	t.trustedUntil.Store(int64(now + trustFor))
	entry, ok := v.entries[h]
	return entry, ok
}

func (t *Table) reload() *version {
	t.reading.Lock()
	defer t.reading.Unlock()
	v, err := read(t.path)
	if old := t.current.Swap(v); err != nil && !same(old.info, v.info) {
		t.warn(err)
	}
	return v
}

func same(a, b os.FileInfo) bool {
	if a == nil || b == nil {
		return a == b
	}
	return os.SameFile(a, b) && a.Size() == b.Size() && a.Mode() == b.Mode() && a.ModTime().Equal(b.ModTime())
}

func read(path string) (*version, error) {
	info, err := os.Stat(path)
	v := &version{info: info, entries: map[Hash]Entry{}}
	if err != nil {
		return v, err
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return v, err
	}
	lines, err := parse(path, content)
	for _, l := range lines {
		if l.entry != nil {
			v.entries[l.entry.Hash] = *l.entry
		}
	}
	return v, err
}
