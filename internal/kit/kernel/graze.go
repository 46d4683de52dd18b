package kernel

import "github.com/retick/retick/dmath"

// Solid is the part of a box that is within Radius of its centre, where z counts only if Round is 1.
// The vector kernel reads the fields by their offsets.
type Solid struct {
	Center dmath.Vec3
	Round  float64
	Half   dmath.Vec3
	Radius float64
}

// Sight asks whether a solid is between two points. Pair is the caller's.
type Sight struct{ A, B, Solid, Pair int32 }

// Graze settles what it can of at most 64 sights. It marks as hit those that touch their solid even if
// that is shrunk by pad, and as open those that the caller must test itself: any that miss by less than
// pad, whose squared length is over longest, or that no vector kernel has seen.
func Graze(points []Point, solids []Solid, sights []Sight, pad, longest float64) (hit, open uint64) {
	seen := 0
	if vector && len(sights) >= 4 {
		seen = len(sights) &^ 3
		hit, open = grazeAVX2(&points[0].X, &solids[0].Center.X, &sights[0].A, seen, pad, longest)
	}
	return hit, open | (1<<len(sights)-1)&^(1<<seen-1)
}
