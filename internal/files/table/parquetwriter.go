package table

import (
	"errors"
	"io"
	"reflect"
	"slices"

	"github.com/parquet-go/parquet-go"

	"github.com/retick/retick/internal/files/atomicfile"
	"github.com/retick/retick/sim"
)

// groupCells bounds the cells that a writer holds in memory.
const groupCells = 1 << 19

// parquetEncoder writes files one after another, and keeps its buffers while their columns stay the same.
type parquetEncoder struct {
	writer  *parquet.GenericWriter[any]
	columns []sim.Column
	values  []parquet.Value
	pending int
}

// start begins a file. Every column may hold nulls, so that all the parts of a run have one schema.
func (e *parquetEncoder) start(out io.Writer, columns []sim.Column) {
	e.pending = 0
	if e.writer != nil && slices.EqualFunc(e.columns, columns, func(a, b sim.Column) bool { return a.Name == b.Name && a.Type == b.Type && a.Unsigned == b.Unsigned }) {
		e.writer.Reset(out)
		return
	}
	e.columns = e.columns[:0]
	var fields orderedGroup
	for _, c := range columns {
		node := parquet.Leaf(parquet.DoubleType)
		switch c.Type {
		case sim.IntColumn:
			if node = parquet.Int(64); c.Unsigned {
				node = parquet.Uint(64)
			}
		case sim.TextColumn:
			node = parquet.Encoded(parquet.String(), &parquet.RLEDictionary)
		case sim.FloatColumn:
		}
		fields.fields = append(fields.fields, namedField{parquet.Optional(node), c.Name})
		e.columns = append(e.columns, sim.Column{Name: c.Name, Type: c.Type, Unsigned: c.Unsigned})
	}
	e.writer = parquet.NewGenericWriter[any](out, parquet.NewSchema("retick", fields), parquet.Compression(&parquet.Zstd))
}

func (e *parquetEncoder) write(columns []sim.Column) error {
	const batch = 1024
	rows, err := CountRows(columns)
	if len(columns) != len(e.columns) {
		return errors.New("the table's columns changed")
	}
	for from := 0; from < rows && err == nil; from += batch {
		to := min(from+batch, rows)
		for i, out := range e.writer.ColumnWriters() {
			e.values = appendValues(e.values[:0], &columns[i], i, from, to)
			if _, err := out.WriteRowValues(e.values); err != nil {
				return err
			}
		}
		if e.pending += to - from; e.pending*len(columns) >= groupCells {
			e.pending, err = 0, e.writer.Flush()
		}
	}
	return err
}

func (e *parquetEncoder) finish() error { return e.writer.Close() }

func appendValues(dst []parquet.Value, c *sim.Column, index, from, to int) []parquet.Value {
	for row := from; row < to; row++ {
		value, present := parquet.NullValue(), 1
		switch {
		case len(c.Floats) > 0:
			value = parquet.DoubleValue(c.Floats[row])
		case len(c.Ints) > 0:
			value = parquet.Int64Value(c.Ints[row])
		case len(c.Texts) > 0:
			value = parquet.ByteArrayValue([]byte(c.Texts[row]))
		default:
			present = 0
		}
		dst = append(dst, value.Level(0, present, index))
	}
	return dst
}

// orderedGroup is a schema whose columns keep their order, which a [parquet.Group] would sort.
type orderedGroup struct {
	parquet.Group
	fields []parquet.Field
}

func (g orderedGroup) Fields() []parquet.Field { return g.fields }

type namedField struct {
	parquet.Node
	name string
}

func (f namedField) Name() string { return f.name }

// Value is never called: cells go straight to the column writers.
func (f namedField) Value(reflect.Value) reflect.Value { return reflect.Value{} }

// parquetFile is a table in one file. A failed one leaves nothing behind.
type parquetFile struct {
	file    *atomicfile.File
	encoder parquetEncoder
	failed  bool
}

func (w *parquetFile) Write(_ int64, columns []sim.Column) error {
	if w.encoder.writer == nil {
		w.encoder.start(w.file, columns)
	}
	err := w.encoder.write(columns)
	w.failed = w.failed || err != nil
	return err
}

func (w *parquetFile) Close() error {
	if w.encoder.writer == nil || w.failed {
		return w.Discard()
	}
	if err := w.encoder.finish(); err != nil {
		return errors.Join(err, w.Discard())
	}
	return worded(w.file.Name(), w.file.Commit())
}

func (w *parquetFile) Discard() error { return w.file.Close() }
