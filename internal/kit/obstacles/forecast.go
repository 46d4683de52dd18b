package obstacles

import (
	"math"
	"math/bits"
	"slices"

	"github.com/retick/retick/dmath"
	"github.com/retick/retick/internal/kit/kernel"
)

// A Forecast is what holds for all the segments near one. From 0 up, it is a shape that may block them.
type Forecast int32

// The forecasts that name no shape.
const (
	Blocked Forecast = -1 - iota
	Unknown
)

// A Shadow is a forecast for one way of a fan. A way that is sure to be clear has none, and one that
// several shapes may block has one for each.
type Shadow struct {
	Way      int32
	Forecast Forecast
}

// A Fan is segments from one point, and the scratch memory in which a goroutine tests them.
type Fan struct {
	ways, touching []kernel.Way
	perMetre       float64
	reach, pad     float64
	groups         []group
	lanes          int
	unknown        bool
	hits, deep     []uint8
	shadows        []Shadow
}

// A group is eight shapes as seen from a fan's point, both grown and shrunk by its pad.
type group struct {
	grown, shrunk kernel.Solids
	ids           [8]int32
	used, thick   uint8 // a shape is thick if shrinking leaves something of it
}

// Past this many shapes around a point, or beside one way, a search of the grid is quicker.
const (
	mostLanes   = 256
	mostShadows = 6
)

// ExpectFans readies the set for fans of that reach and pad. No query may run meanwhile.
func (s *Set) ExpectFans(reach, pad float64) {
	if need := reach + s.padFor(reach, pad); s.wide.reach < need || s.wide.reach > 1.5*need {
		s.wide = newGrid(s.shapes, s.world, dmath.Mul(1.1, need), 0, true)
	}
	for _, shape := range s.shapes[len(s.solids):] {
		solid := kernel.Solid{Center: shape.Center, Half: shape.Half, Round: float64(kernel.OneIf(shape.Form == Sphere)), Radius: shape.Half.X}
		if shape.Form == Box {
			solid.Radius = math.Inf(1)
		}
		s.solids = append(s.solids, solid)
	}
}

func (s *Set) padFor(reach, pad float64) float64 {
	return pad + dmath.Mul(4, s.skin) + dmath.Mul(kernel.PierceError, reach)
}

// Open starts a fan at a point, for ways no longer than reach whose ends may each move by pad. It reports
// false if no shape is near, so that all are clear.
func (s *Set) Open(f *Fan, from dmath.Vec3, reach, pad float64) bool {
	f.ways, f.reach, f.pad, f.perMetre = f.ways[:0], reach, pad, 1/reach
	f.unknown = !s.surround(f, from)
	return f.unknown || f.lanes > 0
}

// Add adds a way.
func (f *Fan) Add(offset dmath.Vec3) {
	f.ways = append(f.ways, kernel.Way{float32(offset.X * f.perMetre), float32(offset.Y * f.perMetre), float32(offset.Z * f.perMetre)})
}

// Foresee returns the shadows of the ways, in their order, in the fan's memory. They hold for
// every segment whose ends are within the pad of the way's.
func (f *Fan) Foresee() []Shadow {
	n := len(f.ways)
	f.shadows = f.shadows[:0]
	if f.unknown {
		for way := range int32(n) {
			f.shadows = append(f.shadows, Shadow{way, Unknown})
		}
		return f.shadows
	}
	f.hits = slices.Grow(f.hits[:0], n*len(f.groups))[:n*len(f.groups)]
	for g := range f.groups {
		f.groups[g].grown.Pierce(f.hits[g*n:], f.ways)
	}
	for first := 0; first < n; first += 64 {
		var touched uint64
		for g := range f.groups {
			used := f.groups[g].used
			for i, hit := range f.hits[g*n+first : g*n+min(first+64, n)] {
				touched |= uint64(kernel.OneIf(hit&used != 0)) << (i & 63)
			}
		}
		if touched != 0 {
			f.judge(first, touched)
		}
	}
	return f.shadows
}

// judge adds the shadows of the ways from first on that a word marks, each of which touches a grown shape.
func (f *Fan) judge(first int, touched uint64) {
	f.touching = f.touching[:0]
	for word := touched; word != 0; word &= word - 1 {
		f.touching = append(f.touching, f.ways[first+bits.TrailingZeros64(word)])
	}
	f.deep = slices.Grow(f.deep[:0], 64)[:len(f.touching)]
	var blocked uint64
	for g := range f.groups {
		f.groups[g].shrunk.Pierce(f.deep, f.touching)
		for k, hit := range f.deep {
			blocked |= uint64(kernel.OneIf(hit&f.groups[g].thick != 0)) << (k & 63)
		}
	}
	for ; touched != 0; touched, blocked = touched&(touched-1), blocked>>1 {
		way := first + bits.TrailingZeros64(touched)
		if blocked&1 != 0 {
			f.shadows = append(f.shadows, Shadow{int32(way), Blocked})
			continue
		}
		before := len(f.shadows)
		for g := range f.groups {
			for hit := f.hits[g*len(f.ways)+way] & f.groups[g].used; hit != 0; hit &= hit - 1 {
				f.shadows = append(f.shadows, Shadow{int32(way), Forecast(f.groups[g].ids[bits.TrailingZeros8(hit)&7])})
			}
		}
		if len(f.shadows)-before > mostShadows {
			f.shadows = append(f.shadows[:before], Shadow{int32(way), Unknown})
		}
	}
}

