package swarm

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/retick/retick/sim"
)

// mostFaults keeps the report on a wholly wrong file readable.
const mostFaults = 20

// A tableFile is the table that a key names, and the faults found in it so far.
type tableFile struct {
	sim.File
	key    string
	faults []error
}

type cells []float64

// at returns a cell, or the default where it is empty or there is no such column. Adding 0 turns a
// spreadsheet's -0 into 0.
func (c cells) at(row int, otherwise float64) float64 {
	if c == nil || math.IsNaN(c[row]) {
		return otherwise
	}
	return c[row] + 0
}

func (f *tableFile) find(name string) sim.Column {
	for _, c := range f.Columns {
		if c.Name == name {
			return c
		}
	}
	return sim.Column{}
}

func (f *tableFile) column(name string) cells { return f.find(name).Floats }

func (f *tableFile) texts(name string) []string { return f.find(name).Texts }

// ragged reports, and notes, that some column does not have one cell for each row.
func (f *tableFile) ragged() bool {
	ragged := slices.ContainsFunc(f.Columns, func(c sim.Column) bool { return max(len(c.Floats), len(c.Texts)) != len(f.Lines) })
	if ragged {
		f.fail(-1, "its columns differ in length")
	}
	return ragged
}

// fail notes a fault in a row, or in the whole file if the row is negative.
func (f *tableFile) fail(row int, format string, args ...any) {
	if len(f.faults) == mostFaults {
		return
	}
	fault := &sim.ConfigError{Key: f.key, File: f.Name, Cause: fmt.Sprintf(format, args...)}
	if row >= 0 {
		fault.Line = f.Lines[row]
	}
	f.faults = append(f.faults, fault)
}

func (f *tableFile) err() error { return errors.Join(f.faults...) }

// refuse returns the faults so far, with one more about the whole file.
func (f *tableFile) refuse(format string, args ...any) error {
	f.fail(-1, format, args...)
	return f.err()
}
