package frames

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/retick/retick/sim"
)

const batchRows = 4096

// partFile is an open part, of which only the footer has been read.
type partFile struct {
	*parquet.File
	name      string
	source    fs.File
	timestamp float64
}

type countingReader struct {
	io.ReaderAt
	count *int64
}

func (r countingReader) ReadAt(p []byte, offset int64) (int, error) {
	n, err := r.ReaderAt.ReadAt(p, offset)
	*r.count += int64(n)
	return n, err
}

func (s *Slice) open(part Part) (*partFile, error) {
	source, err := s.run.Open(part.Name)
	if err != nil {
		return nil, err
	}
	f := &partFile{name: part.Name, source: source}
	if err := f.readFooter(&s.BytesRead); err != nil {
		f.close()
		return nil, fmt.Errorf("%s: %w", part.Name, err)
	}
	return f, nil
}

func (f *partFile) readFooter(count *int64) error {
	info, err := f.source.Stat()
	if err != nil {
		return err
	}
	at, ok := f.source.(io.ReaderAt)
	if !ok {
		return errors.ErrUnsupported
	}
	f.File, err = parquet.OpenFile(countingReader{at, count}, info.Size(),
		parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true), parquet.ReadBufferSize(64<<10))
	if err != nil || f.NumRows() == 0 {
		return err
	}
	if leaf, ok := f.Schema().Lookup("timestamp"); ok && len(f.RowGroups()) > 0 {
		chunk := f.RowGroups()[0].ColumnChunks()[leaf.ColumnIndex].(*parquet.FileColumnChunk)
		if least, _, ok := chunk.Bounds(); ok {
			f.timestamp = number(least)
			return nil
		}
	}
	return errors.New("it has no timestamp column with statistics")
}

func (f *partFile) close() { _ = f.source.Close() }

func (f *partFile) columns() []sim.Column {
	var columns []sim.Column
	for _, field := range f.Schema().Fields() {
		if !field.Leaf() || field.Repeated() {
			continue
		}
		c := sim.Column{Name: field.Name(), Type: sim.TextColumn}
		switch field.Type().Kind() {
		case parquet.Float, parquet.Double:
			c.Type = sim.FloatColumn
		case parquet.Boolean, parquet.Int32, parquet.Int64:
			c.Type = sim.IntColumn
			if logical := field.Type().LogicalType(); logical != nil {
				whole, ok := logical.Value.(*format.IntType)
				c.Unsigned = ok && !whole.IsSigned && whole.BitWidth == 64
			}
		default:
		}
		columns = append(columns, c)
	}
	return columns
}

func (f *partFile) decode(batch []sim.Column, yield func([]sim.Column) error) error {
	for _, group := range f.RowGroups() {
		if err := f.decodeGroup(group, batch, yield); err != nil {
			return err
		}
	}
	return nil
}

func (f *partFile) decodeGroup(group parquet.RowGroup, batch []sim.Column, yield func([]sim.Column) error) error {
	readers := make([]parquet.ColumnChunkValueReader, len(batch))
	for i, c := range batch {
		leaf, ok := f.Schema().Lookup(c.Name)
		if !ok {
			return fmt.Errorf("%s: it lacks the column %q", f.name, c.Name)
		}
		readers[i] = parquet.NewColumnChunkValueReader(group.ColumnChunks()[leaf.ColumnIndex])
		defer readers[i].Close()
	}
	values := make([]parquet.Value, min(max(group.NumRows(), 0), batchRows))
	for left := group.NumRows(); left > 0; left -= batchRows {
		for i := range batch {
			if err := fill(&batch[i], readers[i], values[:min(left, batchRows)]); err != nil {
				return fmt.Errorf("%s: column %q: %w", f.name, batch[i].Name, err)
			}
		}
		if err := yield(batch); err != nil {
			return err
		}
	}
	return nil
}

// fill replaces the cells of c with the next len(values) from r. If all are null, it is left with none.
func fill(c *sim.Column, r parquet.ValueReader, values []parquet.Value) error {
	c.Floats, c.Ints, c.Texts = c.Floats[:0], c.Ints[:0], c.Texts[:0]
	present := false
	for c.Len() < len(values) {
		n, err := r.ReadValues(values[c.Len():])
		for _, v := range values[c.Len():][:n] {
			present = present || !v.IsNull()
			switch c.Type {
			case sim.FloatColumn:
				c.Floats = append(c.Floats, number(v))
			case sim.IntColumn:
				c.Ints = append(c.Ints, v.Int64())
			case sim.TextColumn:
				c.Texts = append(c.Texts, string(v.ByteArray()))
			}
		}
		if err != nil && (!errors.Is(err, io.EOF) || c.Len() < len(values)) {
			return err
		}
	}
	if !present {
		c.Floats, c.Ints, c.Texts = c.Floats[:0], c.Ints[:0], c.Texts[:0]
	}
	return nil
}

func number(v parquet.Value) float64 {
	switch v.Kind() {
	case parquet.Double:
		return v.Double()
	case parquet.Float:
		return float64(v.Float())
	case parquet.Int32, parquet.Int64:
		return float64(v.Int64())
	default:
		return math.NaN()
	}
}
