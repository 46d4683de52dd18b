package atomicfile

import (
	"errors"
	"os"
	"runtime"
	"sync/atomic"
	"syscall"
)

// Sync returns once a file's contents, or a folder's list of names, is on the disk.
func Sync(path string) error {
	if runtime.GOOS == "windows" {
		return syncOnWindows(path)
	}
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(syncFile(f), f.Close())
}

// syncOnWindows is apart because Windows syncs only what is open for writing, which a folder cannot be.
func syncOnWindows(path string) error {
	if info, err := os.Stat(path); err != nil || info.IsDir() {
		return err
	}
	f, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	return errors.Join(syncFile(f), f.Close())
}

var interceptor atomic.Pointer[func(*os.File) error]

// InterceptSyncs has every sync of this process call sync in place of the operating system. It is the
// seam for package powercut.
func InterceptSyncs(sync func(*os.File) error) { interceptor.Store(&sync) }

func syncFile(f *os.File) error {
	if sync := interceptor.Load(); sync != nil {
		return (*sync)(f)
	}
	if err := f.Sync(); !errors.Is(err, syscall.EINVAL) && !errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	return nil // Some network file systems cannot sync a folder.
}
