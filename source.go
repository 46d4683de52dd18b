// Package retick is the root of a deterministic multi-agent simulation engine.
//
// Write a model with package sim, grid or swarm, and hand it to app.Main for the whole command line.
// This package exports nothing: it embeds the engine's source, for new projects and WebAssembly builds.
package retick

import (
	"embed"

	"github.com/retick/retick/internal/project/source/tree"
)

// The checks and the test kit are left out, since they are large and no program needs them.
//
//go:embed LICENSE go.mod go.sum source.go
//go:embed internal/builtin internal/core internal/files internal/history internal/hosting internal/kit internal/project internal/python
//go:embed internal/server internal/shared internal/sweep internal/terminal internal/viewer internal/wasm
//go:embed app behavior client cmd/retick dmath grid models render rng sim simtest space swarm timeline
var source embed.FS

func init() { tree.FS = source }
