package state

import (
	"encoding/binary"
	"reflect"
	"slices"
	"sync"
	"unsafe"
)

// RingHead is a ring's bookkeeping. None of it is state: slots are stored and hashed oldest first.
type RingHead struct {
	Oldest  int // index of the oldest slot
	Hashed  int // how many slots, from the oldest on, have their digest
	Digests []uint64
}

// A run is the elements of one slice, array, string or ring.
type run struct {
	data   unsafe.Pointer
	n      int
	oldest int
	stride uintptr
}

func (r run) at(i int) unsafe.Pointer {
	if i += r.oldest; i >= r.n {
		i -= r.n
	}
	return unsafe.Add(r.data, uintptr(i)*r.stride)
}

func (l *level) ringHead(base unsafe.Pointer) *RingHead { return (*RingHead)(unsafe.Add(base, l.head)) }

func (l *level) open(base unsafe.Pointer) run {
	p := unsafe.Add(base, l.offset)
	if l.kind == reflect.Array {
		return run{data: p, n: l.count, stride: l.stride}
	}
	header := (*struct { // Slices and strings start alike.
		data unsafe.Pointer
		n    int
	})(p)
	r := run{data: header.data, n: header.n, stride: l.stride}
	if l.ring {
		r.oldest = l.ringHead(base).Oldest
	}
	return r
}

func bytesAt(p unsafe.Pointer, offset uintptr, n int) []byte {
	return unsafe.Slice((*byte)(unsafe.Add(p, offset)), n)
}

// walk visits a field's values as runs, after appending every length on the way to them.
func (f *field) walk(base unsafe.Pointer, depth int, lengths *[]byte, visit func(run)) {
	if depth == len(f.levels) {
		visit(run{data: base, n: 1, stride: uintptr(f.size)})
		return
	}
	l := f.levels[depth]
	r := l.open(base)
	if l.kind != reflect.Array && lengths != nil {
		*lengths = binary.LittleEndian.AppendUint64(*lengths, uint64(r.n))
	}
	if depth == len(f.levels)-1 && !l.ring {
		if r.n > 0 {
			visit(r)
		}
		return
	}
	for i := range r.n {
		f.walk(r.at(i), depth+1, lengths, visit)
	}
}

// gather appends the field's value in each element of r.
func (f *field) gather(dst []byte, r run) []byte {
	if int(r.stride) == f.size {
		return append(dst, bytesAt(r.data, f.offset, r.n*f.size)...)
	}
	start := len(dst)
	dst = slices.Grow(dst, r.n*f.size)[:start+r.n*f.size]
	move(unsafe.Pointer(&dst[start]), uintptr(f.size), unsafe.Add(r.data, f.offset), r.stride, r.n, f.size)
	return dst
}

// move copies n values of that size between strided places.
func move(dst unsafe.Pointer, dstStride uintptr, src unsafe.Pointer, srcStride uintptr, n, size int) {
	switch size {
	case 1:
		moveAs[[1]byte](dst, dstStride, src, srcStride, n)
	case 2:
		moveAs[[2]byte](dst, dstStride, src, srcStride, n)
	case 4:
		moveAs[[4]byte](dst, dstStride, src, srcStride, n)
	case 8:
		moveAs[[8]byte](dst, dstStride, src, srcStride, n)
	case 16:
		moveAs[[16]byte](dst, dstStride, src, srcStride, n)
	default:
		for i := range uintptr(n) {
			copy(bytesAt(dst, i*dstStride, size), bytesAt(src, i*srcStride, size))
		}
	}
}

func moveAs[T any](dst unsafe.Pointer, dstStride uintptr, src unsafe.Pointer, srcStride uintptr, n int) {
	for i := range uintptr(n) {
		*(*T)(unsafe.Add(dst, i*dstStride)) = *(*T)(unsafe.Add(src, i*srcStride))
	}
}

type scratch struct {
	lengths, values, digests []byte
	found                    []entry
	sizedBy                  []*field
}

var scratches = sync.Pool{New: func() any { return new(scratch) }}
