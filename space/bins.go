package space

import (
	"math"
	"unsafe"

	"github.com/retick/retick/dmath"
	"github.com/retick/retick/internal/kit/kernel"
)

// Bins finds neighbours in the plane, among agents that move one at a time, each seeing where the
// earlier ones went. It is a cache: keep the positions in the state, and fill new Bins after a restore.
// It serves one goroutine at a time.
type Bins struct {
	lookout   kernel.Lookout
	positions []dmath.Vec2
	seen      []kernel.Near
	// One of these narrows a search.
	masks *binMasks
	lists *binLists
}

// Near is an agent within the radius of another.
type Near struct {
	Index int
	// Offset is the shortest way to it, and Dist2 the square of its length.
	Offset dmath.Vec2
	Dist2  float64
}

// NewBins returns bins for agents 0 to n-1, which see as far as radius. Move each before any search.
// They may leave a box that is not periodic, but searches out there are slower.
func NewBins(box Box, radius float64, n int) *Bins {
	b := &Bins{
		lookout:   kernel.Lookout{Half: math.Inf(1), Limit: radius * radius},
		positions: make([]dmath.Vec2, n), seen: make([]kernel.Near, n),
	}
	if box.Periodic {
		b.lookout.Half = box.Half
	}
	if n <= maxMaskAgents {
		b.masks = newBinMasks(box, radius, n)
	} else {
		b.lists = newBinLists(box, radius, n)
	}
	return b
}

// Move puts an agent at a position, wrapped if the box is periodic, and returns that position.
func (b *Bins) Move(i int, to dmath.Vec2) dmath.Vec2 {
	if half := b.lookout.Half; (to.X >= half || to.X < -half || to.Y >= half || to.Y < -half) && !math.IsInf(half, 1) {
		to = dmath.Vec2{X: wrap(to.X, half), Y: wrap(to.Y, half)}
	}
	b.positions[i] = to
	if b.masks != nil {
		b.masks.move(i, to)
	} else {
		b.lists.move(i, to)
	}
	return to
}

// Near returns the other agents that are at most the radius from agent i. They are in the order of
// their indexes, so a sum over them owes nothing to the bins. The slice holds until the next call.
func (b *Bins) Near(i int) []Near {
	from, n := b.positions[i], 0
	b.lookout.From = from
	if b.masks != nil {
		n = b.lookout.SeeAll(b.seen, b.positions, b.masks.around(i, from))
	} else {
		for _, j := range b.lists.around(from) {
			n += kernel.OneIf(j != i && b.lookout.See(&b.seen[n], j, b.positions[j]))
		}
	}
	return unsafe.Slice((*Near)(&b.seen[0]), n) // The conversion proves that the two types are alike.
}
