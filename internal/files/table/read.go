package table

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/retick/retick/internal/files/textfile"
	"github.com/retick/retick/sim"
)

const (
	// MaxRows bounds the rows that Read returns.
	MaxRows = 50_000_000
	// maxFaults is how many bad cells are worth reporting.
	maxFaults = 20
)

// Read reads those of the wanted columns that a CSV or Parquet file has, as floats. Each entry of want
// is a full name and then its short names. Where agent_id repeats under several values of timestamp,
// as in the engine's own output, only the last timestamp is read. Faults in the file are [*sim.ConfigError].
func Read(name string, contents io.Reader, want [][]string) (sim.File, error) {
	in := bufio.NewReader(contents)
	magic, err := in.Peek(4)
	c := newCollector(name, want)
	switch {
	case err != nil && !errors.Is(err, io.EOF):
	case bytes.Equal(magic, []byte("PAR1")):
		err = c.readParquet(contents, in)
	case bytes.Equal(magic, []byte("PK\x03\x04")), bytes.Equal(magic, []byte("\xd0\xcf\x11\xe0")):
		c.fault(0, "this is a workbook or an archive; save the sheet as CSV")
	default:
		err = c.readCSV(in)
	}
	if len(c.faults) == 0 && err == nil && len(c.lines) == 0 {
		c.fault(0, "the table has no rows")
	}
	if err = errors.Join(append(c.faults, err)...); err != nil {
		return sim.File{}, err
	}
	file := sim.File{Name: name, Lines: c.lines}
	for i, names := range want {
		if c.at[i] >= 0 {
			file.Columns = append(file.Columns, sim.Column{Name: names[0], Type: sim.FloatColumn, Floats: c.cells[i]})
		}
	}
	return file, nil
}

// collector gathers the rows of either format.
type collector struct {
	name string
	// names holds the wanted columns and then timestamp and agent_id; at says where the file has each, or -1.
	names [][]string
	at    []int
	// cells, times and lines hold the rows kept so far.
	cells  [][]float64
	times  []float64
	lines  []int
	faults []error
	// firstSeen holds each agent's timestamp, until one has two and so the file is a series.
	firstSeen map[float64]float64
	series    bool
	latest    float64
}

func newCollector(name string, want [][]string) *collector {
	return &collector{
		name: name, names: append(slices.Clip(want), []string{"timestamp"}, []string{"agent_id"}),
		cells: make([][]float64, len(want)), firstSeen: map[float64]float64{},
	}
}

func (c *collector) fault(line int, format string, args ...any) {
	c.faults = append(c.faults, &sim.ConfigError{File: c.name, Line: line, Cause: fmt.Sprintf(format, args...)})
}

func (c *collector) full() bool { return len(c.faults) >= maxFaults || len(c.lines) > MaxRows }

// match finds the columns in a header.
func (c *collector) match(header []string, line int) bool {
	for i, names := range c.names {
		c.at = append(c.at, -1)
		for j, typed := range header {
			switch {
			case !slices.ContainsFunc(names, func(name string) bool { return sameColumn(typed, name) }):
			case c.at[i] < 0:
				c.at[i] = j
			case i < len(c.cells):
				c.fault(line, "columns %d (%.40s) and %d (%.40s) both give %s", c.at[i]+1, header[c.at[i]], j+1, typed, names[0])
			}
		}
	}
	if !slices.ContainsFunc(c.at[:len(c.cells)], func(at int) bool { return at >= 0 }) {
		c.fault(line, "%s", noHeader(slices.Concat(c.names[:len(c.cells)]...)))
	}
	c.checkUnused(header, line)
	return len(c.faults) == 0
}

func noHeader(names []string) string {
	return "no header names any of the columns " + strings.Join(names, ", ")
}

// sameColumn ignores letter case, the gaps between words and a unit in brackets.
func sameColumn(typed, name string) bool {
	return squeeze(columnName(typed)) == squeeze(strings.ToLower(name))
}

func columnName(typed string) string {
	if unit := strings.IndexAny(typed, "(["); unit > 0 {
		typed = typed[:unit]
	}
	return textfile.Name(typed)
}

func squeeze(name string) string { return strings.ReplaceAll(name, "_", "") }

// add takes a row in the order of names. A timestamp or an ID that is missing or no number is NaN.
func (c *collector) add(row []float64, line int) {
	time, id := row[len(c.cells)], row[len(c.cells)+1]
	if !c.series && !math.IsNaN(time) && !math.IsNaN(id) {
		first, seen := c.firstSeen[id]
		if c.firstSeen[id] = time; seen && first != time {
			c.series, c.firstSeen = true, nil
			c.keepOnly(slices.Max(c.times))
		}
	}
	switch {
	case !c.series:
	case math.IsNaN(time) || math.IsNaN(c.latest):
		c.fault(line, "column timestamp: agents repeat, so every row needs a number here")
		return
	case time < c.latest:
		return
	case time > c.latest:
		c.keepOnly(time)
	}
	for i := range c.cells {
		if c.at[i] >= 0 {
			c.cells[i] = append(c.cells[i], row[i])
		}
	}
	if c.times, c.lines = append(c.times, time), append(c.lines, line); len(c.lines) > MaxRows {
		c.fault(line, "a table may have at most %d rows", MaxRows)
	}
}

func (c *collector) keepOnly(time float64) {
	for i := range c.cells {
		c.cells[i] = keepAt(c.cells[i], c.times, time)
	}
	c.lines = keepAt(c.lines, c.times, time)
	c.times, c.latest = keepAt(c.times, c.times, time), time
}

func keepAt[T any](cells []T, times []float64, time float64) []T {
	kept := cells[:0]
	for i, cell := range cells {
		if times[i] == time {
			kept = append(kept, cell)
		}
	}
	return kept
}

func (c *collector) readCSV(contents io.Reader) error {
	in, err := NewCSVReader(c.name, contents, slices.Concat(c.names[:len(c.cells)]...))
	if err != nil || !c.match(in.Header, in.Line) {
		return err
	}
	row := make([]float64, len(c.names))
	for !c.full() && in.Next() {
		for i, at := range c.at {
			switch {
			case at < 0:
				row[i] = math.NaN()
			case i >= len(c.cells):
				row[i] = in.numberOrNaN(at)
			default:
				if row[i], err = in.Number(at); err != nil {
					c.faults = append(c.faults, err)
				}
			}
		}
		c.add(row, in.Line)
	}
	return in.Err()
}
