package sweep

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/retick/retick/internal/files/atomicfile"
	"github.com/retick/retick/internal/files/table"
	"github.com/retick/retick/sim"
)

// What a study's folder holds.
const (
	studyFile       = "study.json"
	journalDir      = "runs"
	journalSuffix   = ".journal"
	csvFile         = "results.csv"
	parquetFile     = "results.parquet"
	seriesFile      = "series.parquet"
	sensitivityFile = "sensitivity.csv"
	reportFile      = "report.html"
	figureFile      = "figure.png"
)

var replacing = atomicfile.Options{Replace: true}

// products names the files that are made from the journals.
func (s *Study) products() []string {
	names := []string{csvFile, parquetFile, reportFile, figureFile}
	if s.Series != nil {
		names = append(names, seriesFile)
	}
	if s.Design == sobolDesign {
		names = append(names, sensitivityFile)
	}
	return names
}

// Folder is where a study's results gather. Many processes may add to one, each in its own journal.
type Folder struct {
	Study *Study
	dir   string
	how   Resume
	// stored is the study that the folder held, if any. damaged marks a description that must be written again.
	stored  *Study
	damaged bool
	begun   bool

	journal journal
	audit   audit
	// While runs share the memory, starved gathers those that failed for want of it.
	sharing bool
	starved []int32
}

// Resume says what to make of a folder's earlier results.
type Resume struct {
	Shard Shard
	// Merge names other folders of the same study, whose results are copied in.
	Merge       []string
	RetryFailed bool
	// Force drops all earlier results.
	Force bool
}

// Start opens a folder, verifies it on that many cores and begins.
func Start(ctx context.Context, dir string, s *Study, how Resume, cores int) (*Folder, *Queue, error) {
	f, err := Open(dir, s, how)
	if err == nil {
		err = f.Verify(ctx, cores)
	}
	if err != nil {
		return nil, nil, err
	}
	q, err := f.Begin()
	return f, q, err
}

// Open looks at a study's folder, and changes nothing. It refuses one that holds another study, and says
// how the two differ, unless this one only extends it. Settle the [Folder.Doubts] next, and then Begin.
func Open(dir string, s *Study, how Resume) (f *Folder, err error) {
	f = &Folder{Study: s, dir: dir, how: how}
	if how.Force && (how.Shard.of > 1 || len(how.Merge) > 0) {
		return nil, &sim.ConfigError{Cause: "force would drop the results of other shards; remove the folder instead"}
	}
	f.stored, err = readStudy(dir)
	switch {
	case how.Force:
		return f, nil
	case err == nil:
		err = s.takeOver(f.stored, dir, "use another folder, or force a fresh start")
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, errDamaged):
		err = f.checkUndescribed(err)
	}
	for _, other := range how.Merge {
		if err != nil {
			break
		}
		var theirs *Study
		if theirs, err = readStudy(other); errors.Is(err, fs.ErrNotExist) {
			err = noStudy(other)
		} else if err == nil {
			err = s.takeOver(theirs, other, "it cannot be merged")
		}
	}
	return f, err
}

