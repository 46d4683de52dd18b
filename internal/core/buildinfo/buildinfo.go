// Package buildinfo names the build of the engine, for whatever records where a result came from.
package buildinfo

import (
	"runtime/debug"
	"sync"
)

const module = "github.com/retick/retick"

// String returns the engine's module version, which holds its commit, or "devel" if the build has none.
func String() string { return version() }

var version = sync.OnceValue(func() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, m := range append(info.Deps, &info.Main) {
			if m.Path == module && m.Replace == nil && m.Version != "" && m.Version != "(devel)" {
				return m.Version
			}
		}
	}
	return "devel"
})
