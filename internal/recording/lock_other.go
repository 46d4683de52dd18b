//go:build !unix && !windows

package recording

import "os"

// lock does nothing where there are no file locks, as in WebAssembly.
func lock(*os.File) error { return nil }
