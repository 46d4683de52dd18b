package atomicfile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// ErrLocked is the error of opening, replacing or removing a file that is being written.
var ErrLocked = errors.New("another writer has this file open")

// A writer holds its file exclusively. Whoever replaces or removes a file holds it shared for that
// moment, which keeps writers out and lets two replacements pass each other.
const exclusive, shared = true, false

// openLocked opens the plain file that is at the path once the lock is held.
func openLocked(path string, flag int, exclusive bool) (*os.File, error) {
	for {
		before, err := os.Stat(path)
		if err != nil {
			return nil, err
		}
		if !before.Mode().IsRegular() {
			return nil, fmt.Errorf("%s is not a plain file", path)
		}
		dir, name := filepath.Split(followLinks(path))
		folder, err := os.OpenRoot(filepath.Clean(dir))
		if err != nil {
			return nil, err
		}
		f, err := folder.OpenFile(name, flag, 0)
		if _ = folder.Close(); err != nil {
			return nil, &fs.PathError{Op: "open", Path: path, Err: errors.Unwrap(err)}
		}
		if err := lock(f, exclusive); err != nil {
			return nil, errors.Join(fmt.Errorf("%s: %w", path, err), f.Close())
		}
		held, err := f.Stat()
		if err != nil {
			return nil, errors.Join(err, f.Close())
		}
		if now, err := os.Stat(path); err == nil && os.SameFile(held, now) {
			return f, nil
		}
		_ = f.Close() // It was replaced meanwhile.
	}
}

// unlessLocked makes a change to a path, unless that is a file which is being written.
func unlessLocked(path string, change func() error) error {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return change()
	}
	f, err := openLocked(path, os.O_RDONLY, shared)
	if err == nil {
		defer f.Close()
	} else if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return change()
}
