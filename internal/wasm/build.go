package wasm

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/retick/retick/internal/files/atomicfile"
)

var replace = atomicfile.Options{Replace: true}

// toolchain runs the user's go command, for WebAssembly.
type toolchain struct {
	dir string
	env []string
}

func (t toolchain) run(ctx context.Context, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, "go", args...)
	cmd.Dir = t.dir
	cmd.Env = append(append(cmd.Environ(), "GOOS=js", "GOARCH=wasm", "CGO_ENABLED=0"), t.env...)
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return "", errors.New("building it needs Go, and no go command is on PATH; see https://go.dev/dl")
	case err != nil:
		return "", fmt.Errorf("go %s for GOOS=js failed: %w\n%.2000s", args[0], err, bytes.TrimSpace(stderr.Bytes()))
	}
	return strings.TrimSpace(string(out)), nil
}

// build writes the engine of a main package into out.
func build(ctx context.Context, t toolchain, pkg, out string, flags ...string) error {
	plain, err := filepath.Abs(filepath.Join(out, "engine.wasm"))
	if err != nil {
		return err
	}
	defer os.Remove(plain)
	args := append([]string{"build", "-trimpath", "-buildvcs=false", "-ldflags=-s -w", "-o", plain}, flags...)
	if _, err := t.run(ctx, append(args, pkg)...); err != nil {
		return err
	}
	root, err := t.run(ctx, "env", "GOROOT")
	if err != nil {
		return err
	}
	glue, err := os.ReadFile(filepath.Join(root, "lib", "wasm", ExecFile))
	if err != nil {
		return err
	}
	packed, err := compress(plain)
	if err != nil {
		return err
	}
	return errors.Join(
		atomicfile.WriteFile(filepath.Join(out, ExecFile), glue, replace),
		atomicfile.WriteFile(filepath.Join(out, WasmFile), packed, replace))
}

func compress(path string) ([]byte, error) {
	plain, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var packed bytes.Buffer
	w, _ := gzip.NewWriterLevel(&packed, 7) // The level is valid. Level 9 takes far longer, for little.
	_, err = w.Write(mergeSegments(plain))
	err = errors.Join(err, w.Close())
	return packed.Bytes(), err
}
