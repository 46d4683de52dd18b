package state

import (
	"bytes"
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
//
// An optional field that is unused is left out.
func (p *Plan) Append(dst []byte, root any) []byte {
	base := p.pointer(root)
	s := scratches.Get().(*scratch)
	defer scratches.Put(s)
	le := binary.LittleEndian
	head, count := len(dst), uint32(0)
	dst = le.AppendUint32(dst, 0)
	for _, f := range p.stored {
		if f.optional && f.unused(base, 0) {
			continue
		}
		count++
		dst = append(le.AppendUint32(dst, uint32(len(f.name))), f.name...)
		dst = append(le.AppendUint32(dst, uint32(len(f.typ))), f.typ...)
		dst = le.AppendUint64(dst, 0)
		start := len(dst)
		s.lengths = s.lengths[:0]
		f.walk(base, 0, &s.lengths, func(r run) { dst = f.gather(dst, r) })
		le.PutUint64(dst[start-8:], uint64(len(dst)-start))
		dst = append(le.AppendUint64(dst, uint64(len(s.lengths))), s.lengths...)
	}
	le.PutUint32(dst[head:], count)
	return dst
}

var errShort = errors.New("the snapshot is cut short")

// Restore overwrites root with a snapshot, reusing its memory and leaving its caches alone. It
// allocates only in proportion to the snapshot's size. After an error root is partly overwritten.
func (p *Plan) Restore(root any, snapshot []byte) error {
	base := p.pointer(root)
	s := scratches.Get().(*scratch)
	defer func() {
		clear(s.found) // It points into the snapshot.
		scratches.Put(s)
	}()
	s.found = append(s.found[:0], make([]entry, len(p.stored))...)
	s.sizedBy = append(s.sizedBy[:0], make([]*field, len(p.slices))...)
	if err := p.match(snapshot, s.found); err != nil {
		return err
	}
	d := decoder{budget: len(snapshot), sizedBy: s.sizedBy}
	for i, f := range p.stored {
		if d.field, d.entry = f, s.found[i]; !d.present {
			continue
		}
		if err := d.decode(base); err != nil {
			return fmt.Errorf("field %q: %w", f.name, err)
		}
	}
	// Only now has each slice its length.
	var m misfit
	for i, f := range p.stored {
		if d.field = f; !s.found[i].present && !d.unfill(base, 0) {
			m.gained = append(m.gained, f.name)
		}
	}
	return m.err()
}

// An entry is one field as a snapshot has it.
type entry struct {
	present         bool
	values, lengths []byte
}

// match finds the entry of each stored field, or says how the snapshot's fields are not the plan's.
func (p *Plan) match(snapshot []byte, found []entry) error {
	if len(snapshot) < 4 {
		return errShort
	}
	var m misfit
	var previous []byte
	rest, next := snapshot[4:], 0
	for i := range binary.LittleEndian.Uint32(snapshot) {
		var parts [4][]byte
		for k, prefix := range [...]int{4, 4, 8, 8} {
			var ok bool
			if parts[k], rest, ok = cut(rest, prefix); !ok {
				return errShort
			}
		}
		name, typ := parts[0], parts[1]
		if i > 0 && bytes.Compare(previous, name) >= 0 {
			return errors.New("the snapshot's fields are out of order")
		}
		for previous = name; next < len(p.stored) && p.stored[next].name < string(name); {
			next++
		}
		if next == len(p.stored) || p.stored[next].name != string(name) {
			m.lost = append(m.lost, string(name))
			continue
		}
		found[next] = entry{true, parts[2], parts[3]}
		if f := p.stored[next]; f.typ != string(typ) {
			m.changed = append(m.changed, fmt.Sprintf("%q from %.40q to %q", f.name, typ, f.typ))
		}
	}
	if len(rest) > 0 {
		return errors.New("the snapshot has bytes after its last field")
	}
	for i, f := range p.stored {
		if !found[i].present && !f.optional {
			m.gained = append(m.gained, f.name)
		}
	}
	return m.err()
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
	entry
	budget  int      // bytes of the snapshot that no slice has yet claimed
	sizedBy []*field // for each slice, the first field in the snapshot to have it, which sets its length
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
	for _, l := range d.levels {
		if l.kind == reflect.Slice && d.sizedBy[l.number] == nil {
			d.sizedBy[l.number] = d.field
		}
	}
	if !d.fill(root, 0) || len(d.values)+len(d.lengths) > 0 {
		return errLengths
	}
	if d.optional && d.unused(root, 0) {
		return errors.New("it is stored, although it is optional and has its default value")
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
		case d.sizedBy[l.number] != d.field:
			if n != uint64(l.open(base).n) {
				return false
			}
		case n > uint64(d.budget/max(l.minBytes, 1)):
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
