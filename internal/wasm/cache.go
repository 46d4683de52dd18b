package wasm

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/retick/retick/internal/files/atomicfile"
)

// keptEngines bounds the cache.
const keptEngines = 16

// cached returns the engine of that key from the user's cache, where build puts it if it is missing.
// Without a cache that can be written, it is built each time.
func cached(key string, build func(dir string) error) (Files, error) {
	root, err := os.UserCacheDir()
	if err == nil {
		root = filepath.Join(root, "retick", "engines")
		if files, err := read(os.DirFS(filepath.Join(root, key))); err == nil {
			_ = os.Chtimes(filepath.Join(root, key), time.Time{}, time.Now()) // It only orders the pruning.
			return files, nil
		}
		err = os.MkdirAll(root, 0o777)
	}
	work := ""
	if err == nil {
		work, err = os.MkdirTemp(root, "building-")
	}
	keep := err == nil
	if !keep {
		if work, err = os.MkdirTemp("", "retick-engine-"); err != nil {
			return nil, err
		}
	}
	defer os.RemoveAll(work)
	if err := build(work); err != nil {
		return nil, err
	}
	files, err := read(os.DirFS(work))
	// The rename lets no one see half an engine. It fails if another process has just cached the same.
	if err == nil && keep && atomicfile.Rename(work, filepath.Join(root, key)) == nil {
		prune(root)
	}
	return files, err
}

// prune removes the engines that were used longest ago. A failure costs only disk space.
func prune(root string) {
	entries, _ := os.ReadDir(root)
	var infos []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			infos = append(infos, info)
		}
	}
	slices.SortFunc(infos, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for _, info := range infos[min(len(infos), keptEngines):] {
		_ = os.RemoveAll(filepath.Join(root, info.Name()))
	}
}
