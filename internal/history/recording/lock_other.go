//go:build !unix && !windows

package recording

import "os"

// Lock does nothing where there are no file locks, as in WebAssembly.
func Lock(*os.File) error { return nil }
