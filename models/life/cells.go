package life

import (
	"strings"
	"unicode"

	"github.com/retick/retick/grid"
)

// readCells reads a plaintext pattern, whose top row is lines[first]. A blank line is a dead row.
func (p *pattern) readCells(lines []string, first int) error {
	indent := func(line string) int {
		return strings.IndexFunc(line, func(c rune) bool { return !unicode.IsSpace(c) })
	}
	y := 0
	for i := first; i < len(lines); i++ {
		row := strings.TrimSpace(lines[i])
		if isComment(row) {
			continue
		}
		if row != "" && indent(lines[i]) != indent(lines[first]) {
			return p.errorf(i+1, "the rows are not indented alike; write . for a dead cell")
		}
		for x, c := range row {
			switch c {
			case 'O', 'o', '*':
				p.add(grid.Pos{X: x, Y: y}, 1)
			case '.':
			default:
				return p.errorf(i+1, "%q is neither . for a dead cell nor O for a living one; a comment starts with !", c)
			}
		}
		y++
	}
	return nil
}
