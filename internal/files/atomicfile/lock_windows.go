package atomicfile

import (
	"errors"
	"os"

	"golang.org/x/sys/windows"
)

// lock holds until the file is closed or the process dies. Windows also keeps readers out of a
// locked range, so the range lies far past the end.
func lock(f *os.File, exclusive bool) error {
	mode := uint32(windows.LOCKFILE_FAIL_IMMEDIATELY)
	if exclusive {
		mode |= windows.LOCKFILE_EXCLUSIVE_LOCK
	}
	err := windows.LockFileEx(windows.Handle(f.Fd()), mode, 0, 1, 0, &windows.Overlapped{OffsetHigh: 1 << 30})
	if errors.Is(err, windows.ERROR_LOCK_VIOLATION) {
		return ErrLocked
	}
	return err
}
