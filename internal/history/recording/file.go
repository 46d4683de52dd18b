package recording

import (
	"errors"
	"fmt"
	"io"
	"os"
)

var errLocked = errors.New("another writer has this recording open")

// Open reads a recording's index. If it is writable, new chunks go after its last whole one.
func Open(path string, writable bool, limit int64) (*Store, error) {
	mode := os.O_RDONLY
	if writable {
		mode = os.O_RDWR
	}
	f, err := os.OpenFile(path, mode, 0)
	if err != nil {
		return nil, err
	}
	s, err := openFile(f, writable, limit)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", path, err), f.Close())
	}
	return s, nil
}

func openFile(f *os.File, writable bool, limit int64) (*Store, error) {
	if writable {
		if err := Lock(f); err != nil {
			return nil, err
		}
	}
	info, err := f.Stat()
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, errors.New("this is not a plain file, so it cannot be a recording")
	}
	s, err := Read(f, info.Size(), limit)
	if err != nil {
		return nil, err
	}
	s.file = f
	if writable && s.damage != nil { // Appending would overwrite the sound chunks after the damage.
		return nil, fmt.Errorf("%w; it can be read up to there, but not added to", s.damage)
	}
	return s, nil
}

// StartAppending drops the torn tail, if any, of a file that was opened as writable, and records to it.
func (s *Store) StartAppending() error {
	if err := s.file.Truncate(s.medium.size); err != nil {
		return err
	}
	s.medium.out = io.NewOffsetWriter(s.file, s.medium.size)
	s.startWriter()
	return nil
}

// Record copies the store to a file, and returns a store that goes on recording to it.
func (s *Store) Record(path string, overwrite bool, extra []Keyframe) (*Store, error) {
	mode := os.O_RDWR | os.O_CREATE
	if !overwrite {
		mode |= os.O_EXCL
	}
	f, err := os.OpenFile(path, mode, 0o666)
	if err != nil {
		return nil, err
	}
	var dst *Store
	if err = s.claim(f); err == nil {
		dst, err = s.copyTo(f, extra)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", path, err), f.Close())
	}
	dst.file, dst.medium.file = f, f
	dst.startWriter()
	return dst, nil
}

// claim locks and empties a file.
func (s *Store) claim(f *os.File) error {
	if err := Lock(f); err != nil {
		return err
	}
	if s.file != nil {
		source, sourceErr := s.file.Stat()
		if target, err := f.Stat(); err == nil && sourceErr == nil && os.SameFile(source, target) {
			return errors.New("a recording cannot overwrite the file that it is read from")
		}
	}
	return f.Truncate(0)
}
