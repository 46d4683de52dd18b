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

	"github.com/retick/retick/internal/core/memory"
	"github.com/retick/retick/internal/files/textfile"
	"github.com/retick/retick/sim"
)

const (
	// MaxRows bounds the rows that Read returns.
	MaxRows = 50_000_000
	// maxFaults is how many bad cells are worth reporting.
	maxFaults = 20
)

// Wanted says what to read of a table.
type Wanted struct {
	// Columns holds each column's full name and then its short names.
	Columns [][]string
	// Texts holds the full names of those that are text. The others are floats.
	Texts []string
	// Blanks allows empty cells, which are read as NaN or "".
	Blanks bool
	// MaxBytes bounds the memory of the rows. Zero is no bound.
	MaxBytes int64
	// Others, if set, is asked about each further column that has a name. It returns that name as Read
	// is to give it, or "" to pass the column over, and says whether the column is text.
	Others func(typed string) (name string, text bool, err error)
	// Known, if set, recognises further names, so that a header may have none of the Columns.
	Known func(typed string) bool
}

// Source is a stream that can be peeked at, and through which a Parquet file is still read in place.
type Source struct {
	*bufio.Reader
	whole io.Reader
}

// Buffer returns contents as a Source.
func Buffer(contents io.Reader) Source {
	if source, ok := contents.(Source); ok {
		return source
	}
	return Source{bufio.NewReader(contents), contents}
}

