package state

import (
	"bytes"
	"fmt"
	"math"
	"reflect"
	"unsafe"
)

// Difference is the first place at which one field differs between two states.
type Difference struct {
	Field string // with ".x" or "[2]" for a part of a vector or array, or " (length)"
	Index []int  // in each slice or array around the field, outermost first
	Agent int64  // -1 if the value is no agent's
	A, B  any    // bool, int64, uint64, float64 or string
}

// Diff returns a Difference for each field that is not the same bit for bit, in name order.
func (p *Plan) Diff(a, b any) []Difference {
	var all []Difference
	for _, f := range p.stored {
		d := Difference{Field: f.name, Agent: -1}
		if f.differ(p.pointer(a), p.pointer(b), 0, &d) {
			all = append(all, d)
		}
	}
	return all
}

func (f *field) differ(a, b unsafe.Pointer, depth int, d *Difference) bool {
	if depth == len(f.levels) {
		size := f.size / f.width
		for k := range f.width {
			at := f.offset + uintptr(k*size)
			if !bytes.Equal(bytesAt(a, at, size), bytesAt(b, at, size)) {
				d.Field += f.part(k, ".%c", "[%d]")
				d.A, d.B = f.value(a, k), f.value(b, k)
				return true
			}
		}
		return false
	}
	l := f.levels[depth]
	if l.kind == reflect.String {
		d.A, d.B = l.text(a), l.text(b)
		return d.A != d.B
	}
	ra, rb := l.open(a), l.open(b)
	if n := ra.n * f.size; depth == len(f.levels)-1 && !l.ring && int(l.stride) == f.size && ra.n == rb.n &&
		bytes.Equal(bytesAt(ra.data, 0, n), bytesAt(rb.data, 0, n)) {
		return false
	}
	for i := range min(ra.n, rb.n) {
		if f.differ(ra.at(i), rb.at(i), depth+1, d) {
			d.Index = append([]int{i}, d.Index...)
			if l.agents {
				d.Agent = l.agent(ra, i)
			}
			return true
		}
	}
	if ra.n == rb.n {
		return false
	}
	d.Field += " (length)"
	d.A, d.B = int64(ra.n), int64(rb.n)
	if longer := ra; l.agents {
		if rb.n > ra.n {
			longer = rb
		}
		d.Agent = l.agent(longer, min(ra.n, rb.n))
	}
	return true
}

func (l *level) agent(r run, i int) int64 {
	if l.hasID {
		return *(*int64)(unsafe.Add(r.at(i), l.id))
	}
	return int64(i)
}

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
