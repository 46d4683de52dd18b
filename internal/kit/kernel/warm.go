package kernel

import "unsafe"

var lineNumbers = [...]int32{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19}

// Warm hints that a small value will soon be used. It has no other effect, and does not wait for memory.
func Warm[T any](value *T) { warm(unsafe.Pointer(value), unsafe.Sizeof(*value)) }

// WarmAll is [Warm] for the elements of a short slice.
func WarmAll[T any](values []T) {
	warm(unsafe.Pointer(unsafe.SliceData(values)), uintptr(len(values))*unsafe.Sizeof(*new(T)))
}

func warm(start unsafe.Pointer, size uintptr) {
	const line = 64
	if vector && size > 0 {
		prefetchAVX2((*byte)(start), line, lineNumbers[:min((uintptr(start)%line+size+line-1)/line, uintptr(len(lineNumbers)))])
	}
}
