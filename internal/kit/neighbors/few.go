package neighbors

import (
	"slices"
	"sync"

	"github.com/retick/retick/dmath"
	"github.com/retick/retick/internal/kit/kernel"
)

// mostUnsorted is about the number of points up to which testing every pair beats keeping cells.
const mostUnsorted = 24

// everyPair returns the lists for each small number of points, undirected and directed. All indexes
// share them, so that a batch of many tiny worlds stays in the cache.
var everyPair = sync.OnceValue(func() (lists *[mostUnsorted + 1][2][1]list) {
	lists = new([mostUnsorted + 1][2][1]list)
	for n := range lists {
		half, full := &lists[n][0][0], &lists[n][1][0]
		for a := range int32(n) {
			full.points = append(full.points, a)
			for b := range int32(n) {
				if a < b {
					half.a, half.b = append(half.a, a), append(half.b, b)
				}
				if a != b {
					full.a, full.b = append(full.a, a), append(full.b, b)
				}
			}
		}
		full.b = slices.Grow(full.b, kernel.Slack)
	}
	return lists
})

// takeAll is Update for a few points, each of whose place is its ID.
func (ix *Index) takeAll(points []dmath.Vec3, radius float64) {
	if len(points) != len(ix.sorted) || radius != ix.radius {
		lists := &everyPair()[len(points)]
		ix.lists, ix.id = lists[0][:], lists[1][0].points
		ix.sorted = slices.Grow(ix.sorted[:0], len(points))[:len(points)]
		if ix.directed {
			ix.lists = lists[1][:]
		}
		ix.radius, ix.limit = radius, SquaredLimit(radius)
	}
	kernel.Gather(ix.sorted, points, ix.id)
}
