package sweep

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// index says where the journals hold each run's result, in 16 bytes a run.
type index struct {
	entries []entry
	sources []source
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

func (f *Folder) scan() (*index, error) {
	x := &index{entries: make([]entry, f.Study.Runs()), files: map[string]*os.File{}}
	paths, err := journalsIn(f.dir)
	for _, path := range paths {
		if err == nil {
			err = x.scanJournal(path, f.head)
		}
	}
	return x, err
}

func (x *index) scanJournal(path string, head []byte) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	type kind struct {
		layout string
		failed bool
	}
	var now kind
	known := map[kind]int32{}
	return scanRecords(file, func(offset int64, body []byte) error {
		switch {
		case offset == recordHead && !bytes.Equal(body, head[recordHead:]):
			return fmt.Errorf("%s belongs to another study; move it away", path)
		case body[0] == layoutRecord:
			now.layout = string(body)
		case body[0] == resultRecord && now.layout != "":
			r := decodeResult(body, Result{}, nil)
			now.failed = r.Error != ""
			id, ok := known[now]
			if !ok {
				id = int32(len(x.sources))
				known[now], x.sources = id, append(x.sources, source{path, decodeLayout([]byte(now.layout)), now.failed})
			}
			// A success replaces a failure, and a later failure an earlier one.
			if r.Run >= 0 && r.Run < int64(len(x.entries)) && (!x.done(r.Run) || x.failed(r.Run)) {
				x.entries[r.Run] = entry{offset, int32(len(body)), id}
			}
		}
		return nil
	})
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
	x.cells = r.Cells
	return r, nil
}

func (x *index) close() {
	for _, file := range x.files {
		_ = file.Close() // It was only read.
	}
	clear(x.files)
}
