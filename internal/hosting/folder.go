package hosting

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/retick/retick/internal/files/atomicfile"
)

const (
	keyFile        = ".retick-key"
	tenantsDir     = "tenants"
	simulationsDir = "simulations"
)

// folder is the data folder, which one host holds at a time.
type folder struct {
	dir string
	// durable is false for a temporary folder.
	durable bool
	// key signs logins. Its file is also the lock.
	key  []byte
	lock *atomicfile.File
}

func openFolder(dir string) (f *folder, err error) {
	f = &folder{durable: dir != "", key: make([]byte, 32)}
	if !f.durable {
		if dir, err = os.MkdirTemp("", "retick-"); err != nil {
			return nil, err
		}
	}
	if f.dir, err = filepath.Abs(dir); err != nil {
		return nil, err
	}
	rand.Read(f.key)
	path := filepath.Join(f.dir, keyFile)
	if err := atomicfile.WriteFile(path, f.key, atomicfile.Options{Private: true, NoSync: !f.durable}); err != nil && !errors.Is(err, fs.ErrExist) {
		return nil, err
	}
	if f.lock, err = atomicfile.Open(path); errors.Is(err, atomicfile.ErrLocked) {
		return nil, fmt.Errorf("cannot lock the data folder %s; is another server using it?", dir)
	} else if err != nil {
		return nil, err
	}
	if _, err = f.lock.ReadAt(f.key, 0); errors.Is(err, io.EOF) { // It was cut short, and the new key completes it.
		_, err = f.lock.WriteAt(f.key, 0)
	}
	if err != nil {
		return nil, errors.Join(err, f.close())
	}
	return f, nil
}

func (f *folder) close() error {
	err := f.lock.Close()
	if !f.durable {
		err = errors.Join(err, os.RemoveAll(f.dir))
	}
	return err
}

// tenantDir is the data folder itself for the one tenant of a host without names.
func (f *folder) tenantDir(name string) string {
	if name == "" {
		return f.dir
	}
	return filepath.Join(f.dir, tenantsDir, name)
}

// clearScratch removes what an earlier host left half done, and returns the other entries.
func clearScratch(dir string) (kept []os.DirEntry, err error) {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, os.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		if atomicfile.IsDraft(entry.Name()) {
			err = errors.Join(err, os.RemoveAll(filepath.Join(dir, entry.Name())))
		} else {
			kept = append(kept, entry)
		}
	}
	return kept, err
}

// replace gives a file new contents in one step.
func (f *folder) replace(path string, contents []byte) error {
	return atomicfile.WriteFile(path, contents, atomicfile.Options{Replace: true, Private: true, NoSync: !f.durable})
}
