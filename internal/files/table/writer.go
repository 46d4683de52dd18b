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

	"github.com/retick/retick/internal/files/atomicfile"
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

// FileWriter is a Writer to a path.
type FileWriter interface {
	Writer
	// Discard closes the writer, and drops whatever has not appeared at the path yet. After Close it does nothing.
	Discard() error
}

// Create starts a table that grows in view, and any folders on its path. Unless forced, it refuses to
// replace one with [ErrExists]. An earlier table stays until the first batch is written, and one that
// is still being written is refused with [atomicfile.ErrLocked].
func Create(path string, format Format, force bool) (FileWriter, error) {
	return create(path, format, force, true)
}

// CreateDraft is [Create] for a table that is of no use in part. It appears only when Close succeeds.
func CreateDraft(path string, format Format, force bool) (FileWriter, error) {
	return create(path, format, force, false)
}

func create(path string, format Format, force, inView bool) (FileWriter, error) {
	if err := CheckFree(path, format, force); err != nil {
		return nil, err
	}
	if format == Parts {
		return createParts(format.Target(path), inView)
	}
	_, missing := os.Stat(path)
	f, err := atomicfile.Create(path, atomicfile.Options{Replace: force})
	if err != nil {
		return nil, worded(path, err)
	}
	if format == Parquet { // Only its footer makes it readable.
		return &parquetFile{file: f}, nil
	}
	if inView && missing != nil { // There is nothing to lose, so claim the name at once.
		if err := f.Publish(); err != nil {
			return nil, errors.Join(worded(path, err), f.Close())
		}
	}
	return &csvFile{csvWriter{out: f}, f, inView}, nil
}

// CheckFree returns the refusal that Create would, and touches nothing.
func CheckFree(path string, format Format, force bool) error {
	if path = format.Target(path); format == Parts {
		return checkPartsFree(path, force)
	}
	return worded(path, atomicfile.Check(path, atomicfile.Options{Replace: force}))
}

func worded(path string, err error) error {
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s %w", path, ErrExists)
	}
	return err
}

// DiskBytes returns about what a file of that size takes of a disk: whole blocks, and an entry in its folder.
func DiskBytes(size int64) int64 {
	const block, entry = 4096, 128
	return (size+block-1)/block*block + entry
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
