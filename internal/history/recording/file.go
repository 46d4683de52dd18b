package recording

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/retick/retick/internal/files/atomicfile"
)

// A file is one that a store reads and must close.
type file interface {
	io.ReaderAt
	io.Closer
	Stat() (fs.FileInfo, error)
}

// Open reads a recording's index. If it is writable, new chunks go after its last whole one.
func Open(path string, writable bool, limit int64) (*Store, error) {
	if err := checkPlain(path); err != nil {
		return nil, err
	}
	var f file
	var output *atomicfile.File
	var err error
	if writable {
		output, err = atomicfile.Open(path)
		f = output
	} else {
		f, err = os.Open(path)
	}
	if err != nil {
		return nil, worded(path, err)
	}
	s, err := openFile(f, output, limit)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", path, err), f.Close())
	}
	return s, nil
}

func openFile(f file, output *atomicfile.File, limit int64) (*Store, error) {
	info, err := f.Stat()
	if err != nil {
		return nil, err
	}
	s, err := Read(f, info.Size(), limit)
	if err != nil {
		return nil, err
	}
	s.file, s.output = f, output
	if output != nil && s.damage != nil && s.soundChunkAfter(s.medium.size, info.Size()) {
		return nil, fmt.Errorf("%w; it can be read up to there, but not added to", s.damage)
	}
	return s, nil
}

// lockedError is an [atomicfile.ErrLocked] about a recording.
type lockedError struct{ path string }

func (e lockedError) Error() string { return e.path + ": another writer has this recording open" }
func (e lockedError) Unwrap() error { return atomicfile.ErrLocked }

func worded(path string, err error) error {
	if errors.Is(err, atomicfile.ErrLocked) {
		return lockedError{path}
	}
	return err
}

// StartAppending drops the torn tail, if any, of a file that was opened as writable, and records to it.
func (s *Store) StartAppending() error {
	info, err := s.output.Stat()
	if err == nil && info.Size() > s.medium.size {
		// The sync keeps a power cut from mixing the old tail with the chunks that take its place.
		err = errors.Join(s.output.Truncate(s.medium.size), s.output.Sync())
	}
	if err != nil {
		return err
	}
	s.damage, s.medium.out = nil, io.NewOffsetWriter(s.output, s.medium.size)
	s.startWriter()
	return nil
}

// Record copies the store to a file, and returns a store that goes on recording to it.
// The file takes its path only once the copy is on the disk.
func (s *Store) Record(path string, overwrite bool, extra []Keyframe) (*Store, error) {
	if overwrite && s.isAt(path) {
		return nil, fmt.Errorf("%s: a recording cannot overwrite the file that it is read from", path)
	}
	if err := checkPlain(path); err != nil {
		return nil, err
	}
	f, err := atomicfile.Create(path, atomicfile.Options{Replace: overwrite})
	if err != nil {
		return nil, worded(path, err)
	}
	dst, err := s.copyTo(f, extra)
	if err == nil {
		err = f.Publish()
	}
	if err != nil {
		return nil, errors.Join(worded(path, err), f.Close())
	}
	dst.file, dst.output, dst.medium.file, dst.synced = f, f, f, dst.medium.fileSize
	dst.startWriter()
	return dst, nil
}

func (s *Store) isAt(path string) bool {
	if s.file == nil {
		return false
	}
	source, sourceErr := s.file.Stat()
	target, err := os.Stat(path)
	return err == nil && sourceErr == nil && os.SameFile(source, target)
}

func checkPlain(path string) error {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("%s: this is not a plain file, so it cannot be a recording", path)
	}
	return nil
}
