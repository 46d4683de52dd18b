package grid

import "github.com/retick/retick/dmath"

// Pos is a cell, or an offset between cells. The cell (0, 0) is at the top left, and Y grows downwards.
type Pos struct{ X, Y int }

// Add returns p + q.
func (p Pos) Add(q Pos) Pos { return Pos{p.X + q.X, p.Y + q.Y} }

// Sub returns p - q.
func (p Pos) Sub(q Pos) Pos { return Pos{p.X - q.X, p.Y - q.Y} }

// Scale returns p * n.
func (p Pos) Scale(n int) Pos { return Pos{p.X * n, p.Y * n} }

// Center returns the middle of the cell in a [sim.Frame].
func (p Pos) Center() dmath.Vec3 { return middleOf(p).Vec3() }

// Direction returns the offset to one of the eight neighbours: 0 is right, and each further number
// is an eighth of a turn clockwise. Any number will do, so Direction(n-2) is a left turn from Direction(n).
func Direction(n int) Pos { return directions[n&7] }

var directions = [8]Pos{{1, 0}, {1, 1}, {0, 1}, {-1, 1}, {-1, 0}, {-1, -1}, {0, -1}, {1, -1}}

// heading returns the direction that is nearest to the offset p, or zero for zero.
func (p Pos) heading() Pos {
	x, y := abs(p.X), abs(p.Y)
	// An axis counts if the offset leans more than 22.5° towards it, whose tangent is near 70/169.
	switch {
	case 169*y < 70*x:
		return Pos{sign(p.X), 0}
	case 169*x < 70*y:
		return Pos{0, sign(p.Y)}
	}
	return Pos{sign(p.X), sign(p.Y)}
}

// isZero takes one branch. Comparing with Pos{} takes two, and for a random step the first is unpredictable.
func (p Pos) isZero() bool { return p.X|p.Y == 0 }

func (p Pos) length2() int { return p.X*p.X + p.Y*p.Y }

func abs(n int) int  { return max(n, -n) }
func sign(n int) int { return min(max(n, -1), 1) }
