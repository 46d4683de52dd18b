package table

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"strconv"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
)

// maxPipedBytes bounds a Parquet file that has to be held in memory because it cannot be read in place.
const maxPipedBytes = 1 << 30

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

// decodeColumn returns a column of a row group. A null, or text that is no number, is NaN.
func decodeColumn(file *parquet.File, group parquet.RowGroup, at int) ([]float64, error) {
	path := file.Schema().Columns()[at]
	leaf, _ := file.Schema().Lookup(path...)
	divisor, err := divisorOf(leaf)
	if err != nil {
		return nil, fmt.Errorf("column %.40s: %w", path[0], err)
	}
	in := parquet.NewColumnChunkValueReader(group.ColumnChunks()[at])
	defer in.Close()
	var cells []float64
	values := make([]parquet.Value, 1024)
	for left := group.NumRows(); left > 0; {
		n, err := in.ReadValues(values[:min(left, int64(len(values)))])
		for _, v := range values[:n] {
			cells = append(cells, floatOf(v)/divisor)
		}
		if left -= int64(n); left > 0 && (err != nil || n == 0) {
			return nil, fmt.Errorf("column %.40s is damaged: %w", path[0], cmp.Or(err, io.ErrUnexpectedEOF))
		}
	}
	return cells, nil
}

// divisorOf returns what scales a column's values, which is 1 but for decimals. It refuses a column without numbers.
func divisorOf(leaf parquet.LeafColumn) (float64, error) {
	kind := leaf.Node.Type().Kind()
	var decimal *format.DecimalType
	if logical := leaf.Node.Type().LogicalType(); logical != nil {
		decimal, _ = logical.Value.(*format.DecimalType)
	}
	switch {
	case len(leaf.Path) > 1 || leaf.MaxRepetitionLevel > 0:
		return 0, errors.New("it holds lists or groups, not numbers")
	case decimal != nil && (kind == parquet.Int32 || kind == parquet.Int64):
		return math.Pow10(int(decimal.Scale)), nil
	case decimal != nil || kind == parquet.Int96 || kind == parquet.FixedLenByteArray:
		return 0, fmt.Errorf("its type is %v; store it as doubles", leaf.Node.Type())
	}
	return 1, nil
}

func floatOf(v parquet.Value) float64 {
	switch v.Kind() {
	case parquet.Double:
		return v.Double()
	case parquet.Float:
		return float64(v.Float())
	case parquet.Int32:
		return float64(v.Int32())
	case parquet.Int64, parquet.Boolean:
		return float64(v.Int64())
	case parquet.ByteArray:
		if number, err := strconv.ParseFloat(string(v.ByteArray()), 64); err == nil {
			return number
		}
	}
	return math.NaN()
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
	columns, row, line := make([][]float64, len(c.at)), make([]float64, len(c.at)), 0
	for _, group := range file.RowGroups() {
		for i, at := range c.at {
			if at < 0 {
				continue
			}
			if columns[i], err = decodeColumn(file, group, at); err != nil && i < len(c.cells) {
				return err
			}
		}
		for n := 0; n < int(group.NumRows()) && !c.full(); n++ {
			line++
			for i := range row {
				if row[i] = math.NaN(); columns[i] != nil {
					row[i] = columns[i][n]
				}
				if i < len(c.cells) && c.at[i] >= 0 && (math.IsNaN(row[i]) || math.IsInf(row[i], 0)) {
					c.fault(line, "column %d (%.40s): the cell is empty or not a finite number", c.at[i]+1, names[c.at[i]])
				}
			}
			c.add(row, line)
		}
	}
	return nil
}
