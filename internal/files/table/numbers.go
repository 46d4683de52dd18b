package table

import (
	"errors"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/retick/retick/internal/files/textfile"
)

// grouped matches what a thousands separator would give.
var grouped = regexp.MustCompile(`^[-+]?[1-9]\d{0,2},\d{3}$`)

// decimalMarks remembers the first cell with each kind of mark, as the fault that it may turn out to be.
// Only the whole file shows whether 1,500 or 1.500 has a decimal mark or a thousands separator.
type decimalMarks struct {
	point, comma, doubtful error
	// commaIsDecimal is set by a cell such as 0,5, and by semicolons between cells.
	commaIsDecimal bool
}

func (d *decimalMarks) err() error {
	switch {
	case d.point != nil && d.comma != nil:
		return errors.Join(d.point, d.comma)
	case d.commaIsDecimal:
		return nil
	}
	return d.doubtful
}

// Number returns a cell of the present row as a finite number.
func (r *CSVReader) Number(column int) (float64, error) {
	const mixed = "; the file has both points and commas in its numbers, so write all alike, with no thousands separator"
	cell := r.Text(column)
	fault := func(cause string) error {
		return r.Errorf("column %d (%.40s): %.40q %s", column+1, r.Header[column], cell, cause)
	}
	v, err := parseNumber(cell)
	d := &r.decimals
	switch {
	case cell == "":
		return 0, r.Errorf("column %d (%.40s): the cell is empty", column+1, r.Header[column])
	case err != nil && textfile.Garbled(cell):
		return 0, fault(textfile.NotUTF8)
	case err != nil:
		return 0, fault(err.Error())
	case strings.Contains(cell, ","):
		if d.comma == nil {
			d.comma = fault("has a comma" + mixed)
			d.doubtful = fault("is ambiguous; write decimals with a point, and no thousands separator")
		}
		d.commaIsDecimal = d.commaIsDecimal || r.rows.Comma == ';' || !grouped.MatchString(cell)
	case d.point == nil && strings.Contains(cell, "."):
		d.point = fault("has a point" + mixed)
	}
	return v, nil
}

func (r *CSVReader) numberOrNaN(column int) float64 {
	v, err := parseNumber(r.Text(column))
	if err != nil {
		return math.NaN()
	}
	return v
}

// parseNumber takes a point or a comma as the decimal mark, and true and false as 1 and 0.
func parseNumber(text string) (float64, error) {
	v, err := strconv.ParseFloat(text, 64)
	if err != nil { // Spreadsheets mark text with an apostrophe, and typeset the minus sign.
		plain := strings.Replace(strings.ReplaceAll(strings.TrimPrefix(text, "'"), "\u2212", "-"), ",", ".", 1)
		v, err = strconv.ParseFloat(plain, 64)
	}
	switch {
	case err != nil && strings.EqualFold(text, "true"):
		return 1, nil
	case err != nil && strings.EqualFold(text, "false"):
		return 0, nil
	case err != nil && !errors.Is(err, strconv.ErrRange), strings.ContainsAny(text, "xX_"):
		return 0, errors.New("is not a number")
	case math.IsNaN(v) || math.IsInf(v, 0):
		return 0, errors.New("is not a finite number")
	}
	return v, nil
}
