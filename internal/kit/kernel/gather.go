package kernel

import (
	"math"
	"unsafe"

	"github.com/retick/retick/dmath"
)

// Point is a vector and whose it is, in half a cache line.
type Point struct {
	dmath.Vec3
	ID int32
	_  int32
}

// lookAhead is how many points before its turn each is asked for, to keep many cache misses under way.
const lookAhead = 48

// Gather copies the vectors with those IDs into dst, in that order.
func Gather(dst []Point, vectors []dmath.Vec3, ids []int32) {
	dst = dst[:len(ids)]
	done := 0
	if vector && len(ids) > lookAhead {
		done = len(ids) - lookAhead
		Prefetch(vectors, ids[:lookAhead])
		gatherAVX2(&dst[0].X, &vectors[0].X, ids[:done], lookAhead)
	}
	for i := done; i < len(ids); i++ {
		dst[i].Vec3, dst[i].ID = vectors[ids[i]], ids[i]
	}
}

// Prefetch hints that these elements will soon be read. It has no other effect.
func Prefetch[T any](elements []T, ids []int32) {
	if len(ids) == 0 || len(elements) == 0 {
		return
	}
	first, size := (*byte)(unsafe.Pointer(&elements[0])), int(unsafe.Sizeof(elements[0]))
	if vector {
		prefetchAVX2(first, size, ids)
	} else {
		touch(unsafe.Slice(first, size*len(elements)), size, ids)
	}
}

// touch reads a byte of each element, so that the waits for memory overlap. Nobody uses the sum, so a race does no harm.
//
//go:norace
//go:noinline
func touch(bytes []byte, size int, ids []int32) (sum byte) {
	for _, id := range ids {
		if at := int(id) * size; uint(at) < uint(len(bytes)) {
			sum += bytes[at]
		}
	}
	return sum
}

// Stream is copy for a destination that will not be read soon. Where it can, it writes past the cache.
func Stream(dst, src []dmath.Vec3) {
	done := 0
	if vector && len(src) >= 4 && uintptr(unsafe.Pointer(&dst[:len(src)][0]))%32 == 0 {
		done = len(src) &^ 3
		streamAVX2(&dst[0].X, &src[0].X, done*int(unsafe.Sizeof(src[0])))
	}
	copy(dst[done:], src[done:])
}

// Quantize rounds x * scale to an integer, modulo 2³². Beyond 2⁸³ the result is arbitrary, but it
// still follows from x alone.
func Quantize(x, scale float64) int32 {
	v := float64(x * scale)
	turns := v + 0x1.8p84 - 0x1.8p84
	return int32(math.Float64bits(v - turns + 0x1.8p52))
}

// Drift returns the largest squared distance, on the torus of side 2³², from a point quantized at
// that scale to its place in x, y and z.
func Drift(points []Point, x, y, z []int32, scale float64) float32 {
	x, y, z = x[:len(points)], y[:len(points)], z[:len(points)]
	var most uint32 // The bits of floats that are not negative order as they do.
	done := 0
	if vector && len(points) >= 8 {
		done = len(points) &^ 7
		most = driftAVX2(&points[0].X, x[:done], &y[0], &z[0], scale)
	}
	for i := done; i < len(points); i++ {
		p := &points[i]
		dx, dy, dz := float32(Quantize(p.X, scale)-x[i]), float32(Quantize(p.Y, scale)-y[i]), float32(Quantize(p.Z, scale)-z[i])
		most = max(most, math.Float32bits(float32(dx*dx)+float32(dy*dy)+float32(dz*dz)))
	}
	return math.Float32frombits(most)
}