// surround puts the shapes that a fan can reach into its groups. It reports false if no forecast can be made.
func (s *Set) surround(f *Fan, from dmath.Vec3) bool {
	pad := s.padFor(f.reach, f.pad)
	reach := f.reach + pad
	f.groups, f.lanes = f.groups[:0], 0
	// Through a periodic face, a point sees the shapes that its image beyond the opposite face does.
	images, n := [8]dmath.Vec3{from}, 1
	if half := s.world.Half; s.world.Boundary == Periodic {
		if reach+pad >= half { // The shortest way between two ends may change sides.
			return false
		}
		for axis, at := range [...]float64{from.X, from.Y, from.Z} {
			if math.Abs(at)+reach >= half {
				for i := range n {
					images[n+i] = images[i]
					*component(&images[n+i], axis) -= math.Copysign(half+half, at)
				}
				n += n
			}
		}
	}
	for _, image := range images[:n] {
		for ids := s.wide.near(image); len(ids) > 0; ids = ids[min(len(ids), 64):] {
			var near uint64
			for i, id := range ids[:min(len(ids), 64)] {
				near |= uint64(kernel.OneIf(s.shapes[id].within(&image, f.reach, pad))) << (i & 63)
			}
			if f.lanes+bits.OnesCount64(near) > mostLanes {
				return false
			}
			for ; near != 0; near &= near - 1 {
				s.addLane(f, ids[bits.TrailingZeros64(near)], &image, pad)
			}
		}
	}
	return true
}

func (s *Set) addLane(f *Fan, id int32, from *dmath.Vec3, pad float64) {
	lane := f.lanes & 7
	if f.lanes++; lane == 0 {
		f.groups = slices.Grow(f.groups, 1)[:len(f.groups)+1]
		f.groups[len(f.groups)-1].used, f.groups[len(f.groups)-1].thick = 0, 0
	}
	g, shape, scale := &f.groups[len(f.groups)-1], &s.shapes[id], f.perMetre
	center, half := shape.Center.Sub(*from), shape.Half
	thick := true
	side := func(axis int, center, half, from float64) {
		low, high := center-half, center+half
		if edge := s.world.Half; s.world.Boundary == Periodic { // What sticks out does not count.
			if low < -edge-from {
				low = -edge - from
			}
			if high > edge-from {
				high = edge - from
			}
		}
		g.grown.Low[axis][lane], g.grown.High[axis][lane] = float32((low-pad)*scale), float32((high+pad)*scale)
		g.shrunk.Low[axis][lane], g.shrunk.High[axis][lane] = float32((low+pad)*scale), float32((high-pad)*scale)
		thick = thick && high-low > pad+pad
	}
	side(0, center.X, half.X, from.X)
	side(1, center.Y, half.Y, from.Y)
	side(2, center.Z, half.Z, from.Z)

	// A box is in a ball that holds all of the fan.
	round, radius, toBall := 0.0, dmath.Mul(2, f.reach)+pad, 0.0
	if shape.Form != Box {
		round, radius, toBall = float64(kernel.OneIf(shape.Form == Sphere)), half.X, 1
	}
	center = dmath.Vec3{X: center.X, Y: center.Y, Z: center.Z * round}.Scale(toBall * scale)
	far, outer, inner := center.Dot(center), dmath.Mul(radius+pad, scale), dmath.Mul(radius-pad, scale)
	for _, solids := range [...]*kernel.Solids{&g.grown, &g.shrunk} {
		solids.Center[0][lane], solids.Center[1][lane], solids.Center[2][lane] = float32(center.X), float32(center.Y), float32(center.Z)
		solids.Round[lane] = float32(round)
	}
	g.grown.Outside[lane], g.shrunk.Outside[lane] = float32(far-dmath.Mul(outer, outer)), float32(far-dmath.Mul(inner, inner))
	g.ids[lane], g.used, g.thick = id, g.used|1<<lane, g.thick|uint8(kernel.OneIf(thick))<<lane
}

// Graze is [kernel.Graze] for sights whose solids are forecasts. It leaves open all that are longer than
// reach, as those through a periodic face seem.
func (s *Set) Graze(points []kernel.Point, sights []kernel.Sight, reach float64) (hit, open uint64) {
	return kernel.Graze(points, s.solids, sights, dmath.Mul(4, s.skin)+dmath.Mul(1e-9, reach), reach*reach)
}

// BlocksGiven is [Set.Blocks] for a segment with that forecast, or with several: then it is blocked if any says so.
func (s *Set) BlocksGiven(f Forecast, from, offset dmath.Vec3) bool {
	switch {
	case f < 0:
		return f == Blocked || s.Blocks(from, offset)
	case s.world.Boundary != Periodic || s.world.holds(from.Add(offset)):
		return s.shapes[f].blocks(from, offset)
	}
	for from, leg := range s.world.legs(from, offset) {
		if s.shapes[f].blocks(from, leg) {
			return true
		}
	}
	return false
}
