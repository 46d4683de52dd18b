//go:build !unix && !windows

package atomicfile

import "os"

// lock does nothing where there are no file locks, as in WebAssembly.
func lock(*os.File, bool) error { return nil }
