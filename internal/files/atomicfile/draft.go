package atomicfile

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// draftPrefix starts with a dot, so that listings and readers of Parquet folders skip drafts.
const draftPrefix = ".retick-scratch-"

// DraftPath returns an unused name in a folder, for something that is not yet made or not yet gone.
func DraftPath(dir string) string { return filepath.Join(dir, draftPrefix+rand.Text()[:16]) }

// IsDraft reports whether a name is a draft's. A process that is killed leaves its drafts behind.
func IsDraft(name string) bool { return strings.HasPrefix(name, draftPrefix) }

// A draft is the name of a file on its way to a target in the same folder.
type draft struct {
	// folder is a Root because Windows can rename an open file only if it was opened through one.
	folder *os.Root
	name   string
	target string
}

func newDraft(target string, opts Options) (*draft, *os.File, error) {
	dir, perm := filepath.Dir(target), fs.FileMode(0o777)
	if opts.Private {
		perm = 0o700
	}
	if err := MkdirAll(dir, perm); err != nil {
		return nil, nil, err
	}
	folder, err := os.OpenRoot(dir)
	if err != nil {
		return nil, nil, err
	}
	d := &draft{folder: folder, name: DraftPath(""), target: target}
	file, err := folder.OpenFile(d.name, os.O_RDWR|os.O_CREATE|os.O_EXCL, perm&^0o111)
	if err != nil {
		_ = folder.Close()
		return nil, nil, err
	}
	return d, file, nil
}

// place gives the draft its target's name.
func (d *draft) place(replace bool) error {
	name := filepath.Base(d.target)
	// Unlike a rename, a hard link fails if another writer has just taken the name.
	if d.folder.Link(d.name, name) == nil {
		return d.folder.Remove(d.name)
	}
	if err := Check(d.target, Options{Replace: replace}); err != nil {
		return err
	}
	return unlessLocked(d.target, func() error { return d.folder.Rename(d.name, name) })
}

func (d *draft) discard() error { return errors.Join(d.folder.Remove(d.name), d.folder.Close()) }

// followLinks returns the path at which a write would land, although nothing may be there yet.
func followLinks(path string) string {
	const mostLinks = 40
	for range mostLinks {
		dir, name := filepath.Split(path)
		if resolved, err := filepath.EvalSymlinks(dir); err == nil {
			dir, path = resolved, filepath.Join(resolved, name)
		}
		next, err := os.Readlink(path)
		if err != nil {
			break
		}
		if path = next; !filepath.IsAbs(next) {
			path = filepath.Join(dir, next)
		}
	}
	return path
}
