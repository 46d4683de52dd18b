package state

import (
	"encoding/binary"
	"errors"
	"fmt"
	"reflect"
	"unsafe"
)

// Append adds a snapshot of root to dst. All numbers are little-endian:
//
//	u32 number of fields, then for each field in name order:
//	  u32 size and bytes of its name, then the same of its type, such as "[][]f64x3"
//	  u64 size and bytes of its values, packed, depth first
//	  u64 size and bytes of the u64 lengths of the slices and strings around them, depth first
func (p *Plan) Append(dst []byte, root any) []byte {
	base := p.pointer(root)
	s := scratches.Get().(*scratch)
	defer scratches.Put(s)
	le := binary.LittleEndian
	dst = le.AppendUint32(dst, uint32(len(p.stored)))
	for _, f := range p.stored {
		dst = append(le.AppendUint32(dst, uint32(len(f.name))), f.name...)
		dst = append(le.AppendUint32(dst, uint32(len(f.typ))), f.typ...)
		dst = le.AppendUint64(dst, 0)
		start := len(dst)
		s.lengths = s.lengths[:0]
		f.walk(base, 0, &s.lengths, func(r run) { dst = f.gather(dst, r) })
		le.PutUint64(dst[start-8:], uint64(len(dst)-start))
		dst = append(le.AppendUint64(dst, uint64(len(s.lengths))), s.lengths...)
	}
	return dst
}

var errShort = errors.New("the snapshot is cut short")

// Restore overwrites root with a snapshot, reusing its memory and leaving its caches alone. It
// allocates only in proportion to the snapshot's size. After an error root is partly overwritten.
func (p *Plan) Restore(root any, snapshot []byte) error {
	base := p.pointer(root)
	if len(snapshot) < 4 {
		return errShort
	}
	count, rest := int(binary.LittleEndian.Uint32(snapshot)), snapshot[4:]
	d := decoder{budget: len(snapshot)}
	for i, f := range p.stored {
		if i == count {
			return fmt.Errorf("the snapshot lacks the field %q", f.name)
		}
		var parts [4][]byte
		for k, prefix := range [...]int{4, 4, 8, 8} {
			var ok bool
			if parts[k], rest, ok = cut(rest, prefix); !ok {
				return errShort
			}
		}
		if string(parts[0]) != f.name || string(parts[1]) != f.typ {
			return fmt.Errorf("the snapshot has the field %.80q of type %.40q where this model has %q of type %q",
				parts[0], parts[1], f.name, f.typ)
		}
		d.field, d.values, d.lengths = f, parts[2], parts[3]
		if err := d.decode(base); err != nil {
			return fmt.Errorf("field %q: %w", f.name, err)
		}
	}
	if count != len(p.stored) || len(rest) > 0 {
		return errors.New("the snapshot has more fields than this model")
	}
	return nil
}

// cut takes a block that starts with its size in prefix bytes.
func cut(data []byte, prefix int) (block, rest []byte, ok bool) {
	if len(data) < prefix {
		return nil, nil, false
	}
	var size [8]byte
	copy(size[:], data[:prefix])
	n := binary.LittleEndian.Uint64(size[:])
	if data = data[prefix:]; n > uint64(len(data)) {
		return nil, nil, false
	}
	return data[:n], data[n:], true
}

type decoder struct {
	*field
	values, lengths []byte
	budget          int // bytes of the snapshot that no slice has yet claimed
}

var errLengths = errors.New("its lengths do not match its values")

func (d *decoder) decode(root unsafe.Pointer) error {
	if d.kind == reflect.Bool {
		var all byte
		for _, b := range d.values {
			all |= b
		}
		if all > 1 {
			return errors.New("a bool is neither 0 nor 1")
		}
	}
	if !d.fill(root, 0) || len(d.values)+len(d.lengths) > 0 {
		return errLengths
	}
	return nil
}

func (d *decoder) fill(base unsafe.Pointer, depth int) bool {
	if depth == len(d.levels) {
		return d.scatter(run{data: base, n: 1, stride: uintptr(d.size)})
	}
	l := d.levels[depth]
	if l.kind != reflect.Array {
		if len(d.lengths) < 8 {
			return false
		}
		n := binary.LittleEndian.Uint64(d.lengths)
		d.lengths = d.lengths[8:]
		switch {
		case l.kind == reflect.String:
			if n > uint64(len(d.values)) {
				return false
			}
			if s := (*string)(unsafe.Add(base, l.offset)); *s != string(d.values[:n]) {
				*s = string(d.values[:n])
			}
			d.values = d.values[n:]
			return true
		case l.owner != d.field:
			if n != uint64(l.open(base).n) {
				return false
			}
		case n > uint64(d.budget/l.minBytes):
			return false
		default:
			d.budget -= int(n) * l.minBytes
			l.resize(base, int(n))
		}
	}
	r := l.open(base)
	if depth == len(d.levels)-1 {
		return d.scatter(r)
	}
	for i := range r.n {
		if !d.fill(r.at(i), depth+1) {
			return false
		}
	}
	return true
}

func (d *decoder) scatter(r run) bool {
	n := r.n * d.size
	switch {
	case n > len(d.values):
		return false
	case n == 0:
	case int(r.stride) == d.size:
		copy(bytesAt(r.data, d.offset, n), d.values)
	default:
		move(unsafe.Add(r.data, d.offset), r.stride, unsafe.Pointer(&d.values[0]), uintptr(d.size), r.n, d.size)
	}
	d.values = d.values[n:]
	return true
}

func (l *level) resize(base unsafe.Pointer, n int) {
	if l.ring {
		head := l.ringHead(base)
		head.Oldest, head.Hashed = 0, 0
	}
	// Inner slices may share memory after a model has moved elements about. A ring's never do.
	reset := l.reset && !l.ring
	if l.open(base).n == n && !reset {
		return
	}
	slice := reflect.NewAt(l.typ, unsafe.Add(base, l.offset)).Elem()
	if n > slice.Cap() {
		slice.Grow(n - slice.Len())
	}
	slice.SetLen(n)
	if reset {
		slice.Clear()
	}
}
