package hosting

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"sync"

	"github.com/retick/retick/internal/files/atomicfile"
	"github.com/retick/retick/internal/files/table"
)

const (
	journalFile = "receipts.log"
	// The first line of a journal says how long it can be trusted: for good, or until the machine next starts.
	// After that, a power cut may have taken lines and left the steps that they tell of.
	alwaysTrusted = "synced"
	// A journal that ends in this line was closed, and is all on the disk.
	closedLine = "{}\n"
)

// thisBoot is empty where the system does not say.
var thisBoot = sync.OnceValue(func() []byte {
	id, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	return bytes.TrimSpace(id)
})

// journal is the file in which a shared world keeps its clients' receipts. It is a [hub.Journal].
type journal struct {
	sim *Simulation

	mu     sync.Mutex
	file   *atomicfile.File // nil until this process has written it
	size   int64
	closed bool
}

func (j *journal) path() string { return filepath.Join(j.sim.dir, journalFile) }

// read returns the lines that an earlier process left, if they can be trusted.
func (j *journal) read() []byte {
	contents, _ := os.ReadFile(j.path()) // Without them, clients are told that they have been forgotten.
	first, lines, _ := bytes.Cut(contents, []byte{'\n'})
	if string(first) == alwaysTrusted || len(first) > 0 && bytes.Equal(first, thisBoot()) || bytes.HasSuffix(lines, []byte("\n"+closedLine)) {
		return lines
	}
	return nil
}

func (j *journal) Replace(lines []byte) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.closed {
		return j.sim.cause()
	}
	first := thisBoot()
	if j.sim.host.options.Sync {
		first = []byte(alwaysTrusted)
	}
	contents := bytes.Join([][]byte{first, lines}, []byte{'\n'})
	if j.file != nil {
		_ = j.file.Close() // It is about to go.
		j.file = nil
	}
	err := j.sim.host.folder.replace(j.path(), contents)
	if err == nil {
		j.resize(int64(len(contents)))
		j.file, err = atomicfile.Open(j.path())
	}
	return err
}

func (j *journal) Append(line []byte, safely bool) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.closed {
		return j.sim.cause()
	}
	n, err := j.file.WriteAt(line, j.size)
	if j.resize(j.size + int64(n)); err == nil && safely && j.sim.host.options.Sync {
		err = j.file.Sync()
	}
	return err
}

func (j *journal) resize(size int64) {
	space := func(size int64) int64 { return min(size, 1) * table.DiskBytes(size) }
	j.sim.tenant.Disk.add(space(size) - space(j.size))
	j.size = size
}

// count brings a journal that an earlier process left into the disk quota.
func (j *journal) count() {
	if info, err := os.Stat(j.path()); err == nil {
		j.resize(info.Size())
	}
}

func (j *journal) close() (err error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.closed = true; j.file == nil {
		return nil
	}
	if err = j.file.Sync(); err == nil { // The last line must not reach the disk before the others.
		_, err = j.file.WriteAt([]byte(closedLine), j.size)
	}
	err, j.file = errors.Join(err, j.file.Close()), nil
	return err
}
