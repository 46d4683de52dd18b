package server

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/retick/retick/internal/history/recording"
)

const (
	keyFile        = ".retick-key"
	tenantsDir     = "tenants"
	simulationsDir = "simulations"
	// scratchPrefix starts the name of whatever is not yet made or not yet gone. A restart removes those.
	scratchPrefix = ".retick-scratch-"
)

// folder is the data folder, which one server holds at a time.
type folder struct {
	dir string
	// durable is false for a temporary folder.
	durable bool
	// key signs logins. Its file is also the lock.
	key  []byte
	lock *os.File
}

func openFolder(dir string) (f *folder, err error) {
	f = &folder{durable: dir != ""}
	if f.durable {
		err = os.MkdirAll(dir, 0o700)
	} else {
		dir, err = os.MkdirTemp("", "retick-")
	}
	if err != nil {
		return nil, err
	}
	if f.dir, err = filepath.Abs(dir); err != nil {
		return nil, err
	}
	if f.lock, err = os.OpenFile(filepath.Join(dir, keyFile), os.O_RDWR|os.O_CREATE, 0o600); err != nil {
		return nil, err
	}
	if err := recording.Lock(f.lock); err != nil {
		return nil, errors.Join(fmt.Errorf("cannot lock the data folder %s; is another server using it?", dir), f.lock.Close())
	}
	const keyBytes = 32
	if f.key, err = io.ReadAll(f.lock); err == nil && len(f.key) != keyBytes {
		f.key = make([]byte, keyBytes)
		rand.Read(f.key)
		_, err = f.lock.WriteAt(f.key, 0)
		err = errors.Join(err, f.lock.Truncate(keyBytes))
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

// tenantDir is the data folder itself for the one tenant of a server without tokens.
func (f *folder) tenantDir(name string) string {
	if name == "" {
		return f.dir
	}
	return filepath.Join(f.dir, tenantsDir, name)
}

// scratchPath returns an unused name in a folder.
func scratchPath(dir string) string { return filepath.Join(dir, scratchPrefix+newID()) }

// discard removes a folder so that, whenever the process dies, it is either whole or gone.
func discard(path string) error {
	doomed := scratchPath(filepath.Dir(path))
	if err := os.Rename(path, doomed); err != nil {
		return err
	}
	return os.RemoveAll(doomed)
}

// clearScratch removes what an earlier server left half done, and returns the other entries.
func clearScratch(dir string) (kept []os.DirEntry, err error) {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, os.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), scratchPrefix) {
			err = errors.Join(err, os.RemoveAll(filepath.Join(dir, entry.Name())))
		} else {
			kept = append(kept, entry)
		}
	}
	return kept, err
}

// replace gives a file new contents in one step.
func (f *folder) replace(path string, contents []byte) error {
	next, err := os.OpenFile(scratchPath(filepath.Dir(path)), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	if _, err = next.Write(contents); err == nil && f.durable {
		err = next.Sync()
	}
	if err = errors.Join(err, next.Close()); err == nil {
		err = os.Rename(next.Name(), path)
	}
	if err != nil {
		_ = os.Remove(next.Name())
	}
	return err
}

// sync waits until a file is on the disk.
func (f *folder) sync(path string) error {
	if !f.durable {
		return nil
	}
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}

func isDiskFull(err error) bool {
	return errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) || errors.Is(err, syscall.EFBIG)
}
