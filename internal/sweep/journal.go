package sweep

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/retick/retick/sim"
)

// A journal is a list of records: a 4-byte size, the low 4 bytes of the body's xxh3, and the body,
// whose first byte is its kind. Numbers are little-endian or varints, and a text follows its length.
const (
	// studyRecord starts a file, with the digest of the study.
	studyRecord = 'S'
	// programRecord holds the fingerprint of the program that made the results from the next layout on.
	programRecord = 'P'
	// agreementRecord holds two fingerprints, and how many rows of the second the first has vouched for.
	agreementRecord = 'A'
	// layoutRecord holds the build and each cell's name and type, for the results that follow it.
	layoutRecord = 'L'
	// resultRecord holds the run, the step, the hash, the error, the warnings and the cells' values.
	// Unless all are zero, it goes on with whether the run ended, its series and its fit.
	resultRecord = 'R'

	recordHead     = 8
	maxRecordBytes = 16 << 20
)

// Encoder turns results into journal records. What several encoders wrote may be joined.
type Encoder struct{ layout *Result }

// Append appends the records of a result.
func (e *Encoder) Append(dst []byte, r Result) []byte {
	sameCell := func(a, b Cell) bool { return a.Name == b.Name && a.Type == b.Type }
	newProgram := e.layout == nil || e.layout.Program != r.Program
	if newProgram {
		dst = appendRecord(dst, programRecord, func(body []byte) []byte { return append(body, r.Program...) })
	}
	if newProgram || e.layout.Build != r.Build || !slices.EqualFunc(e.layout.Cells, r.Cells, sameCell) {
		e.layout = &Result{Build: r.Build, Program: r.Program, Cells: slices.Clone(r.Cells)}
		dst = appendRecord(dst, layoutRecord, func(body []byte) []byte {
			body = appendText(body, r.Build)
			for _, c := range r.Cells {
				body = appendText(appendText(body, c.Name), string(c.Type))
			}
			return body
		})
	}
	return appendRecord(dst, resultRecord, func(body []byte) []byte {
		body = binary.AppendVarint(binary.AppendVarint(body, r.Run), r.Step)
		body = appendText(appendText(binary.LittleEndian.AppendUint64(body, r.Hash), r.Error), r.Warnings)
		for _, c := range r.Cells {
			switch c.Type {
			case sim.FloatColumn:
				body = binary.LittleEndian.AppendUint64(body, math.Float64bits(c.Float))
			case sim.IntColumn:
				body = binary.AppendVarint(body, c.Int)
			case sim.TextColumn:
				body = appendText(body, c.Text)
			}
		}
		switch {
		case r.Ended:
			body = appendFloats(appendFloats(binary.AppendVarint(body, 1), r.Series), r.Fit)
		case len(r.Series)+len(r.Fit) > 0:
			body = appendFloats(appendFloats(binary.AppendVarint(body, 0), r.Series), r.Fit)
		}
		return body
	})
}

func appendRecord(dst []byte, kind byte, fill func([]byte) []byte) []byte {
	start := len(dst)
	dst = fill(append(append(dst, make([]byte, recordHead)...), kind))
	body := dst[start+recordHead:]
	binary.LittleEndian.PutUint32(dst[start:], uint32(len(body)))
	binary.LittleEndian.PutUint32(dst[start+4:], uint32(xxh3.Hash(body)))
	return dst
}

func appendText(dst []byte, text string) []byte {
	return append(binary.AppendVarint(dst, int64(len(text))), text...)
}

func appendFloats(dst []byte, values []float64) []byte {
	dst = binary.AppendVarint(dst, 8*int64(len(values)))
	for _, v := range values {
		dst = binary.LittleEndian.AppendUint64(dst, math.Float64bits(v))
	}
	return dst
}

// scanRecords visits each body with its offset. It stops without an error at a record that is cut
// short or damaged: the runs from there on are simply not done.
func scanRecords(r io.Reader, visit func(offset int64, body []byte) error) error {
	in := bufio.NewReaderSize(r, 64<<10)
	var head [recordHead]byte
	var body []byte
	for offset := int64(recordHead); ; offset += int64(recordHead + len(body)) {
		_, err := io.ReadFull(in, head[:])
		size := int(binary.LittleEndian.Uint32(head[:]))
		if err == nil && size > 0 && size <= maxRecordBytes {
			body = slices.Grow(body[:0], size)[:size]
			_, err = io.ReadFull(in, body)
		}
		switch {
		case err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF):
			return err
		case err != nil, size == 0, size != len(body), uint32(xxh3.Hash(body)) != binary.LittleEndian.Uint32(head[4:]):
			return nil
		}
		if err := visit(offset, body); err != nil {
			return err
		}
	}
}

// DecodeResults reads what an [Encoder] wrote.
func DecodeResults(records []byte) ([]Result, error) {
	var results []Result
	var layout Result
	var program string
	err := scanRecords(bytes.NewReader(records), func(_ int64, body []byte) error {
		switch body[0] {
		case programRecord:
			program = string(body[1:])
		case layoutRecord:
			layout = decodeLayout(body)
			layout.Program = program
		case resultRecord:
			results = append(results, decodeResult(body, layout, nil))
		}
		return nil
	})
	return results, err
}

func decodeLayout(body []byte) Result {
	in := fields(body[1:])
	layout := Result{Build: in.text()}
	for len(in) > 0 {
		layout.Cells = append(layout.Cells, Cell{Name: in.text(), Type: sim.ColumnType(in.text())})
	}
	return layout
}

// decodeResult reuses the memory of cells.
func decodeResult(body []byte, layout Result, cells []Cell) Result {
	in := fields(body[1:])
	r := Result{Run: in.int(), Step: in.int(), Hash: in.word(), Error: in.text(), Warnings: in.text(), Build: layout.Build, Program: layout.Program}
	cells = append(cells[:0], layout.Cells...)
	r.Cells = cells
	for i := range r.Cells {
		switch c := &r.Cells[i]; c.Type {
		case sim.IntColumn:
			c.Int = in.int()
			c.Float = float64(c.Int)
		case sim.TextColumn:
			c.Text = in.text()
		default:
			c.Float = math.Float64frombits(in.word())
		}
	}
	r.Ended, r.Series, r.Fit = in.int() != 0, in.floats(), in.floats()
	return r
}

// fields reads a body from the front. Past its end everything is zero.
type fields []byte

func (f *fields) take(n int64) []byte {
	if n < 0 || n > int64(len(*f)) {
		*f = nil
		return nil
	}
	front := (*f)[:n]
	*f = (*f)[n:]
	return front
}

func (f *fields) int() int64 {
	v, n := binary.Varint(*f)
	if n <= 0 {
		n = -1
	}
	f.take(int64(n))
	return v
}

func (f *fields) word() uint64 {
	if b := f.take(8); b != nil {
		return binary.LittleEndian.Uint64(b)
	}
	return 0
}

func (f *fields) floats() (values []float64) {
	for words := fields(f.take(f.int())); len(words) > 0; {
		values = append(values, math.Float64frombits(words.word()))
	}
	return values
}

func (f *fields) text() string { return string(f.take(f.int())) }
