// Package source writes out the engine's own source, which the command carries.
//
// A new project and the WebAssembly engine both have to be built against exactly the running code.
// The module is unpublished, and the checkout may have changed or gone since the command was built.
package source

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	_ "github.com/retick/retick" // It sets tree.FS.
	"github.com/retick/retick/internal/project/source/tree"
)

// Module is the engine's module path.
const Module = "github.com/retick/retick"

// FS returns the module's Go packages as they were built, with go.mod at the root.
func FS() fs.FS { return tree.FS }

// each visits the files that a build needs, in a fixed order.
func each(visit func(name string, data []byte) error) error {
	return fs.WalkDir(FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && (entry.Name() == "testdata" || entry.Name() == "node_modules"):
			return fs.SkipDir
		case entry.IsDir() || strings.HasSuffix(name, "_test.go"):
			return nil
		}
		data, err := fs.ReadFile(FS(), name)
		if err != nil {
			return err
		}
		return visit(name, data)
	})
}

// Write puts the module, without its tests, into dir.
func Write(dir string) error {
	return each(func(name string, data []byte) error {
		path := filepath.Join(dir, filepath.FromSlash(name))
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			return err
		}
		return os.WriteFile(path, data, 0o666)
	})
}

// Digest names this version of the source.
func Digest() string {
	h := sha256.New()
	_ = each(func(name string, data []byte) error { // Embedded files are always readable.
		fmt.Fprintf(h, "%s %d\n%s", name, len(data), data)
		return nil
	})
	return hex.EncodeToString(h.Sum(nil)[:12])
}
