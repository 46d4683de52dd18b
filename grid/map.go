package grid

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/retick/retick/sim"
)

// Tile is one entry of a map's legend: a cell, and how a map writes or paints it.
type Tile[C any] struct {
	Symbol rune
	Color  sim.Color
	Cell   C
}

// MapSize returns the size of the grid that a map fills, for [Definition.Size].
// A map is a text with a symbol for each cell, or a picture with a pixel for each. Its key is a
// [sim.File] with the tag picture:"true".
func MapSize(file sim.File) Size {
	if len(file.Pixels) > 0 {
		return Size{Width: file.Width, Height: file.Height}
	}
	rows, _ := mapRows(file.Text)
	s := Size{Width: 1, Height: max(len(rows), 1)} // LoadMap says what is wrong with an empty one.
	for _, row := range rows {
		s.Width = max(s.Width, utf8.RuneCountInString(row))
	}
	return s
}

// LoadMap fills the cells from a map of the grid's size. A pixel becomes the tile with the nearest colour,
// and a transparent one counts as white. The rows of a text must be equally long, unless a space is one of
// the symbols: then it fills the short ones.
func (u *Universe[P, C, E, G]) LoadMap(file sim.File, legend []Tile[C]) error {
	w := u.w
	fault := func(line int, format string, args ...any) error {
		return &sim.ConfigError{File: file.Name, Line: line, Cause: fmt.Sprintf(format, args...)}
	}
	if s := MapSize(file); s.Width != w.width || s.Height != w.height || len(file.Pixels) > 0 && len(file.Pixels) != len(w.cells) {
		return fault(0, "the map is %d by %d cells, but the grid is %d by %d", s.Width, s.Height, w.width, w.height)
	}
	for i, pixel := range file.Pixels {
		w.cells[i] = nearestTile(legend, pixel)
	}
	if len(file.Pixels) > 0 {
		return nil
	}
	rows, firstLine := mapRows(file.Text)
	if len(rows) == 0 {
		return fault(0, "the map is empty; draw it with %s", symbols(legend))
	}
	tileOf := func(symbol rune) int {
		return slices.IndexFunc(legend, func(t Tile[C]) bool { return t.Symbol == symbol })
	}
	for y, row := range rows {
		if tileOf(' ') >= 0 { // Editors strip spaces from the ends of lines.
			row += strings.Repeat(" ", w.width-utf8.RuneCountInString(row))
		}
		for x, symbol := range []rune(row) {
			tile := tileOf(symbol)
			if tile < 0 {
				return fault(firstLine+y, "%q in column %d means nothing in this map; draw it with %s", symbol, x+1, symbols(legend))
			}
			w.cells[y*w.width+x] = legend[tile].Cell
		}
		if n, first := utf8.RuneCountInString(row), utf8.RuneCountInString(rows[0]); n != first && tileOf(' ') < 0 {
			return fault(firstLine+y, "this row of the map has %d cells, but the first has %d", n, first)
		}
	}
	return nil
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\ufeff", "")

// mapRows returns a text's lines, without the blank ones before and after the map, and the number of the first.
func mapRows(text string) (rows []string, firstLine int) {
	rows = strings.Split(strings.TrimRightFunc(lineEnds.Replace(text), unicode.IsSpace), "\n")
	for i, row := range rows {
		rows[i] = strings.TrimRightFunc(row, unicode.IsSpace)
	}
	first := slices.IndexFunc(rows, func(row string) bool { return row != "" })
	if first < 0 {
		return nil, 0
	}
	return rows[first:], first + 1
}

func symbols[C any](legend []Tile[C]) string {
	var all []string
	for _, t := range legend {
		all = append(all, fmt.Sprintf("%q", t.Symbol))
	}
	return strings.Join(all, ", ")
}

func nearestTile[C any](legend []Tile[C], pixel sim.Color) (cell C) {
	seen, least := sim.RGB(0xffffff).Mix(pixel, float64(pixel.A)/255), 1<<20
	for _, t := range legend {
		r, g, b := int(seen.R)-int(t.Color.R), int(seen.G)-int(t.Color.G), int(seen.B)-int(t.Color.B)
		if d := r*r + g*g + b*b; d < least {
			cell, least = t.Cell, d
		}
	}
	return cell
}
