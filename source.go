// Package retick is the root of a deterministic multi-agent simulation engine.
//
// Write a model with package sim, grid or swarm, and hand it to app.Main for the whole command line.
// This package holds only the engine's own source.
package retick

import (
	"embed"
	"io/fs"
)

//go:embed LICENSE go.mod go.sum source.go
//go:embed app behavior client cmd/retick dmath grid internal models render rng sim simtest space swarm timeline
var source embed.FS

// Source returns the module's Go packages as they were built, with go.mod at the root.
func Source() fs.FS { return source }
