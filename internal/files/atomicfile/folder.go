package atomicfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// MkdirAll is [os.MkdirAll] that survives a power cut.
func MkdirAll(dir string, perm fs.FileMode) error {
	dir = filepath.Clean(dir)
	parent := filepath.Dir(dir)
	if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) || parent == dir {
		return os.MkdirAll(dir, perm)
	}
	if err := MkdirAll(parent, perm); err != nil {
		return err
	}
	if err := os.MkdirAll(dir, perm); err != nil {
		return err
	}
	return Sync(parent)
}

// Rename moves a file or a folder, whose contents the caller has synced. It replaces no file that is being written.
func Rename(from, to string) error {
	if err := unlessLocked(to, func() error { return os.Rename(from, to) }); err != nil {
		return err
	}
	if err := Sync(filepath.Dir(to)); err != nil || filepath.Dir(from) == filepath.Dir(to) {
		return err
	}
	return Sync(filepath.Dir(from))
}

// Remove deletes a file that nobody is writing, or an empty folder. A missing one is no error.
func Remove(path string) error {
	err := unlessLocked(path, func() error { return os.Remove(path) })
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	return Sync(filepath.Dir(path))
}

// RemoveAll deletes a folder so that it is at all times either whole or gone. A missing one is no error.
// It does not look at the locks of the files inside.
func RemoveAll(dir string) error {
	doomed := DraftPath(filepath.Dir(filepath.Clean(dir)))
	err := Rename(filepath.Clean(dir), doomed)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	return os.RemoveAll(doomed)
}
