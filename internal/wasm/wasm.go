// Package wasm provides the running program, built for WebAssembly.
//
// A main that calls app.Main becomes, for GOOS=js, a worker for the viewer's page: see package
// worker. That build is made on first use and cached. A program can carry it instead:
//
//	go generate ./internal/wasm
//	go build -tags engine ./cmd/retick
package wasm

//go:generate go run ./pack

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"

	"github.com/retick/retick/internal/files/atomicfile"
	"github.com/retick/retick/internal/project/source"
)

// The files of an engine.
const (
	// WasmFile is gzipped, and the page unpacks it, since a plain file server would not say that it is.
	WasmFile = "engine.wasm.gz"
	// ExecFile is the glue that belongs to the Go release that built the engine.
	ExecFile = "wasm_exec.js"
	// digestFile names the source from which a carried engine was built.
	digestFile = "digest"
)

// Files holds an engine's files by name. They are in memory, so a pruned cache takes nothing from a running server.
type Files map[string][]byte

func read(dir fs.FS) (Files, error) {
	files := Files{}
	for _, name := range []string{WasmFile, ExecFile} {
		data, err := fs.ReadFile(dir, name)
		if err != nil {
			return nil, err
		}
		files[name] = data
	}
	return files, nil
}

// carried is set in a build with the tag "engine".
var carried fs.FS

// Get returns the files of this program's engine. Building them can take a minute the first time.
func Get(ctx context.Context) (Files, error) {
	files, err := get(ctx)
	if err != nil {
		return nil, fmt.Errorf("the WebAssembly engine is not available: %w", err)
	}
	return files, nil
}

func get(ctx context.Context) (Files, error) {
	if info, ok := debug.ReadBuildInfo(); ok && !hasBuiltinModels(info.Path) {
		return own(ctx, info)
	}
	digest := source.Digest()
	if carried != nil {
		if built, err := fs.ReadFile(carried, digestFile); err == nil && string(built) == digest {
			return read(carried)
		}
	}
	return cached(digest, func(dir string) error { return buildBuiltin(ctx, dir) })
}

// hasBuiltinModels tells our own mains and tests from a user's main.
func hasBuiltinModels(mainPath string) bool {
	rest, ours := strings.CutPrefix(mainPath, source.Module+"/")
	return ours && (strings.HasPrefix(rest, "cmd/") || strings.HasSuffix(rest, ".test") || rest == "bench")
}

// buildBuiltin builds the retick command from the source that this program carries.
func buildBuiltin(ctx context.Context, out string) error {
	dir, err := os.MkdirTemp("", "retick-source-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if err := source.Write(dir); err != nil {
		return err
	}
	return build(ctx, toolchain{dir: dir, env: []string{"GOWORK=off", "GOFLAGS=-mod=readonly"}}, "./cmd/retick", out)
}

// Pack writes the built-in models' engine into dir, for a build with the tag "engine" to carry.
func Pack(ctx context.Context, dir string) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	if err := buildBuiltin(ctx, dir); err != nil {
		return err
	}
	return atomicfile.WriteFile(filepath.Join(dir, digestFile), []byte(source.Digest()), replace)
}
