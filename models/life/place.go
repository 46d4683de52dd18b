package life

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/retick/retick/grid"
	"github.com/retick/retick/sim"
)

// place puts a file's pattern on the grid, and takes its rule unless the key gives one.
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
	if plane, ok := p.bounds(); ok && !plane.Wrap && plane == sizeOf(u.Params) && len(p.runs) > 0 {
		shift = p.cornerIn(plane)
		if !u.Contains(p.lo.Add(shift)) || !u.Contains(p.hi.Add(shift).Sub(grid.Pos{X: 1, Y: 1})) {
			return p.errorf(p.ruleLine, "some of its cells lie outside its own grid of %d by %d; correct its size or its Pos", plane.Width, plane.Height)
		}
	}
	for _, r := range p.runs {
		for x := range r.n {
			u.Cell(r.Add(shift).Add(grid.Pos{X: x})).Alive = 1
		}
	}
	return nil
}

// cornerIn returns where Golly puts the pattern's top left in a bounded plane, whose walls make its place matter.
func (p *pattern) cornerIn(plane grid.Size) grid.Pos {
	middle := grid.Pos{X: plane.Width / 2, Y: plane.Height / 2}
	switch {
	case p.origin != nil:
		return middle.Add(*p.origin)
	case p.size.X < 1 || p.size.Y < 1 || p.size.X > plane.Width || p.size.Y > plane.Height:
		return grid.Pos{}
	}
	return middle.Sub(grid.Pos{X: p.size.X / 2, Y: p.size.Y / 2})
}

// bounds reads the torus or the bounded plane that Golly adds to a rule, as in B3/S23:T64,48.
func (p *pattern) bounds() (s grid.Size, ok bool) {
	_, text, _ := strings.Cut(p.rule, ":")
	var edges rune
	_, err := fmt.Sscanf(strings.ToUpper(strings.ReplaceAll(text, " ", ""))+"\n", "%c%d,%d\n", &edges, &s.Width, &s.Height)
	s.Wrap = edges == 'T'
	return s, err == nil && (s.Wrap || edges == 'P') && s.Width > 0 && s.Height > 0
}

// ruleFor reads the pattern's rule. If that names a grid, the pattern would run differently on any other.
func (p *pattern) ruleFor(keys params) (rule, error) {
	text, suffix, bounded := strings.Cut(p.rule, ":")
	r, ok := parseRule(strings.TrimSpace(text))
	if !ok {
		return r, p.errorf(p.ruleLine, "its rule %.40q is not supported; %s, here or in the key rule", p.rule, ruleHelp)
	}
	switch s, ok := p.bounds(); {
	case bounded && !ok:
		return r, p.errorf(p.ruleLine, "its grid %.40q is not supported; set the key rule to run it on this one", suffix)
	case bounded && s != sizeOf(keys):
		return r, p.errorf(p.ruleLine, "it is for another grid; set width=%d, height=%d and wrap=%t, or set rule=%v to run it on this one",
			s.Width, s.Height, s.Wrap, r)
	}
	return r, nil
}
