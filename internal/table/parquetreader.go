package table

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strconv"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/retick/retick/internal/suggest"
	"github.com/retick/retick/sim"
)

// maxPipedBytes bounds a Parquet file that has to be held in memory because it cannot be read in place.
const maxPipedBytes = 1 << 30

// ReadParquet decodes the wanted columns of a file, in that order, or all of them if want is nil.
// A column of nothing but nulls has no cells. Any other null is NaN or "", and makes an int column a float column.
func ReadParquet(r io.ReaderAt, size int64, want []string) (columns []sim.Column, err error) {
	defer recoverDamage(&err)
	file, names, err := openParquet(r, size)
	if err != nil {
		return nil, err
	}
	if want == nil {
		want = names
	}
	for _, name := range want {
		at := slices.Index(names, name)
		if at < 0 {
			return nil, fmt.Errorf("there is no column %.40q%s", name, suggest.Hint(name, names))
		}
		column, err := decodeColumn(file, file.RowGroups(), at)
		if err != nil {
			return nil, err
		}
		columns = append(columns, column)
	}
	return columns, nil
}

// recoverDamage turns the library's panic at a damaged file into an error.
func recoverDamage(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("the Parquet file is damaged: %v", cause)
	}
}

func openParquet(r io.ReaderAt, size int64) (*parquet.File, []string, error) {
	file, err := parquet.OpenFile(r, size, parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return nil, nil, fmt.Errorf("the Parquet file is damaged or cut short: %w", err)
	}
	// A few bytes can claim any number of equal rows. No table of agents packs that well.
	most := 1<<20 + 16*size
	for _, group := range file.RowGroups() {
		if most -= max(group.NumRows(), 0); most < 0 || group.NumRows() > MaxRows {
			return nil, nil, fmt.Errorf("the Parquet file claims too many rows for its %d bytes", size)
		}
	}
	var names []string
	for _, path := range file.Schema().Columns() {
		names = append(names, path[0])
	}
	return file, names, nil
}

func decodeColumn(file *parquet.File, groups []parquet.RowGroup, at int) (sim.Column, error) {
	path := file.Schema().Columns()[at]
	leaf, _ := file.Schema().Lookup(path...)
	d, err := newDecoder(path, leaf)
	for _, group := range groups {
		if err == nil {
			err = d.readChunk(group.ColumnChunks()[at], group.NumRows())
		}
	}
	if err != nil {
		return sim.Column{}, fmt.Errorf("column %.40s: %w", path[0], err)
	}
	if d.nulls == d.Len() {
		return sim.Column{Name: path[0], Type: d.declared}, nil
	}
	return d.Column, nil
}

type decoder struct {
	sim.Column
	declared sim.ColumnType
	// divisor scales the integers of a decimal column.
	divisor float64
	nulls   int
}

func newDecoder(path []string, leaf parquet.LeafColumn) (*decoder, error) {
	d := &decoder{Column: sim.Column{Name: path[0]}, divisor: 1}
	kind := leaf.Node.Type().Kind()
	var decimal *format.DecimalType
	if logical := leaf.Node.Type().LogicalType(); logical != nil {
		decimal, _ = logical.Value.(*format.DecimalType)
	}
	switch {
	case len(path) > 1 || leaf.MaxRepetitionLevel > 0:
		return nil, errors.New("it holds lists or groups, not numbers")
	case kind == parquet.Float || kind == parquet.Double:
		d.Type = sim.FloatColumn
	case decimal != nil && (kind == parquet.Int32 || kind == parquet.Int64):
		d.Type, d.divisor = sim.FloatColumn, math.Pow10(int(decimal.Scale))
	case kind == parquet.Int32 || kind == parquet.Int64 || kind == parquet.Boolean:
		d.Type = sim.IntColumn
	case kind == parquet.ByteArray && decimal == nil:
		d.Type = sim.TextColumn
	default:
		return nil, fmt.Errorf("its type is %v; store it as doubles", leaf.Node.Type())
	}
	d.declared = d.Type
	return d, nil
}

