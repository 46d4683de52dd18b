// Package tree passes the embedded source from the module's root, the only place that can embed it,
// to package source, so that the root need export nothing.
package tree

import "io/fs"

// FS is set when the root package is initialised.
var FS fs.FS
