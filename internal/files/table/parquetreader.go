package table

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strconv"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/retick/retick/internal/files/textfile"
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

// rangeIndex is an index that pandas describes in a file's metadata, and does not store as a column.
type rangeIndex struct {
	Kind, Name  string
	Start, Stop int64
	Step        int64
}

// rangeIndexOf returns the file's index if it is a range that has a name.
func rangeIndexOf(file *parquet.File) (index rangeIndex, ok bool) {
	var described struct {
		Indices []rangeIndex `json:"index_columns"`
	}
	text, _ := file.Lookup("pandas")
	if json.Unmarshal([]byte(text), &described) != nil || len(described.Indices) != 1 { // Any other index is a column.
		return index, false
	}
	index = described.Indices[0]
	// A tool that drops rows may leave the description behind.
	current := index.Step != 0 && (index.Stop-index.Start+index.Step-int64(cmp.Compare(index.Step, 0)))/index.Step == file.NumRows()
	return index, index.Kind == "range" && index.Name != "" && current
}

// decodeColumn returns one of the names' columns in a row group, whose first row has that number.
func (c *collector) decodeColumn(file *parquet.File, group parquet.RowGroup, column, line int) ([]float64, error) {
	at := c.at[column]
	path := file.Schema().Columns()[at]
	leaf, _ := file.Schema().Lookup(path...)
	divisor, err := divisorOf(leaf)
	if err != nil {
		return nil, fmt.Errorf("column %.40s: %w", path[0], err)
	}
	unsigned := false
	if logical := leaf.Node.Type().LogicalType(); logical != nil {
		whole, ok := logical.Value.(*format.IntType)
		unsigned = ok && !whole.IsSigned
	}
	in := parquet.NewColumnChunkValueReader(group.ColumnChunks()[at])
	defer in.Close()
	var cells []float64
	values := make([]parquet.Value, 1024)
	for left := group.NumRows(); left > 0 && !c.full(); {
		n, err := in.ReadValues(values[:min(left, int64(len(values)))])
		for _, v := range values[:n] {
			cell := floatOf(v, unsigned) / divisor
			if column < len(c.cells) && !c.full() {
				cell = c.checkCell(v, cell, line+len(cells), column)
			}
			cells = append(cells, cell)
		}
		if left -= int64(n); left > 0 && (err != nil || n == 0) {
			return nil, fmt.Errorf("column %.40s is damaged: %w", path[0], cmp.Or(err, io.ErrUnexpectedEOF))
		}
		c.fits(int64(len(c.lines)+len(cells)), line+len(cells))
	}
	return cells, nil
}

// checkCell returns what a wanted column holds for a value, which reads as that number.
func (c *collector) checkCell(v parquet.Value, number float64, line, column int) float64 {
	isText, text := v.Kind() == parquet.ByteArray, ""
	if isText {
		text = textfile.Trim(string(v.ByteArray()))
	} else if c.text[column] && !math.IsNaN(number) {
		text = strconv.FormatFloat(number, 'f', -1, 64)
	}
	switch {
	case c.text[column]:
		return c.word(text, line, column)
	case c.want.Blanks && math.IsNaN(number) && isBlank(text):
	case math.IsNaN(number) || math.IsInf(number, 0):
		c.fault(line, "column %d (%.40s): the cell is empty or not a finite number", c.at[column]+1, c.names[column][0])
	}
	return number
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

// floatOf returns NaN for a null, and for text that is no number.
func floatOf(v parquet.Value, unsigned bool) float64 {
	switch v.Kind() {
	case parquet.Double:
		return v.Double()
	case parquet.Float:
		return float64(v.Float())
	case parquet.Int32:
		if unsigned {
			return float64(v.Uint32())
		}
		return float64(v.Int32())
	case parquet.Int64, parquet.Boolean:
		if unsigned {
			return float64(v.Uint64())
		}
		return float64(v.Int64())
	case parquet.ByteArray:
		if number, err := strconv.ParseFloat(string(v.ByteArray()), 64); err == nil {
			return number
		}
	}
	return math.NaN()
}

// inPlace returns a source for random access. Failing that it reads all of it.
func inPlace(stream Source) (io.ReaderAt, int64, error) {
	switch r := stream.whole.(type) {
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

func (c *collector) readParquet(in Source) (err error) {
	defer recoverDamage(&err)
	r, size, err := inPlace(in)
	if err != nil {
		return err
	}
	file, names, err := openParquet(r, size)
	if err != nil {
		return err
	}
	stored := len(names)
	index, ok := rangeIndexOf(file)
	if ok && !slices.Contains(names, index.Name) {
		names = append(names, index.Name)
	}
	if !c.match(names, 0) {
		return nil
	}
	columns, row, line := make([][]float64, len(c.at)), make([]float64, len(c.at)), 0
	for _, group := range file.RowGroups() {
		for i, at := range c.at {
			if at < 0 || at == stored {
				continue
			}
			if columns[i], err = c.decodeColumn(file, group, i, line+1); err != nil && i < len(c.cells) {
				return err
			}
		}
		for n := 0; n < int(group.NumRows()) && !c.full(); n++ {
			for i := range row {
				switch label := index.Start + int64(line)*index.Step; {
				case c.at[i] == stored && i < len(c.cells):
					row[i] = c.checkCell(parquet.Int64Value(label), float64(label), line+1, i)
				case c.at[i] == stored:
					row[i] = float64(label)
				case columns[i] != nil:
					row[i] = columns[i][n]
				default:
					row[i] = math.NaN()
				}
			}
			line++
			c.add(row, line)
		}
	}
	return nil
}