func (d *decoder) readChunk(chunk parquet.ColumnChunk, rows int64) error {
	in := parquet.NewColumnChunkValueReader(chunk)
	defer in.Close()
	values := make([]parquet.Value, min(max(rows, 1), 1024))
	for rows > 0 {
		n, err := in.ReadValues(values[:min(rows, int64(len(values)))])
		for _, v := range values[:n] {
			d.add(v)
		}
		if rows -= int64(n); rows > 0 && (err != nil || n == 0) {
			return fmt.Errorf("it is damaged: %w", cmp.Or(err, io.ErrUnexpectedEOF))
		}
	}
	return nil
}

func (d *decoder) add(v parquet.Value) {
	if v.IsNull() {
		if d.nulls++; d.Type == sim.IntColumn {
			for _, n := range d.Ints {
				d.Floats = append(d.Floats, float64(n))
			}
			d.Type, d.Ints = sim.FloatColumn, nil
		}
	}
	whole := v.Int64()
	if v.Kind() == parquet.Int32 {
		whole = int64(v.Int32())
	}
	switch {
	case d.Type == sim.TextColumn:
		d.Texts = append(d.Texts, string(v.ByteArray()))
	case d.Type == sim.IntColumn:
		d.Ints = append(d.Ints, whole)
	case v.IsNull():
		d.Floats = append(d.Floats, math.NaN())
	case v.Kind() == parquet.Double:
		d.Floats = append(d.Floats, v.Double())
	case v.Kind() == parquet.Float:
		d.Floats = append(d.Floats, float64(v.Float()))
	default:
		d.Floats = append(d.Floats, float64(whole)/d.divisor)
	}
}

// inPlace returns contents for random access. Failing that it reads all of stream, which starts where they did.
func inPlace(contents, stream io.Reader) (io.ReaderAt, int64, error) {
	switch r := contents.(type) {
	case *bytes.Reader:
		return r, r.Size(), nil
	case *os.File:
		if info, err := r.Stat(); err == nil && info.Mode().IsRegular() {
			return r, info.Size(), nil
		}
	}
	data, err := io.ReadAll(io.LimitReader(stream, maxPipedBytes))
	return bytes.NewReader(data), int64(len(data)), err
}

func (c *collector) readParquet(contents, stream io.Reader) (err error) {
	defer recoverDamage(&err)
	r, size, err := inPlace(contents, stream)
	if err != nil {
		return err
	}
	file, names, err := openParquet(r, size)
	if err != nil || !c.match(names, 0) {
		return err
	}
	columns, row, line := make([]sim.Column, len(c.at)), make([]float64, len(c.at)), 0
	for _, group := range file.RowGroups() {
		for i, at := range c.at {
			if at < 0 {
				continue
			}
			if columns[i], err = decodeColumn(file, []parquet.RowGroup{group}, at); err != nil && i < len(c.cells) {
				return err
			}
		}
		for n := 0; n < int(group.NumRows()) && !c.full(); n++ {
			line++
			for i := range row {
				row[i] = numberAt(&columns[i], n)
				if i < len(c.cells) && c.at[i] >= 0 && (math.IsNaN(row[i]) || math.IsInf(row[i], 0)) {
					c.fault(line, "column %d (%.40s): the cell is empty or not a finite number", c.at[i]+1, names[c.at[i]])
				}
			}
			c.add(row, line)
		}
	}
	return nil
}

func numberAt(c *sim.Column, row int) float64 {
	switch {
	case len(c.Floats) > 0:
		return c.Floats[row]
	case len(c.Ints) > 0:
		return float64(c.Ints[row])
	case len(c.Texts) > 0:
		if v, err := strconv.ParseFloat(c.Texts[row], 64); err == nil {
			return v
		}
	}
	return math.NaN()
}
