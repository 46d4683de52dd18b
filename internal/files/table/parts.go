package table

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/retick/retick/sim"
)

// unfinishedPart is where a part grows. Readers of Parquet folders skip names that start with a dot.
const unfinishedPart = ".unfinished"

// Part is the file of one step.
type Part struct {
	Step int64
	Path string
}

func partName(step int64) string { return fmt.Sprintf("step-%016d.parquet", step) }

// PartPath returns the path of a step's part in a folder.
func PartPath(dir string, step int64) string { return filepath.Join(dir, partName(step)) }

func partStep(name string) (int64, bool) {
	step, err := strconv.ParseInt(strings.TrimSuffix(strings.TrimPrefix(name, "step-"), ".parquet"), 10, 64)
	return step, err == nil && name == partName(step)
}

// ListParts returns the parts in a folder, in order of step, without opening them.
func ListParts(dir string) ([]Part, error) {
	entries, err := os.ReadDir(dir)
	var parts []Part
	for _, entry := range entries {
		if step, ok := partStep(entry.Name()); ok {
			parts = append(parts, Part{step, filepath.Join(dir, entry.Name())})
		}
	}
	return parts, err
}

func checkPartsFree(dir string, force bool) error {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		_, ours := partStep(entry.Name())
		switch {
		case strings.HasPrefix(entry.Name(), "."):
		case !ours:
			return fmt.Errorf("%s holds %s, which is no part of a run; move it or choose another name", dir, entry.Name())
		case !force:
			return fmt.Errorf("%s %w", dir, ErrExists)
		}
	}
	return err
}

type partsWriter struct {
	dir     string
	encoder parquetEncoder
}

func createParts(dir string, force bool) (Writer, error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	if force {
		parts, err := ListParts(dir)
		for _, part := range parts {
			err = cmp.Or(err, os.Remove(part.Path))
		}
		if err != nil {
			return nil, err
		}
	}
	return &partsWriter{dir: dir}, nil
}

// Write makes a part appear whole or not at all.
func (w *partsWriter) Write(step int64, columns []sim.Column) error {
	path := PartPath(w.dir, step)
	if _, err := os.Lstat(path); err == nil { // Another run writes here too.
		return fmt.Errorf("%s %w", path, ErrExists)
	}
	f, err := os.OpenFile(filepath.Join(w.dir, fmt.Sprint(unfinishedPart, os.Getpid())), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o666)
	if err != nil {
		return err
	}
	w.encoder.start(f, columns)
	if err = w.encoder.write(columns); err == nil {
		err = w.encoder.finish()
	}
	if err = cmp.Or(err, f.Close()); err == nil {
		err = os.Rename(f.Name(), path)
	}
	if err != nil {
		return errors.Join(fmt.Errorf("%s: %w", path, err), os.Remove(f.Name()))
	}
	return nil
}

func (w *partsWriter) Close() error { return nil }
