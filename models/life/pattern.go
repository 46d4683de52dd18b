package life

import (
	"fmt"
	"strings"

	"github.com/retick/retick/grid"
	"github.com/retick/retick/sim"
)

// A pattern is what a file holds: runs of living cells, and perhaps a rule.
type pattern struct {
	name     string
	runs     []run
	lo, hi   grid.Pos // the box round the runs; hi lies outside it
	rule     string
	ruleLine int
	size     grid.Pos  // as an RLE header gives it
	origin   *grid.Pos // where Golly's #CXRLE line puts the top left, from the middle of the grid
}

type run struct {
	grid.Pos
	n int
}

func (p *pattern) add(at grid.Pos, n int) {
	if len(p.runs) == 0 {
		p.lo = at
	}
	p.lo.X, p.hi = min(p.lo.X, at.X), grid.Pos{X: max(p.hi.X, at.X+n), Y: at.Y + 1}
	p.runs = append(p.runs, run{at, n})
}

func (p *pattern) errorf(line int, format string, args ...any) error {
	return &sim.ConfigError{Key: "pattern", File: p.name, Line: line, Cause: "pattern: " + fmt.Sprintf(format, args...)}
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\ufeff", "")

// readPattern tells the two formats apart by their contents, since files are often misnamed.
func readPattern(file sim.File) (*pattern, error) {
	p := &pattern{name: file.Name}
	if strings.HasPrefix(file.Text, "\x1f") {
		return nil, p.errorf(0, "the file is compressed with gzip; unpack it first")
	}
	lines := strings.Split(lineEnds.Replace(file.Text), "\n")
	for i, line := range lines {
		switch line = strings.TrimSpace(line); {
		case strings.HasPrefix(line, "#Life 1.0"), strings.HasPrefix(line, "[M2]"):
			return nil, p.errorf(i+1, "the format %.12q is not supported; save the pattern as RLE", line)
		case strings.HasPrefix(line, "#MCell"):
			return nil, p.errorf(i+1, "the format MCell is not supported; save the pattern as RLE")
		case strings.HasPrefix(line, "#CXRLE"):
			p.readOrigin(line)
		case strings.HasPrefix(line, "#r "): // Where XLife puts the rule.
			p.rule, p.ruleLine = strings.TrimSpace(line[3:]), i+1
		case line == "" || isComment(line):
		case strings.ContainsAny(line, "=$!0123456789bB"):
			return p, p.readRLE(lines, i)
		default:
			return p, p.readCells(lines, i)
		}
	}
	return nil, p.errorf(0, "the file holds no pattern")
}

func isComment(line string) bool { return strings.HasPrefix(line, "#") || strings.HasPrefix(line, "!") }
