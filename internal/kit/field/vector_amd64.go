package field

import (
	"unsafe"

	"github.com/retick/retick/internal/kit/kernel"
)

var vector = kernel.Name() == "avx2"

// innerVector is inner, unless it declines because the CPU has no AVX2 or the row is shorter than a vector.
func (s *Stencil[T]) innerVector(out, above, row, below []T) bool {
	size := int(unsafe.Sizeof(T(0)))
	bytes := (len(out) - 2) * size
	if !vector || bytes < 32 {
		return false
	}
	o, a, r, b := unsafe.Pointer(&out[1]), unsafe.Pointer(&above[1]), unsafe.Pointer(&row[1]), unsafe.Pointer(&below[1])
	if size == 4 {
		inner32AVX2(o, a, r, b, unsafe.Pointer(s), bytes)
	} else {
		inner64AVX2(o, a, r, b, unsafe.Pointer(s), bytes)
	}
	return true
}

//go:noescape
func inner32AVX2(out, above, row, below, stencil unsafe.Pointer, bytes int)

//go:noescape
func inner64AVX2(out, above, row, below, stencil unsafe.Pointer, bytes int)
