package life

import (
	"cmp"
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
	lines := strings.Split(lineEnds.Replace(file.Text), "\n")
	for i, line := range lines {
		switch line = strings.TrimSpace(line); {
		case strings.HasPrefix(line, "#Life 1.0"), strings.HasPrefix(line, "[M2]"):
			return nil, p.errorf(i+1, "the format %.12q is not supported; save the pattern as RLE", line)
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

// place centres a file's pattern, and takes its rule unless the key gives one.
func place(u *universe, file sim.File) error {
	p, err := readPattern(file)
	if p != nil && p.rule != "" && u.Params.Rule == "" {
		r, ruleErr := p.ruleFor(u.Params)
		*u.Globals(), err = r, cmp.Or(ruleErr, err) // A rule with more states explains the strange letters.
	}
	if err != nil {
		return err
	}
	size := p.hi.Sub(p.lo)
	if size.X > u.Width() || size.Y > u.Height() {
		return p.errorf(0, "it is %d by %d cells, and does not fit in the grid of %d by %d; raise width or height",
			size.X, size.Y, u.Width(), u.Height())
	}
	shift := grid.Pos{X: (u.Width() - size.X) / 2, Y: (u.Height() - size.Y) / 2}.Sub(p.lo)
	for _, r := range p.runs {
		for x := range r.n {
			u.Cell(r.Add(shift).Add(grid.Pos{X: x})).Alive = 1
		}
	}
	return nil
}

// ruleFor reads the pattern's rule. Golly adds a bounded grid to it, as in B3/S23:T64,48, and on
// any other grid the pattern would run differently.
func (p *pattern) ruleFor(keys params) (rule, error) {
	text, bounds, bounded := strings.Cut(p.rule, ":")
	r, ok := parseRule(strings.TrimSpace(text))
	if !ok {
		return r, p.errorf(p.ruleLine, "its rule %.40q is not supported; %s, here or in the key rule", p.rule, ruleHelp)
	}
	if !bounded {
		return r, nil
	}
	var edges rune
	var width, height int
	bounds = strings.ToUpper(strings.ReplaceAll(bounds, " ", ""))
	_, err := fmt.Sscanf(bounds+"\n", "%c%d,%d\n", &edges, &width, &height)
	switch {
	case err != nil || edges != 'T' && edges != 'P' || width < 1 || height < 1:
		return r, p.errorf(p.ruleLine, "its grid %.40q is not supported; set the key rule to run it on this one", bounds)
	case width != keys.Width || height != keys.Height || keys.Wrap != (edges == 'T'):
		return r, p.errorf(p.ruleLine, "it is for another grid; set width=%d, height=%d and wrap=%t, or set rule=%v to run it on this one",
			width, height, edges == 'T', r)
	}
	return r, nil
}
