// Package table reads and writes CSV and Parquet.
//
// Its writers never replace a file unless forced, and what they leave behind after an error is valid.
// It links the Parquet library, so the timeline and the WebAssembly engine must not import it.
package table

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/retick/retick/sim"
)

// Format is a way to store a table.
type Format string

// The formats. Parts is a Parquet file for each step, in the folder <path>.parts.
const (
	CSV     Format = "csv"
	Parquet Format = "parquet"
	Parts   Format = "parts"
)

// Target returns the file or folder that the format writes for a path.
func (f Format) Target(path string) string {
	if f == Parts {
		return path + ".parts"
	}
	return path
}

// ErrExists marks the refusal to replace earlier output.
var ErrExists = errors.New("already exists")

// Writer streams a table, in batches that all have the same columns.
type Writer interface {
	// Write adds the rows of one step. A column without cells, beside others that have some, is
	// empty in those rows. It keeps no reference to the columns.
	Write(step int64, columns []sim.Column) error
	Close() error
}

// Create starts a table, and any folders on its path. Unless forced, it refuses to replace one with [ErrExists].
func Create(path string, format Format, force bool) (Writer, error) {
	if err := CheckFree(path, format, force); err != nil {
		return nil, err
	}
	if format == Parts {
		return createParts(format.Target(path), force)
	}
	f, err := createFile(path, force)
	if err != nil {
		return nil, err
	}
	if format == Parquet {
		return &parquetFile{file: f}, nil
	}
	return NewCSVWriter(f), nil
}

// CheckFree returns the refusal that Create would, and touches nothing.
func CheckFree(path string, format Format, force bool) error {
	path = format.Target(path)
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case format == Parts:
		return checkPartsFree(path, force)
	case info.IsDir():
		return fmt.Errorf("%s is a folder; name a file", path)
	case info.Mode().IsRegular() && !force:
		return fmt.Errorf("%s %w", path, ErrExists)
	}
	return nil
}

func createFile(path string, force bool) (*os.File, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return nil, err
	}
	flags := os.O_CREATE | os.O_EXCL
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() { // A pipe or a device holds no earlier run.
		flags = 0
	} else if force {
		flags = os.O_CREATE | os.O_TRUNC
	}
	f, err := os.OpenFile(path, os.O_WRONLY|flags, 0o666)
	if errors.Is(err, fs.ErrExist) {
		err = fmt.Errorf("%s %w", path, ErrExists)
	}
	return f, err
}

// CountRows returns the number of rows in a batch, and checks that its columns agree on it.
func CountRows(columns []sim.Column) (int, error) {
	rows := 0
	for _, c := range columns {
		if rows == 0 {
			rows = c.Len()
		} else if c.Len() != 0 && c.Len() != rows {
			return 0, fmt.Errorf("the column %q has %d cells for %d rows", c.Name, c.Len(), rows)
		}
	}
	return rows, nil
}
