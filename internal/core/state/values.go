package state

import (
	"fmt"
	"math"
	"reflect"
	"unsafe"
)

func (l *level) text(base unsafe.Pointer) string { return *(*string)(unsafe.Add(base, l.offset)) }

// part names the kth scalar of a value, by axis or by index.
func (f *field) part(k int, axis, index string) string {
	switch {
	case f.vector:
		return fmt.Sprintf(axis, 'x'+k)
	case f.width > 1:
		return fmt.Sprintf(index, k)
	}
	return ""
}

func (f *field) isFloat() bool { return f.kind == reflect.Float32 || f.kind == reflect.Float64 }

func (f *field) float(base unsafe.Pointer, k int) float64 {
	if f.kind == reflect.Float32 {
		return float64(*(*float32)(unsafe.Add(base, f.offset+uintptr(4*k))))
	}
	return *(*float64)(unsafe.Add(base, f.offset+uintptr(8*k)))
}

func (f *field) integer(base unsafe.Pointer, k int) int64 {
	size := f.size / f.width
	var v int64
	copy(bytesAt(unsafe.Pointer(&v), 0, 8), bytesAt(base, f.offset+uintptr(k*size), size))
	if f.kind >= reflect.Int && f.kind <= reflect.Int64 {
		v = v << (64 - 8*size) >> (64 - 8*size)
	}
	return v
}

func (f *field) value(base unsafe.Pointer, k int) any {
	switch {
	case f.isFloat():
		return f.float(base, k)
	case f.kind == reflect.Bool:
		return f.integer(base, k) != 0
	case f.kind == reflect.Uint64 || f.kind == reflect.Uint:
		return uint64(f.integer(base, k))
	}
	return f.integer(base, k)
}

// label is what an enum's String method calls a value.
func (f *field) label(v int64) string {
	return fmt.Sprint(reflect.ValueOf(v).Convert(f.enum).Interface())
}

// FindNaN names the first field that holds a NaN. Its bits, and so the hash, differ between CPUs.
func (p *Plan) FindNaN(root any) (name string, found bool) {
	for _, f := range p.stored {
		if !f.isFloat() {
			continue
		}
		f.walk(p.pointer(root), 0, nil, func(r run) {
			for i := range r.n * f.width {
				found = found || math.IsNaN(f.float(r.at(i/f.width), i%f.width))
			}
		})
		if found {
			return f.name, true
		}
	}
	return "", false
}