// Read reads those of the wanted columns that a CSV or Parquet file has. Where agent_id repeats under
// several values of timestamp, as in the engine's own output, only the last timestamp is read. Faults
// in the file are [*sim.ConfigError].
func Read(name string, contents io.Reader, want Wanted) (sim.File, error) {
	in := Buffer(contents)
	magic, err := in.Peek(4)
	c := &collector{name: name, want: want, firstSeen: map[float64]float64{}, wordAt: map[string]int{}}
	switch {
	case err != nil && !errors.Is(err, io.EOF):
	case bytes.Equal(magic, []byte("PAR1")):
		err = c.readParquet(in)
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
	for i, cells := range c.cells {
		column := sim.Column{Name: c.names[i][0], Type: sim.FloatColumn, Floats: cells}
		if c.text[i] {
			column.Type, column.Floats, column.Texts = sim.TextColumn, nil, make([]string, len(cells))
			for row, word := range cells {
				column.Texts[row] = c.words[int(word)]
			}
		}
		if c.at[i] >= 0 {
			file.Columns = append(file.Columns, column)
		}
	}
	return file, nil
}

// collector gathers the rows of either format.
type collector struct {
	name string
	want Wanted
	// names holds the wanted columns and then timestamp and agent_id; at says where the file has each, or -1.
	names [][]string
	at    []int
	// text marks the columns whose cells are indices into words.
	text      []bool
	words     []string
	wordAt    map[string]int
	wordBytes int64
	tooLarge  bool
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

func (c *collector) fault(line int, format string, args ...any) {
	c.faults = append(c.faults, &sim.ConfigError{File: c.name, Line: line, Cause: fmt.Sprintf(format, args...)})
}

func (c *collector) full() bool { return len(c.faults) >= maxFaults || c.tooLarge }

// match finds the columns in a header.
func (c *collector) match(header []string, line int) bool {
	c.names = slices.Clone(c.want.Columns)
	for _, names := range c.names {
		c.text = append(c.text, slices.Contains(c.want.Texts, names[0]))
	}
	wanted := len(c.names)
	c.names = append(c.names, []string{"timestamp"}, []string{"agent_id"})
	for i, names := range c.names {
		c.at = append(c.at, -1)
		for j, typed := range header {
			switch {
			case !slices.ContainsFunc(names, func(name string) bool { return sameColumn(typed, name) }):
			case c.at[i] < 0:
				c.at[i] = j
			case i < wanted:
				c.fault(line, "columns %d (%.40s) and %d (%.40s) both give %s", c.at[i]+1, header[c.at[i]], j+1, typed, names[0])
			}
		}
	}
	if !slices.ContainsFunc(c.at[:wanted], func(at int) bool { return at >= 0 }) && (c.want.Known == nil || !slices.ContainsFunc(header, c.want.Known)) {
		c.fault(line, "%s", noHeader(slices.Concat(c.want.Columns...)))
	}
	if c.want.Others == nil {
		c.checkUnused(header, line)
	} else {
		c.matchOthers(header, line)
	}
	c.cells = make([][]float64, len(c.text))
	return len(c.faults) == 0
}

// matchOthers adds the columns that the caller takes beside those that it named.
func (c *collector) matchOthers(header []string, line int) {
	for j, typed := range header {
		end := len(c.text)
		if typed == "" || slices.Contains(c.at[:end], j) {
			continue
		}
		switch name, text, err := c.want.Others(typed); {
		case err != nil:
			c.fault(line, "column %d: %v", j+1, err)
		case slices.ContainsFunc(c.names[:end], func(names []string) bool { return names[0] == name }):
			c.fault(line, "column %d (%.40s) gives %s again", j+1, typed, name)
		case name != "":
			c.names, c.at, c.text = slices.Insert(c.names, end, []string{name}), slices.Insert(c.at, end, j), append(c.text, text)
		}
	}
}

func noHeader(names []string) string {
	return fmt.Sprintf("no header names any of the columns %.400s", strings.Join(names, ", "))
}

// sameColumn ignores letter case, the gaps between words and a unit in brackets. R turns spaces and
// brackets into dots, so that "velocity x (m/s)" comes as velocity.x..m.s. and "x(m)" as x.m.
func sameColumn(typed, name string) bool {
	name = squeeze(strings.ToLower(name))
	for unit := strings.HasSuffix(typed, "."); squeeze(ColumnName(typed)) != name; {
		dot := strings.LastIndexByte(typed, '.')
		if !unit || dot <= 0 {
			return false
		}
		typed, unit = typed[:dot], !strings.HasSuffix(typed[:dot], ".")
	}
	return true
}

// ColumnName returns a column's name in canonical form, without its unit.
func ColumnName(typed string) string {
	if unit := strings.IndexAny(typed, "(["); unit > 0 {
		typed = typed[:unit]
	}
	if unit := strings.Index(typed, ".."); unit > 0 {
		typed = typed[:unit]
	}
	return textfile.Name(typed)
}

var gaps = strings.NewReplacer("_", "", ".", "")

func squeeze(name string) string { return gaps.Replace(name) }

// isBlank knows how pandas, polars, R and databases write a missing value.
func isBlank(cell string) bool {
	switch cell {
	case "", "NA", "<NA>", "NaN", "nan", "null", "NULL":
		return true
	}
	return false
}

// word returns the number that stands for a cell of text until all rows are read.
func (c *collector) word(cell string, line, column int) float64 {
	switch {
	case c.want.Blanks && isBlank(cell):
		cell = ""
	case cell == "":
		c.fault(line, "column %d (%.40s): the cell is empty", c.at[column]+1, c.names[column][0])
	case textfile.Garbled(cell):
		c.fault(line, "column %d (%.40s): %.40q %s", c.at[column]+1, c.names[column][0], cell, textfile.NotUTF8)
	}
	at, known := c.wordAt[cell]
	if !known {
		const overhead = 64
		at, cell = len(c.words), strings.Clone(cell)
		c.wordAt[cell], c.words, c.wordBytes = at, append(c.words, cell), c.wordBytes+int64(len(cell))+overhead
	}
	return float64(at)
}

// fits counts that many rows against the limits.
func (c *collector) fits(rows int64, line int) bool {
	// Slices that grow hold up to twice their cells, and firstSeen has an entry for each row.
	err := memory.Check("the table", rows*16*int64(len(c.names)+2)+c.wordBytes, c.want.MaxBytes, "give it fewer rows")
	if rows > MaxRows {
		err = fmt.Errorf("a table may have at most %d rows", MaxRows)
	}
	if c.tooLarge = err != nil; c.tooLarge {
		c.fault(line, "%v", err)
	}
	return !c.tooLarge
}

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
	c.times, c.lines = append(c.times, time), append(c.lines, line)
	c.fits(int64(len(c.lines)), line)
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
	in, err := newCSVReader(c.name, contents, slices.Concat(c.want.Columns...), c.want.Known)
	if err != nil || !c.match(in.Header, in.Line) {
		return err
	}
	in.wholeRows = true
	row := make([]float64, len(c.names))
	for !c.full() && in.Next() {
		for i, at := range c.at {
			switch {
			case at < 0:
				row[i] = math.NaN()
			case i >= len(c.cells):
				row[i] = in.numberOrNaN(at)
			case c.text[i]:
				row[i] = c.word(in.Text(at), in.Line, i)
			case c.want.Blanks && isBlank(in.Text(at)):
				row[i] = math.NaN()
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
