// Package retick is the root of a deterministic multi-agent simulation engine.
//
// Write a model with package sim, grid or swarm, and hand it to app.Main for the whole command line.
// This package exports nothing: it embeds the engine's source, for new projects and WebAssembly builds.
package retick

import (
	"embed"

	"github.com/retick/retick/internal/project/source/tree"
)

//go:embed LICENSE go.mod go.sum source.go
//go:embed app behavior client cmd/retick dmath grid internal models render rng sim simtest space swarm timeline
var source embed.FS

func init() { tree.FS = source }
