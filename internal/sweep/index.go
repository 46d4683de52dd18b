package sweep

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// index says where the journals hold each run's result, in 16 bytes a run.
type index struct {
	study   *Study
	entries []entry
	sources []source
	// ended is set if any run came to its model's end, and agreed holds the rows of other programs that this one has vouched for.
	ended  bool
	agreed map[string]int64
	// files holds the journals that read has open.
	files map[string]*os.File
	body  []byte
	cells []Cell
}

// entry is a result's place. Its size is zero while the run is not done.
type entry struct {
	offset int64
	size   int32
	source int32
}

// source is a journal with one of its layouts.
type source struct {
	path   string
	layout Result
	// failed marks the layout of failed runs.
	failed bool
}

func journalsIn(dir string) ([]string, error) {
	entries, err := os.ReadDir(filepath.Join(dir, journalDir))
	var paths []string
	for _, e := range entries {
		if strings.HasSuffix(e.Name(), journalSuffix) && !strings.HasPrefix(e.Name(), ".") {
			paths = append(paths, filepath.Join(dir, journalDir, e.Name()))
		}
	}
	if os.IsNotExist(err) {
		err = nil
	}
	return paths, err
}

// scan indexes the folder's journals and, until they are copied in, those to be merged.
func (f *Folder) scan() (*index, error) {
	paths, err := journalsIn(f.dir)
	for _, other := range f.how.Merge {
		if err == nil && !f.begun {
			var theirs []string
			theirs, err = journalsIn(other)
			paths = append(paths, theirs...)
		}
	}
	x, scanErr := f.scanJournals(paths)
	return x, cmp.Or(err, scanErr)
}

func (f *Folder) scanJournals(paths []string) (x *index, err error) {
	s := f.Study
	x = &index{study: s, entries: make([]entry, s.Runs()), files: map[string]*os.File{}, agreed: map[string]int64{}}
	renumberings := map[uint64]func(int64) int64{s.digest(): func(run int64) int64 { return run }}
	for _, sh := range s.Earlier {
		renumberings[sh.Digest] = s.renumbering(sh)
	}
	for _, path := range paths {
		if err == nil {
			err = x.scanJournal(path, renumberings)
		}
	}
	return x, err
}

func (x *index) scanJournal(path string, renumberings map[uint64]func(int64) int64) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	type kind struct {
		program, layout string
		failed          bool
	}
	now := kind{program: filepath.Base(path)} // The first release stored no fingerprint, and a journal has one writer.
	known := map[kind]int32{}
	var layout Result
	var renumber func(int64) int64
	return scanRecords(file, func(offset int64, body []byte) error {
		switch in := fields(body[1:]); {
		case offset == recordHead:
			if renumber = renumberings[in.word()]; renumber == nil || body[0] != studyRecord {
				return fmt.Errorf("%s belongs to another study; move it away", path)
			}
		case body[0] == programRecord:
			now.program = string(in)
		case body[0] == agreementRecord:
			if by, program, rows := in.text(), in.text(), in.int(); by == thisProgram() {
				x.agreed[program] = max(x.agreed[program], rows)
			}
		case body[0] == layoutRecord:
			now.layout, layout = string(body), x.layoutOf(body, now.program)
		case body[0] == resultRecord && now.layout != "":
			r := decodeResult(body, layout, x.cells)
			x.cells, now.failed = r.Cells, r.Error != ""
			id, ok := known[now]
			if !ok {
				id = int32(len(x.sources))
				known[now], x.sources = id, append(x.sources, source{path, layout, now.failed})
			}
			if r.Run < 0 || r.Run >= maxRuns {
				return nil
			}
			// A success replaces a failure, and a later failure an earlier one.
			if run := renumber(r.Run); run < int64(len(x.entries)) && (!x.done(run) || x.failed(run)) {
				x.entries[run], x.ended = entry{offset, int32(len(body)), id}, x.ended || r.Ended
			}
		}
		return nil
	})
}

func (x *index) layoutOf(body []byte, program string) Result {
	layout := decodeLayout(body)
	layout.Program = program
	for i, c := range layout.Cells { // A key that has become a list since has taken its name from a metric.
		if k := x.study.key(c.Name); k != nil && k.Swept {
			layout.Cells[i].Name = x.study.finalName(c.Name)
		}
	}
	return layout
}

func (x *index) done(run int64) bool   { return x.entries[run].size > 0 }
func (x *index) failed(run int64) bool { return x.done(run) && x.sources[x.entries[run].source].failed }

// read returns the result of a run that is done. Its cells hold until the next read.
func (x *index) read(run int64) (Result, error) {
	const mostOpen = 200
	e := x.entries[run]
	from := x.sources[e.source]
	if x.files[from.path] == nil {
		if len(x.files) >= mostOpen {
			x.close()
		}
		file, err := os.Open(from.path)
		if err != nil {
			return Result{}, err
		}
		x.files[from.path] = file
	}
	x.body = append(x.body[:0], make([]byte, e.size)...)
	if _, err := x.files[from.path].ReadAt(x.body, e.offset); err != nil {
		return Result{}, fmt.Errorf("%s: %w", from.path, err)
	}
	r := decodeResult(x.body, from.layout, x.cells)
	x.cells, r.Run = r.Cells, run
	return r, nil
}

func (x *index) close() {
	for _, file := range x.files {
		_ = file.Close() // It was only read.
	}
	clear(x.files)
}
