package space

import (
	"math"

	"github.com/retick/retick/dmath"
)

// Bins finds neighbours in the plane, among agents that move one at a time, each seeing where the
// earlier ones went. It is a cache: keep the positions in the state, and fill new Bins after a restore.
// It serves one goroutine at a time.
type Bins struct {
	box    Box
	radius float64
	// An agent further than edge from the middle sees through a face.
	edge   float64
	agents []binned
	index  binIndex
	maybe  []int32
	near   []Near
}

// binned is an agent, with what to add to its offset as seen from each face: a side if it lies in the
// far half of the box, and otherwise nothing. The first shift, for seeing through no face, stays zero.
type binned struct {
	position dmath.Vec2
	shifts   [8]float64
}

// The shifts as seen from the low face of an axis. The next is for the high face.
const facingX, facingY = 1, 3

// Near is an agent within the radius of another.
type Near struct {
	Index int
	// Offset is the shortest way to it, and Dist2 the square of its length.
	Offset dmath.Vec2
	Dist2  float64
}

// binIndex narrows a search.
type binIndex interface {
	move(i int, to dmath.Vec2)
	// around fills found, in ascending order, with at least the agents that are near p.
	around(p dmath.Vec2, found []int32) []int32
}

// NewBins returns bins for agents 0 to n-1, which see as far as radius. Move each before any search.
// They may leave a box that is not periodic, but searches out there are slower.
func NewBins(box Box, radius float64, n int) *Bins {
	b := &Bins{
		box: box, radius: radius, edge: math.Inf(1),
		agents: make([]binned, n), maybe: make([]int32, n), near: make([]Near, n),
	}
	if box.Periodic {
		b.edge = box.Half - padded(box, radius)
	}
	if n <= maxMaskAgents {
		b.index = newBinMasks(box, radius, n)
	} else {
		b.index = newBinLists(box, radius, n)
	}
	return b
}

// Move puts an agent at a position, wrapped if the box is periodic, and returns that position.
func (b *Bins) Move(i int, to dmath.Vec2) dmath.Vec2 {
	half := b.box.Half
	if b.box.Periodic {
		to = dmath.Vec2{X: wrap(to.X, half), Y: wrap(to.Y, half)}
	}
	a := &b.agents[i]
	a.position, a.shifts = to, [8]float64{}
	a.shifts[facingX+oneIf(to.X < 0)] = math.Copysign(half+half, -to.X)
	a.shifts[facingY+oneIf(to.Y < 0)] = math.Copysign(half+half, -to.Y)
	b.index.move(i, to)
	return to
}

// Near returns the other agents that are at most the radius from agent i. They are in the order of
// their indexes, so a sum over them owes nothing to the bins. The slice holds until the next call.
func (b *Bins) Near(i int) []Near {
	from := b.agents[i].position
	maybe := b.index.around(from, b.maybe)
	// The agent is hidden from itself, which spares the loops a test.
	b.agents[i].position.X = math.NaN()
	var n int
	if b.edge > b.box.Half/2 {
		n = b.keep(from, maybe)
	} else {
		n = b.keepFar(from, maybe)
	}
	b.agents[i].position = from
	return b.near[:n]
}

// keep stores every candidate, and counts those in range: a branch here could not be predicted.
func (b *Bins) keep(from dmath.Vec2, maybe []int32) (n int) {
	agents, near, limit := b.agents, b.near, b.radius*b.radius
	x := (facingX*oneIf(from.X < -b.edge) + (facingX+1)*oneIf(from.X > b.edge)) & 7
	y := (facingY*oneIf(from.Y < -b.edge) + (facingY+1)*oneIf(from.Y > b.edge)) & 7
	for _, j := range maybe {
		other := &agents[j]
		offset := other.position.Sub(from).Add(dmath.Vec2{X: other.shifts[x], Y: other.shifts[y]})
		dist2 := offset.Dot(offset)
		near[n] = Near{int(j), offset, dist2}
		n += oneIf(dist2 <= limit)
	}
	return n
}

// keepFar is keep for a radius so large that an agent's half of the box does not tell the shortest way.
func (b *Bins) keepFar(from dmath.Vec2, maybe []int32) (n int) {
	for _, j := range maybe {
		d := b.box.Offset(from.Vec3(), b.agents[j].position.Vec3())
		b.near[n] = Near{int(j), dmath.Vec2{X: d.X, Y: d.Y}, d.Dot(d)}
		n += oneIf(b.near[n].Dist2 <= b.radius*b.radius)
	}
	return n
}

func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

// padded returns the radius with room for every rounding error in a search.
func padded(box Box, radius float64) float64 { return radius + dmath.Mul(radius+box.Half, 1e-12) }

// strips cuts either axis of a box into equal strips.
type strips struct {
	count        int
	periodic     bool
	half, perLen float64
	// reach is the radius in strips.
	reach float64
}

// newStrips makes about perRadius strips to a radius, and at most limit in all.
func newStrips(box Box, radius, perRadius float64, limit int) strips {
	if !(box.Half > 0) {
		return strips{count: 1}
	}
	side := box.Half + box.Half
	count := max(1, min(dmath.Int(side/radius*perRadius), limit))
	perLen := float64(count) / side
	return strips{count, box.Periodic, box.Half, perLen, dmath.Mul(padded(box, radius), perLen)}
}

func (s *strips) at(x float64) float64 { return dmath.Mul(x+s.half, s.perLen) }

func (s *strips) clamp(at float64) int { return max(0, min(dmath.Int(at), s.count-1)) }

func (s *strips) of(x float64) int { return s.clamp(s.at(x)) }

// span returns the strips near x: from first up to end, going round through 0 unless first < end.
func (s *strips) span(x float64) (first, end int) {
	at := s.at(x)
	if !s.periodic {
		return s.clamp(at - s.reach), s.clamp(at+s.reach) + 1
	}
	first, end = dmath.Int(at-s.reach+float64(s.count))-s.count, dmath.Int(at+s.reach)+1
	if s.reach >= float64(s.count) || uint(end-first) >= uint(s.count) {
		return 0, s.count
	}
	return first + s.count*oneIf(first < 0), end - s.count*oneIf(end > s.count)
}
