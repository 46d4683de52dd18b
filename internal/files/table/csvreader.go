package table

import (
	"bufio"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/retick/retick/internal/files/textfile"
	"github.com/retick/retick/sim"
)

const (
	// The header must lie within these.
	headBytes, headLines = 64 << 10, 100
	maxRowBytes          = 1 << 20
)

// CSVReader reads a table as people save it: in any common encoding, with commas, semicolons, tabs,
// bars or spaces between cells, and with a title, comments and empty rows. Use it like a [bufio.Scanner].
type CSVReader struct {
	// Header holds the columns' names as typed, and Line is where the present row starts.
	Header []string
	Line   int

	name     string
	rows     *csv.Reader
	source   *meteredReader
	skipped  int
	cells    []string
	decimals decimalMarks
	err      error
}

// NewCSVReader finds the header: the line near the top that has the most of the known names.
// Its faults, and those of the methods, are [*sim.ConfigError].
func NewCSVReader(name string, contents io.Reader, known []string) (*CSVReader, error) {
	r := &CSVReader{name: name}
	in := bufio.NewReaderSize(textfile.NewReader(contents), headBytes)
	head, err := in.Peek(headBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, r.Errorf("%v", err)
	}
	lines := strings.SplitAfterN(string(head), "\n", headLines+1)
	separator := r.findHeader(lines[:min(len(lines), headLines)], known)
	switch {
	case strings.TrimSpace(string(head)) == "":
		return nil, r.Errorf("the file is empty")
	case r.Header == nil:
		return nil, r.Errorf("%s", noHeader(known))
	}
	_, _ = in.Discard(len(strings.Join(lines[:r.Line], ""))) // Those bytes are in the buffer.
	r.skipped, r.source = r.Line, &meteredReader{in: in}
	r.rows = splitter(r.source, separator)
	return r, nil
}

func splitter(in io.Reader, separator rune) *csv.Reader {
	rows := csv.NewReader(in)
	rows.Comma, rows.FieldsPerRecord, rows.ReuseRecord, rows.LazyQuotes = separator, -1, true, true
	rows.TrimLeadingSpace = separator != '\t'
	return rows
}

func (r *CSVReader) findHeader(lines, known []string) (separator rune) {
	most := 0
	for i, line := range lines {
		for _, candidate := range ",;\t| " {
			// numpy writes its header as a comment.
			cells, _ := splitter(strings.NewReader(strings.TrimPrefix(line, "#")), candidate).Read()
			score := 0
			for _, cell := range cells {
				if slices.ContainsFunc(known, func(name string) bool { return sameColumn(cell, name) }) {
					score += 4
				}
			}
			if score > 0 && (candidate == ' ' || line[0] == '#') { // Prose and comments may name columns too.
				score--
			}
			if score > most {
				most, separator, r.Header, r.Line = score, candidate, cells, i+1
			}
		}
	}
	for i := range r.Header {
		r.Header[i] = textfile.Trim(r.Header[i])
	}
	return separator
}

// Next moves to the next row that is not empty, and reports false at the end or at a fault.
func (r *CSVReader) Next() bool {
	for r.err == nil {
		r.source.count = 0
		if r.cells, r.err = r.rows.Read(); r.err != nil {
			break
		}
		line, _ := r.rows.FieldPos(0)
		r.Line = r.skipped + line
		for i, cell := range r.cells {
			if strings.Contains(cell, "\n") && r.swallowsRows(cell) {
				r.err = r.Errorf("column %d: a quote opens and does not close", i+1)
			}
			r.cells[i] = textfile.Trim(cell)
		}
		for len(r.cells) > 0 && r.cells[len(r.cells)-1] == "" {
			r.cells = r.cells[:len(r.cells)-1]
		}
		switch {
		case r.err != nil, len(r.cells) == 0, slices.Equal(r.cells, r.Header), r.isComment():
		case len(r.cells) > len(r.Header):
			r.err = r.Errorf("the row has %d cells and the header %d; decimal commas need semicolons between cells", len(r.cells), len(r.Header))
		default:
			return true
		}
	}
	return false
}

// isComment is strict, since a row may start with a spreadsheet's #N/A or a name such as #7.
func (r *CSVReader) isComment() bool {
	first := r.cells[0]
	alone := len(r.cells) == 1 && len(r.Header) > 1
	return first == "#" || strings.HasPrefix(first, "# ") || alone && (strings.HasPrefix(first, "#") || first == "```")
}

// swallowsRows tells a note of several lines from a stray quote, which would hide the rows below it.
func (r *CSVReader) swallowsRows(cell string) bool {
	return len(r.Header) > 1 && r.rows.Comma != ' ' && slices.ContainsFunc(strings.Split(cell, "\n")[1:], func(line string) bool {
		return strings.Count(line, string(r.rows.Comma)) >= len(r.Header)-1
	})
}

// Column returns where the header has that name, in any letter case, or -1.
func (r *CSVReader) Column(name string) int {
	return slices.IndexFunc(r.Header, func(typed string) bool { return sameColumn(typed, name) })
}

// Text returns a cell of the present row, without the space around it. Column -1 is empty.
func (r *CSVReader) Text(column int) string {
	if column < 0 || column >= len(r.cells) {
		return ""
	}
	return r.cells[column]
}

// Errorf returns a fault at the present row.
func (r *CSVReader) Errorf(format string, args ...any) error {
	return &sim.ConfigError{File: r.name, Line: r.Line, Cause: fmt.Sprintf(format, args...)}
}

// Err returns the fault that ended Next, or one in the numbers that only the whole file shows.
func (r *CSVReader) Err() error {
	switch {
	case r.err == nil || errors.Is(r.err, io.EOF):
		return r.decimals.err()
	case errors.As(r.err, new(*sim.ConfigError)):
		return r.err
	}
	return r.Errorf("after this line: %v", r.err)
}

// meteredReader keeps one endless row from taking all memory.
type meteredReader struct {
	in    io.Reader
	count int
}

func (m *meteredReader) Read(p []byte) (int, error) {
	if m.count > maxRowBytes {
		return 0, errors.New("a row may hold at most 1 MiB")
	}
	n, err := m.in.Read(p)
	m.count += n
	return n, err
}
