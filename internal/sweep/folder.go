package sweep

import (
	"cmp"
	"crypto/rand"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/retick/retick/internal/files/table"
	"github.com/retick/retick/sim"
)

// What a study's folder holds.
const (
	studyFile     = "study.json"
	journalDir    = "runs"
	journalSuffix = ".journal"
	csvFile       = "results.csv"
	parquetFile   = "results.parquet"
	reportFile    = "report.html"
	figureFile    = "figure.png"
)

var products = []string{csvFile, parquetFile, reportFile, figureFile}

// Folder is where a study's results gather. Many processes may add to one, each in its own journal.
type Folder struct {
	Study *Study
	dir   string
	// head is the first record of each journal.
	head []byte

	mu      sync.Mutex
	journal *os.File
	encoder Encoder
	buffer  []byte
	err     error
}

func newFolder(dir string, s *Study) *Folder {
	return &Folder{Study: s, dir: dir, head: appendRecord(nil, studyRecord, func(body []byte) []byte {
		return binary.LittleEndian.AppendUint64(body, s.digest())
	})}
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

// Start begins a study in a folder, or resumes it there, and returns the runs that are left. It
// refuses a folder that holds another study, and says how the two differ.
func Start(dir string, s *Study, how Resume) (f *Folder, q *Queue, err error) {
	for _, other := range how.Merge {
		if err := s.checkSame(other, "it cannot be merged"); errors.Is(err, fs.ErrNotExist) {
			return nil, nil, noStudy(other)
		} else if err != nil {
			return nil, nil, err
		}
	}
	if how.Force {
		if how.Shard.of > 1 || len(how.Merge) > 0 {
			return nil, nil, &sim.ConfigError{Cause: "force would drop the results of other shards; remove the folder instead"}
		}
		err = clearFolder(dir)
	}
	if err == nil {
		err = s.checkSame(dir, "use another folder, or force a fresh start")
	}
	if errors.Is(err, fs.ErrNotExist) {
		err = s.begin(dir)
	}
	f = newFolder(dir, s)
	for _, other := range how.Merge {
		if err == nil {
			err = f.merge(other)
		}
	}
	if err == nil {
		q, err = f.pending(how.Shard, how.RetryFailed)
	}
	return f, q, err
}

// Load opens the study that a folder holds.
func Load(dir string, find Finder) (*Folder, error) {
	data, err := os.ReadFile(filepath.Join(dir, studyFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, noStudy(dir)
	}
	var s *Study
	if err == nil {
		s, err = Decode(data, find)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", dir, err)
	}
	return newFolder(dir, s), nil
}

func noStudy(dir string) error {
	return &sim.ConfigError{File: dir, Cause: "this is not the folder of a sweep: it has no " + studyFile}
}

func (s *Study) begin(dir string) error {
	for _, name := range products {
		if err := table.CheckFree(filepath.Join(dir, name), table.CSV, false); err != nil {
			return err
		}
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	return replace(filepath.Join(dir, studyFile), func(out io.Writer) error { return json.NewEncoder(out).Encode(s) })
}

// clearFolder removes what a study wrote, and nothing else. The description goes last.
func clearFolder(dir string) error {
	paths, err := journalsIn(dir)
	for _, name := range products {
		paths = append(paths, filepath.Join(dir, name))
	}
	for _, path := range append(paths, filepath.Join(dir, studyFile)) {
		if err == nil || errors.Is(err, fs.ErrNotExist) {
			err = os.Remove(path)
		}
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// scratchName returns a name beside path that no other process uses.
func scratchName(path string) string {
	return filepath.Join(filepath.Dir(path), "."+filepath.Base(path)+"."+rand.Text()[:8])
}

// replace makes a file appear whole or not at all.
func replace(path string, write func(io.Writer) error) error {
	file, err := os.Create(scratchName(path))
	if err != nil {
		return err
	}
	if err = cmp.Or(write(file), file.Close()); err == nil {
		return os.Rename(file.Name(), path)
	}
	return errors.Join(err, os.Remove(file.Name()))
}

func (f *Folder) merge(dir string) error {
	paths, err := journalsIn(dir)
	err = cmp.Or(err, os.MkdirAll(filepath.Join(f.dir, journalDir), 0o777))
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
	return replace(to, func(out io.Writer) error {
		_, err := io.Copy(out, in)
		return err
	})
}

// Add hands results to the operating system, so that they outlast a kill. It is safe for concurrent use.
func (f *Folder) Add(results ...Result) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.buffer = f.buffer[:0]
	if f.journal == nil && f.err == nil {
		name := time.Now().UTC().Format("20060102-150405.000000-") + strings.ToLower(rand.Text()[:8]) + journalSuffix
		if f.err = os.MkdirAll(filepath.Join(f.dir, journalDir), 0o777); f.err == nil {
			f.journal, f.err = os.Create(filepath.Join(f.dir, journalDir, name))
		}
		f.buffer, f.encoder = append(f.buffer, f.head...), Encoder{}
	}
	for _, r := range results {
		f.buffer = f.encoder.Append(f.buffer, r)
	}
	if f.err == nil { // Nothing after a torn record would be read.
		_, f.err = f.journal.Write(f.buffer)
	}
	return f.err
}

// Close closes this process's journal.
func (f *Folder) Close() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	journal := f.journal
	if f.journal = nil; journal == nil {
		return nil
	}
	return journal.Close()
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
