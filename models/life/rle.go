package life

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/retick/retick/grid"
)

// readRLE reads a run-length encoded pattern, whose header, if it has one, is lines[first].
func (p *pattern) readRLE(lines []string, first int) error {
	if strings.Contains(lines[first], "=") {
		if err := p.readHeader(lines[first], first+1); err != nil {
			return err
		}
		first++
	}
	var at grid.Pos
	count := 0 // It carries over the end of a line.
	for i := first; i < len(lines); i++ {
		if strings.HasPrefix(strings.TrimSpace(lines[i]), "#") {
			continue
		}
		for _, c := range lines[i] {
			n := max(count, 1)
			switch {
			case unicode.IsSpace(c):
				continue
			case c >= '0' && c <= '9':
				if count = 10*count + int(c-'0'); count == 0 || count > grid.MaxCells {
					return p.errorf(i+1, "a count must be from 1 to %d, without a leading 0", grid.MaxCells)
				}
				continue
			case c == 'b' || c == 'B' || c == '.':
				at.X += n
			case c == 'o' || c == 'O' || c == 'A':
				p.add(at, n)
				at.X += n
			case c == '$':
				at = grid.Pos{Y: at.Y + n}
			case c == '!':
				return nil
			default:
				return p.errorf(i+1, "%q is not b, o, $ or !; only patterns with two states are supported", c)
			}
			count = 0
		}
	}
	return p.errorf(0, "it does not end with !, so the file may be cut short")
}

// readHeader reads "x = 3, y = 3, rule = B3/S23".
func (p *pattern) readHeader(header string, line int) error {
	for rest := header; strings.TrimSpace(rest) != ""; {
		key, value, _ := strings.Cut(rest, "=")
		key = strings.ToLower(strings.TrimSpace(key))
		if key == "rule" { // It comes last, and may hold commas.
			p.rule, p.ruleLine = strings.TrimRight(strings.TrimSpace(value), ","), line
			return nil
		}
		value, rest, _ = strings.Cut(value, ",")
		n, err := strconv.ParseUint(strings.TrimSpace(value), 10, 63)
		switch {
		case err != nil || key != "x" && key != "y":
			return p.errorf(line, "the header %.60q should read like \"x = 3, y = 3, rule = B3/S23\"", header)
		case key == "x":
			p.size.X = int(n)
		default:
			p.size.Y = int(n)
		}
	}
	return nil
}

// readOrigin reads the place in Golly's "#CXRLE Pos=-5,-5 Gen=3", if the line has one.
func (p *pattern) readOrigin(line string) {
	_, place, _ := strings.Cut(strings.ReplaceAll(line, " ", ""), "Pos=")
	var at grid.Pos
	if _, err := fmt.Sscanf(place, "%d,%d", &at.X, &at.Y); err == nil {
		p.origin = &at
	}
}
