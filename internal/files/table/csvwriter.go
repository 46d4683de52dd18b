package table

import (
	"cmp"
	"errors"
	"io"
	"math"
	"os"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/retick/retick/internal/files/atomicfile"
	"github.com/retick/retick/sim"
)

const (
	flushBytes = 256 << 10
	// One goroutine formats chunkRows at a time, or fewer if they have more than chunkCells.
	chunkRows, chunkCells = 2048, 1 << 15
)

type csvWriter struct {
	out     io.Writer
	err     error
	buffer  []byte
	chunks  [][]byte
	flushed time.Time
	// written counts the bytes that out took, and whole those of them that end with a batch.
	written, whole int64
	// ends holds where in the buffer the header and each batch end.
	ends []int
}

// NewCSVWriter writes CSV with a header to out. Floats read back exactly.
// After a failed write, a file is cut back to its last whole batch.
func NewCSVWriter(out io.Writer) Writer { return &csvWriter{out: out} }

func (w *csvWriter) Write(_ int64, columns []sim.Column) error {
	rows, err := CountRows(columns)
	if err != nil || w.err != nil {
		return cmp.Or(w.err, err)
	}
	if w.flushed.IsZero() && len(columns) > 0 {
		for _, c := range columns {
			w.buffer = append(appendText(w.buffer, c.Name), ',')
		}
		w.buffer[len(w.buffer)-1] = '\n'
		w.ends = append(w.ends, len(w.buffer))
	}
	for from := 0; from < rows && w.err == nil; {
		if from = w.format(columns, from, rows); from < rows {
			w.flush()
		}
	}
	w.ends = append(w.ends, len(w.buffer))
	if len(columns) > 0 && (len(w.buffer) >= flushBytes || time.Since(w.flushed) > time.Second) {
		w.flush()
	}
	return w.err
}

// format adds up to one chunk for each core to the buffer, and returns the next row.
func (w *csvWriter) format(columns []sim.Column, from, rows int) int {
	chunk := min(chunkRows, chunkCells/len(columns)+1)
	if rows-from <= chunk {
		w.buffer = appendRows(w.buffer, columns, from, rows)
		return rows
	}
	if w.chunks == nil {
		w.chunks = make([][]byte, runtime.GOMAXPROCS(0))
	}
	var workers sync.WaitGroup
	for i := range w.chunks {
		start, end := from, min(from+chunk, rows)
		workers.Go(func() { w.chunks[i] = appendRows(w.chunks[i][:0], columns, start, end) })
		from = end
	}
	workers.Wait()
	for _, chunk := range w.chunks {
		w.buffer = append(w.buffer, chunk...)
	}
	return from
}

func (w *csvWriter) flush() {
	if w.err != nil || len(w.buffer) == 0 {
		return
	}
	n, err := w.out.Write(w.buffer)
	for _, end := range w.ends {
		if end <= n {
			w.whole = w.written + int64(end)
		}
	}
	w.written, w.err = w.written+int64(n), err
	w.buffer, w.ends, w.flushed = w.buffer[:0], w.ends[:0], time.Now()
	if f, ok := w.out.(interface{ Truncate(int64) error }); ok && err != nil {
		_ = f.Truncate(w.whole) // A pipe cannot be cut, and the first error is the one to report.
	}
}

// Flush hands the rows so far to out.
func (w *csvWriter) Flush() error {
	w.flush()
	return w.err
}

// Close returns no error that Write has returned already.
func (w *csvWriter) Close() (err error) {
	if w.err == nil {
		w.flush()
		err, w.err = w.err, os.ErrClosed
	}
	return err
}

// csvFile is a table in a file of its own.
type csvFile struct {
	csvWriter
	file   *atomicfile.File
	inView bool
}

func (w *csvFile) Write(step int64, columns []sim.Column) error {
	if err := w.csvWriter.Write(step, columns); err != nil || !w.inView {
		return err
	}
	w.err = worded(w.file.Name(), w.file.Publish())
	return w.err
}

func (w *csvFile) Close() error {
	sound := w.err == nil
	if err := w.csvWriter.Close(); err != nil || !sound {
		return errors.Join(err, w.file.Close())
	}
	return worded(w.file.Name(), w.file.Commit())
}

func (w *csvFile) Discard() error { return w.file.Close() }

func appendRows(dst []byte, columns []sim.Column, from, to int) []byte {
	var lead []byte // The first cell of the row above, which for a timestamp is this row's too.
	for row := from; row < to; row++ {
		for i := range columns {
			switch c := &columns[i]; {
			case len(c.Ints) > 0 && c.Unsigned:
				dst = strconv.AppendUint(dst, uint64(c.Ints[row]), 10)
			case len(c.Ints) > 0:
				dst = strconv.AppendInt(dst, c.Ints[row], 10)
			case len(c.Texts) > 0:
				dst = appendText(dst, c.Texts[row])
			case len(c.Floats) == 0:
			case i == 0 && row > from && math.Float64bits(c.Floats[row]) == math.Float64bits(c.Floats[row-1]):
				dst = append(dst, lead...)
			default:
				start := len(dst)
				if dst = appendFloat(dst, c.Floats[row]); i == 0 {
					lead = dst[start:]
				}
			}
			dst = append(dst, ',')
		}
		dst[len(dst)-1] = '\n'
	}
	return dst
}

// appendFloat writes the shortest text that reads back exactly, with an exponent only where it is needed.
// A whole number ends in ".0": readers guess a column's type from its first rows, and would cut the later ones.
func appendFloat(dst []byte, v float64) []byte {
	switch size := math.Abs(v); {
	case math.IsInf(v, 1):
		return append(dst, "inf"...)
	case math.IsInf(v, -1):
		return append(dst, "-inf"...)
	case size < 1e16 && v == math.Trunc(v):
		return append(strconv.AppendFloat(dst, v, 'f', -1, 64), ".0"...)
	case size >= 1e-4 && size < 1e16:
		return strconv.AppendFloat(dst, v, 'f', -1, 64)
	}
	return strconv.AppendFloat(dst, v, 'g', -1, 64)
}

// appendText quotes a cell where CSV needs it, and puts an apostrophe before what a spreadsheet would run.
func appendText(dst []byte, text string) []byte {
	if bare := strings.TrimSpace(text); bare != "" && strings.ContainsAny(bare[:1], "=+-@") {
		if _, err := strconv.ParseFloat(text, 64); err != nil {
			text = "'" + text
		}
	}
	if !strings.ContainsAny(text, ",;\t\"\r\n") {
		return append(dst, text...)
	}
	return append(append(append(dst, '"'), strings.ReplaceAll(text, `"`, `""`)...), '"')
}
