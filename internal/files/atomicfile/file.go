// Package atomicfile writes files so that a failed write, a second writer or a power cut loses nothing
// that was there.
//
// A new file grows as a draft beside its path, and takes that path in one step. A file that goes on
// growing in view, such as a recording, holds the writer's lock, and nothing here replaces or removes it.
// Each call that changes a folder returns once the change is on the disk.
package atomicfile

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// Options say how a file is made.
type Options struct {
	// Replace allows a file to be there already. The new one takes its permissions.
	// Without it, such a file is refused with [fs.ErrExist].
	Replace bool
	// Private keeps a new file, and the folders made for it, from other users.
	Private bool
	// NoSync waits for no disk. The file then survives a kill, but perhaps not a power cut.
	NoSync bool
}

// File is a file that is being written. Close it in every case: that discards an unpublished draft.
type File struct {
	file *os.File
	path string // as the caller gave it
	opts Options
	// draft is nil once the file is at its path.
	draft *draft
	// stream marks a pipe or a device, which is written directly.
	stream bool
	closed bool
}

// Write makes a file appear whole or not at all.
func Write(path string, opts Options, write func(io.Writer) error) error {
	f, err := Create(path, opts)
	if err != nil {
		return err
	}
	defer f.Close()
	if err := write(f); err != nil {
		return err
	}
	return f.Commit()
}

// WriteFile is [Write] for bytes.
func WriteFile(path string, data []byte, opts Options) error {
	return Write(path, opts, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}

// Create starts a draft, and makes any missing folders. What is at the path stays as it is until
// [File.Commit] or [File.Publish]. A symbolic link is followed, and a pipe or a device is written directly.
func Create(path string, opts Options) (*File, error) {
	if err := Check(path, opts); err != nil {
		return nil, err
	}
	f := &File{path: path, opts: opts}
	old, err := os.Stat(path)
	if f.stream = err == nil && !old.Mode().IsRegular(); f.stream {
		if f.file, err = os.OpenFile(path, os.O_WRONLY, 0); err != nil {
			return nil, err
		}
		return f, nil
	}
	if f.draft, f.file, err = newDraft(followLinks(path), opts); err != nil {
		return nil, f.named(err)
	}
	if old != nil {
		_ = f.file.Chmod(old.Mode().Perm()) // Some file systems have no permissions.
	}
	return f, nil
}

// Check returns the refusal that [Create] would, and touches nothing.
func Check(path string, opts Options) error {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case info.IsDir():
		return fmt.Errorf("%s is a folder; name a file", path)
	case !info.Mode().IsRegular():
		return nil
	case !opts.Replace:
		return &fs.PathError{Op: "create", Path: path, Err: fs.ErrExist}
	}
	return unlessLocked(path, func() error { return nil })
}

// Open takes the writer's lock on a plain file that exists, to read it and write in place.
func Open(path string) (*File, error) {
	file, err := openLocked(path, os.O_RDWR, exclusive)
	if err != nil {
		return nil, err
	}
	return &File{file: file, path: path}, nil
}

// Commit puts the finished draft at its path, and closes it.
func (f *File) Commit() error {
	if f.draft == nil {
		return f.Close()
	}
	return errors.Join(f.place(), f.release())
}

// Publish puts the draft at its path as it stands, for a file that goes on growing in view. It holds the
// writer's lock until it is closed. Write the header first, so that a failure keeps the old file.
func (f *File) Publish() error {
	if f.draft == nil {
		return nil
	}
	if err := lock(f.file, exclusive); err != nil {
		return f.named(err)
	}
	return f.place()
}

func (f *File) place() error {
	if err := f.Sync(); err != nil {
		return err
	}
	d := f.draft
	if err := d.place(f.opts.Replace); err != nil {
		return f.named(err)
	}
	f.draft = nil
	err := d.folder.Close()
	if !f.opts.NoSync {
		err = cmp.Or(Sync(filepath.Dir(d.target)), err)
	}
	return err
}

// Close discards a draft. A file that is at its path is synced and released. A second Close does nothing.
func (f *File) Close() error {
	if f.closed || f.draft != nil {
		return f.release()
	}
	return errors.Join(f.Sync(), f.release())
}

func (f *File) release() error {
	if f.closed {
		return nil
	}
	f.closed = true
	err := f.named(f.file.Close())
	if f.draft != nil {
		err = errors.Join(err, f.draft.discard())
	}
	return err
}

// Sync returns once all that was written is on the disk.
func (f *File) Sync() error {
	if f.stream || f.opts.NoSync {
		return nil
	}
	return f.named(syncFile(f.file))
}

// Name returns the path that the file has, or will have.
func (f *File) Name() string { return f.path }

// Stat describes the file.
func (f *File) Stat() (fs.FileInfo, error) { return f.file.Stat() }

// Truncate sets the file's size.
func (f *File) Truncate(size int64) error { return f.named(f.file.Truncate(size)) }

// Write implements [io.Writer].
func (f *File) Write(b []byte) (int, error) {
	n, err := f.file.Write(b)
	return n, f.named(err)
}

// WriteAt implements [io.WriterAt].
func (f *File) WriteAt(b []byte, offset int64) (int, error) {
	n, err := f.file.WriteAt(b, offset)
	return n, f.named(err)
}

// ReadAt implements [io.ReaderAt].
func (f *File) ReadAt(b []byte, offset int64) (int, error) {
	n, err := f.file.ReadAt(b, offset)
	return n, f.named(err)
}

// named words an error with the caller's path, since the draft's means nothing to anyone.
func (f *File) named(err error) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok && IsDraft(filepath.Base(e.Path)) {
		return &fs.PathError{Op: e.Op, Path: f.path, Err: e.Err}
	}
	if e, ok := errors.AsType[*os.LinkError](err); ok {
		return &fs.PathError{Op: "create", Path: f.path, Err: e.Err}
	}
	return err
}
