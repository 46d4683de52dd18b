package recording

import (
	"errors"
	"os"

	"golang.org/x/sys/windows"
)

// Lock keeps other writers out until the file is closed or the process dies. Windows also keeps
// readers out of a locked range, so the range lies far past the end.
func Lock(f *os.File) error {
	const mode = windows.LOCKFILE_EXCLUSIVE_LOCK | windows.LOCKFILE_FAIL_IMMEDIATELY
	err := windows.LockFileEx(windows.Handle(f.Fd()), mode, 0, 1, 0, &windows.Overlapped{OffsetHigh: 1 << 30})
	if errors.Is(err, windows.ERROR_LOCK_VIOLATION) {
		return errors.New("another writer has this recording open")
	}
	return err
}
