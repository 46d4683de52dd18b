package table

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/retick/retick/internal/files/atomicfile"
	"github.com/retick/retick/sim"
)

// What a folder holds while it is being written. Readers of Parquet folders skip names that start with a dot.
const (
	lockName  = ".writing"
	stageName = ".unfinished"
)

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
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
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
	return cmp.Or(err, folderLocked(dir, atomicfile.Check(filepath.Join(dir, lockName), atomicfile.Options{Replace: true})))
}

func folderLocked(dir string, err error) error {
	if errors.Is(err, atomicfile.ErrLocked) {
		return fmt.Errorf("%s: %w", dir, atomicfile.ErrLocked)
	}
	return err
}

type partsWriter struct {
	dir  string
	lock *atomicfile.File
	// stage is the hidden folder in which parts wait until they replace those of dir. It is empty from then on.
	stage   string
	inView  bool
	failed  bool
	encoder parquetEncoder
}

func createParts(dir string, inView bool) (FileWriter, error) {
	lock, err := atomicfile.Create(filepath.Join(dir, lockName), atomicfile.Options{Replace: true, NoSync: true})
	if err != nil {
		return nil, folderLocked(dir, err)
	}
	w := &partsWriter{dir: dir, lock: lock, stage: filepath.Join(dir, stageName), inView: inView}
	if err = lock.Publish(); err == nil {
		err = os.RemoveAll(w.stage) // A writer that was killed may have left it.
	}
	if err != nil {
		return nil, errors.Join(folderLocked(dir, err), lock.Close())
	}
	return w, nil
}

// Write makes a part appear whole or not at all. It waits for no disk, since a run may write one at every step.
func (w *partsWriter) Write(step int64, columns []sim.Column) error {
	err := atomicfile.Write(PartPath(cmp.Or(w.stage, w.dir), step), atomicfile.Options{NoSync: true}, func(out io.Writer) error {
		w.encoder.start(out, columns)
		if err := w.encoder.write(columns); err != nil {
			return err
		}
		return w.encoder.finish()
	})
	if err != nil {
		w.failed = true
		return fmt.Errorf("%s: %w", PartPath(w.dir, step), err)
	}
	if w.inView {
		return w.settle()
	}
	return nil
}

// settle removes the earlier parts before it brings in the staged ones, so that two runs never mix.
func (w *partsWriter) settle() error {
	if w.stage == "" {
		return nil
	}
	earlier, err := ListParts(w.dir)
	for _, part := range earlier {
		err = cmp.Or(err, os.Remove(part.Path))
	}
	staged, _ := ListParts(w.stage) // It is made with the first part.
	for _, part := range staged {
		if err == nil {
			err = os.Rename(part.Path, PartPath(w.dir, part.Step))
		}
	}
	if err == nil {
		err, w.stage = os.RemoveAll(w.stage), ""
	}
	return err
}

func (w *partsWriter) Close() error {
	if w.failed || w.lock == nil {
		return w.Discard()
	}
	return errors.Join(w.settle(), w.Discard())
}

func (w *partsWriter) Discard() error {
	if w.lock == nil {
		return nil
	}
	err := errors.Join(os.RemoveAll(filepath.Join(w.dir, stageName)), os.RemoveAll(w.lock.Name()), w.lock.Close())
	w.lock = nil
	return err
}
