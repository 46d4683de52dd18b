package server

import (
	"encoding/json"
	"math"
	"strconv"

	"github.com/retick/retick/sim"
)

// appendCell writes one cell as JSON. An empty or non-finite one is null.
func appendCell(dst []byte, c *sim.Column, row int) []byte {
	switch {
	case row < len(c.Floats):
		return appendNumber(dst, c.Floats[row])
	case row < len(c.Ints) && c.Unsigned:
		return strconv.AppendUint(dst, uint64(c.Ints[row]), 10)
	case row < len(c.Ints):
		return strconv.AppendInt(dst, c.Ints[row], 10)
	case row < len(c.Texts):
		return appendString(dst, c.Texts[row])
	}
	return append(dst, "null"...)
}

func appendNumber(dst []byte, v float64) []byte {
	if math.IsNaN(v) || math.IsInf(v, 0) {
		return append(dst, "null"...)
	}
	return strconv.AppendFloat(dst, v, 'g', -1, 64)
}

func appendString(dst []byte, text string) []byte {
	for i := range len(text) {
		if b := text[i]; b < ' ' || b > '~' || b == '"' || b == '\\' || b == '<' || b == '>' || b == '&' {
			quoted, _ := json.Marshal(text) // A string always marshals.
			return append(dst, quoted...)
		}
	}
	return append(append(append(dst, '"'), text...), '"')
}

// appendRows writes each row as an object, with a comma and a line break before it.
func appendRows(dst []byte, columns []sim.Column) []byte {
	rows := 0
	keys := make([][]byte, len(columns))
	for i, c := range columns {
		rows, keys[i] = max(rows, c.Len()), append(appendString(nil, c.Name), ':')
	}
	for row := range rows {
		dst = append(dst, ",\n{"...)
		for i := range columns {
			dst = append(appendCell(append(dst, keys[i]...), &columns[i], row), ',')
		}
		dst[len(dst)-1] = '}'
	}
	return dst
}

// appendComma goes before item i of a list.
func appendComma(dst []byte, i int) []byte {
	if i > 0 {
		return append(dst, ',')
	}
	return dst
}
