package kernel

import "unsafe"

// Make is make for an array that is read in random order. Where it can, it asks for huge pages,
// since in a large world most of such reads would otherwise miss the TLB as well as the cache.
func Make[T any](n, capacity int) []T {
	s := make([]T, n, capacity)
	if size := uintptr(capacity) * unsafe.Sizeof(*new(T)); size >= hugePage/2 {
		adviseHuge(uintptr(unsafe.Pointer(unsafe.SliceData(s))), size)
	}
	return s
}

const hugePage = 2 << 20