func readStudy(dir string) (*Study, error) {
	path := filepath.Join(dir, studyFile)
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	s, err := decode(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return s, nil
}

// takeOver lets s read the journals of the study in a folder. The advice ends the refusal.
func (s *Study) takeOver(stored *Study, dir, advice string) error {
	s.keepAccents(stored)
	if lines := differences(stored, s.cutTo(stored)); lines != "" {
		return &sim.ConfigError{File: dir, Cause: "this folder holds a different study; " + advice + ":" + lines}
	}
	own := s.digest()
	for _, sh := range append(stored.Earlier, stored.shape()) {
		if sh.Digest != own && !slices.ContainsFunc(s.Earlier, func(known shape) bool { return known.Digest == sh.Digest }) {
			s.Earlier, s.Format = append(s.Earlier, sh), latestFormat
		}
	}
	return nil
}

// checkUndescribed accepts a folder whose description is missing or damaged, if nothing in it would be
// lost. Each journal starts with the digest of its study, so those of this one show that the folder is ours.
func (f *Folder) checkUndescribed(cause error) error {
	paths, err := journalsIn(f.dir)
	if err != nil {
		return err
	}
	f.damaged = errors.Is(cause, errDamaged)
	if len(paths) > 0 {
		if _, err := f.scanJournals(paths); err != nil {
			return fmt.Errorf("%w; run the sweep file that began the folder, which restores its description: %w", cause, err)
		}
		return nil
	}
	if data, _ := os.ReadFile(filepath.Join(f.dir, studyFile)); len(bytes.Trim(data, "\x00")) > 0 && f.damaged {
		return cause
	}
	for _, name := range f.Study.products() {
		err = cmp.Or(err, table.CheckFree(filepath.Join(f.dir, name), table.CSV, false))
	}
	return err
}

// Begin makes the folder the study's, and returns the runs that are left.
func (f *Folder) Begin() (*Queue, error) {
	s, grown := f.Study, f.stored != nil && f.stored.digest() != f.Study.digest()
	var err error
	if f.how.Force || grown { // The rows of the old tables have other numbers.
		err = f.clear()
	}
	if err == nil && (f.stored == nil || f.how.Force || grown || len(s.Earlier) != len(f.stored.Earlier)) {
		err = f.describe()
	}
	for _, other := range f.how.Merge {
		if err == nil {
			err = f.merge(other)
		}
	}
	if err != nil {
		return nil, err
	}
	f.begun = true
	if err := f.keepAgreements(); err != nil {
		return nil, err
	}
	return f.pending()
}

func (f *Folder) describe() error {
	path := filepath.Join(f.dir, studyFile)
	replace := f.stored != nil || f.damaged || f.how.Force
	err := atomicfile.Write(path, atomicfile.Options{Replace: replace}, func(out io.Writer) error { return json.NewEncoder(out).Encode(f.Study) })
	if !errors.Is(err, fs.ErrExist) {
		return err
	}
	theirs, err := readStudy(f.dir) // Another shard has just begun.
	if err == nil && theirs.digest() != f.Study.digest() {
		err = &sim.ConfigError{File: f.dir, Cause: "a different study has just begun in this folder:" + differences(theirs, f.Study)}
	}
	return err
}

// clear removes what was made from the journals and, if forced, those too. It removes nothing while another sweep writes one.
func (f *Folder) clear() (err error) {
	var paths []string
	for _, name := range slices.Concat(f.Study.products(), cmp.Or(f.stored, f.Study).products()) {
		paths = append(paths, filepath.Join(f.dir, name))
	}
	if f.how.Force {
		var journals []string
		journals, err = journalsIn(f.dir)
		paths = append(paths, journals...)
	}
	for _, path := range paths {
		err = cmp.Or(err, atomicfile.Check(path, replacing))
	}
	for _, path := range paths {
		if err == nil {
			err = atomicfile.Remove(path)
		}
	}
	return err
}

// Load opens the study that a folder holds, to read its results.
func Load(dir string, find Finder) (*Folder, error) {
	data, err := os.ReadFile(filepath.Join(dir, studyFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, noStudy(dir)
	}
	var s *Study
	if err == nil {
		s, err = Decode(data, find)
	}
	if errors.Is(err, errDamaged) {
		err = fmt.Errorf("%w; run its sweep file again, which restores it", err)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", dir, err)
	}
	return &Folder{Study: s, dir: dir, begun: true}, nil
}

func noStudy(dir string) error {
	return &sim.ConfigError{File: dir, Cause: "this is not the folder of a sweep: it has no " + studyFile}
}

func (f *Folder) merge(dir string) error {
	paths, err := journalsIn(dir)
	for _, path := range paths {
		if err == nil {
			err = copyJournal(path, filepath.Join(f.dir, journalDir, filepath.Base(path)))
		}
	}
	return err
}

func copyJournal(from, to string) error {
	in, err := os.Open(from)
	if err != nil {
		return err
	}
	defer in.Close()
	theirs, err := in.Stat()
	if ours, missing := os.Stat(to); err != nil || missing == nil && ours.Size() >= theirs.Size() {
		return err // A journal only grows, so the longer copy holds the shorter.
	}
	return atomicfile.Write(to, replacing, func(out io.Writer) error {
		_, err := io.Copy(out, in)
		return err
	})
}

// Check returns an error unless a rerun that ended in that hash has reproduced the row.
func (r Result) Check(hash uint64) error {
	switch {
	case r.Error != "":
		return fmt.Errorf("run %d failed in the study and did not now: %s", r.Run, r.Error)
	case r.Hash != hash:
		return fmt.Errorf("run %d gave the hash %016x in the study, with build %s, and gives %016x now", r.Run, r.Hash, r.Build, hash)
	}
	return nil
}

// Result returns the row of a run that succeeded or failed.
func (f *Folder) Result(run int64) (Result, error) {
	if run < 0 || run >= f.Study.Runs() {
		return Result{}, &sim.ConfigError{File: f.dir, Cause: fmt.Sprintf("there is no run %d; they are 0 to %d", run, f.Study.Runs()-1)}
	}
	x, err := f.scan()
	if err != nil {
		return Result{}, err
	}
	defer x.close()
	if !x.done(run) {
		return Result{}, fmt.Errorf("%s: run %d is not done yet", f.dir, run)
	}
	return x.read(run)
}
