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

// CSVReader reads a table as people save it: with commas, semicolons, tabs,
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
	// named counts the header's cells up to the last that has a name.
	named int
	// rowNames marks a file of R's, in which each row starts with a name that the header lacks.
	rowNames bool
	// wholeRows refuses a row that ends early. Where spaces align the cells, that is always so.
	wholeRows bool
}

// NewCSVReader finds the header: the line near the top that has the most of the known names.
// Its faults, and those of the methods, are [*sim.ConfigError].
func NewCSVReader(name string, contents io.Reader, known []string) (*CSVReader, error) {
	return newCSVReader(name, contents, known, nil)
}

func newCSVReader(name string, contents io.Reader, known []string, also func(typed string) bool) (*CSVReader, error) {
	r := &CSVReader{name: name}
	in := bufio.NewReaderSize(textfile.NewReader(contents), headBytes)
	head, err := in.Peek(headBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, r.Errorf("%v", err)
	}
	lines := strings.SplitAfterN(string(head), "\n", headLines+1)
	separator := r.findHeader(lines[:min(len(lines), headLines)], func(cell string) bool {
		cell = ungarble(cell)
		return slices.ContainsFunc(known, func(name string) bool { return sameColumn(cell, name) }) || also != nil && also(cell)
	})
	switch {
	case strings.TrimSpace(string(head)) == "":
		return nil, r.Errorf("the file is empty")
	case r.Header == nil:
		return nil, r.Errorf("%s", noHeader(known))
	}
	if err := r.checkGarbled(known); err != nil {
		return nil, err
	}
	sample := lines[r.Line:]
	if len(lines) > headLines || err == nil { // The last is the rest, or is cut short.
		sample = sample[:max(len(sample)-1, 0)]
	}
	aligned := r.settleLayout(strings.TrimPrefix(lines[r.Line-1], "#"), sample, separator)
	_, _ = in.Discard(len(strings.Join(lines[:r.Line], ""))) // Those bytes are in the buffer.
	r.skipped, r.source = r.Line, &meteredReader{in: in}
	r.rows = splitter(r.source, separator)
	if separator == ' ' {
		r.rows.TrimLeadingSpace = aligned
	}
	return r, nil
}

// checkGarbled refuses a column that would be read but for a byte in its name, such as a no-break space.
func (r *CSVReader) checkGarbled(known []string) error {
	for i, typed := range r.Header {
		if slices.ContainsFunc(known, func(name string) bool { return sameColumn(ungarble(typed), name) && r.Column(name) < 0 }) {
			return r.Errorf("column %d: %.40q %s", i+1, typed, textfile.NotUTF8)
		}
	}
	return nil
}

func ungarble(text string) string { return strings.ReplaceAll(text, "\ufffd", "") }

// settleLayout tells from the first rows how they lie under the header, and reports whether a run of
// spaces is one separator. It leaves the plain layout only for another that fits every one of them.
func (r *CSVReader) settleLayout(header string, sample []string, separator rune) (aligned bool) {
	split := func(line string, aligned bool) []string {
		rows := splitter(strings.NewReader(line), separator)
		rows.TrimLeadingSpace = rows.TrimLeadingSpace && aligned
		cells, _ := rows.Read() // A line that cannot be split has no cells.
		return cells
	}
	sample = slices.DeleteFunc(slices.Clone(sample), func(line string) bool { return textfile.Trim(line) == "" || line[0] == '#' })
	all := func(holds func(line string) bool) bool {
		return !slices.ContainsFunc(sample, func(line string) bool { return !holds(line) })
	}
	aligned = true
	switch exact := split(header, false); {
	case all(func(line string) bool { return len(split(line, true)) == len(r.Header) }):
	case strings.HasPrefix(header, `"`) && all(func(line string) bool {
		cells := len(split(line, true)) // R quotes names, and no number.
		return cells == len(r.Header)+1 && line[0] == '"' && strings.Count(line, `"`) < 2*cells
	}):
		r.rowNames = true
	case separator == ' ' && len(exact) > 1 && !slices.Contains(exact[1:], "") &&
		all(func(line string) bool { return len(split(line, false)) == len(exact) }):
		// pandas and polars put one space between cells, and nothing for a missing value or an index's name.
		r.Header, aligned = exact, false
	}
	for i := range r.Header {
		if r.Header[i] = textfile.Trim(r.Header[i]); r.Header[i] != "" {
			r.named = i + 1
		}
	}
	return aligned
}

func splitter(in io.Reader, separator rune) *csv.Reader {
	rows := csv.NewReader(in)
	rows.Comma, rows.FieldsPerRecord, rows.ReuseRecord, rows.LazyQuotes = separator, -1, true, true
	rows.TrimLeadingSpace = separator != '\t'
	return rows
}

func (r *CSVReader) findHeader(lines []string, isKnown func(cell string) bool) (separator rune) {
	most := 0
	for i, line := range lines {
		for _, candidate := range ",;\t| " {
			// numpy writes its header as a comment.
			cells, _ := splitter(strings.NewReader(strings.TrimPrefix(line, "#")), candidate).Read()
			score := 0
			for _, cell := range cells {
				if isKnown(cell) {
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
		typed := len(r.cells)
		for len(r.cells) > 0 && r.cells[len(r.cells)-1] == "" {
			r.cells = r.cells[:len(r.cells)-1]
		}
		if r.err == nil && len(r.cells) > 0 && !slices.Equal(r.cells, r.Header[:r.named]) && !r.isComment() {
			r.err = r.fit(typed)
			return r.err == nil
		}
	}
	return false
}

// fit checks the present row against the header. It had that many cells, with the empty ones at its end.
func (r *CSVReader) fit(typed int) error {
	spaces := r.rows.Comma == ' '
	if spaces && r.rows.TrimLeadingSpace { // Spaces at the end of a line make no cell.
		typed = len(r.cells)
	}
	if r.rowNames {
		r.cells, typed = r.cells[1:], typed-1
	}
	const misfit = "the row has %d cells and the header %d; %s"
	switch {
	case len(r.cells) > len(r.Header) && r.rows.Comma == ',':
		return r.Errorf(misfit, len(r.cells), len(r.Header), "decimal commas need semicolons between cells")
	case len(r.cells) > len(r.Header):
		return r.Errorf(misfit, len(r.cells), len(r.Header), "name every column, or save the table without its index or row names")
	case typed < r.named && spaces:
		return r.Errorf(misfit, typed, r.named, "spaces cannot show which is missing, so put commas between the cells")
	case typed < r.named && r.wholeRows:
		return r.Errorf(misfit, typed, r.named, "give it a cell for every column, even an empty one")
	}
	return nil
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
