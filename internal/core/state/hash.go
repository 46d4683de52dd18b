package state

import (
	"encoding/binary"
	"slices"
	"unsafe"

	"github.com/zeebo/xxh3"
)

// Hash returns the state hash: xxh3-64 over two digests for each field in name order, one of its
// lengths and one of its values. The values of a ring are the hashes of its slots, oldest first.
// An optional field adds nothing while it is unused, and otherwise a digest of its name too.
//
// It caches those in the ring, so it must not run beside any other use of root.
func (p *Plan) Hash(root any) uint64 { return p.hash(p.pointer(root)) }

func (p *Plan) hash(root unsafe.Pointer) uint64 {
	s := scratches.Get().(*scratch)
	defer scratches.Put(s)
	s.digests = s.digests[:0]
	for _, f := range p.hashed {
		if f.optional {
			if f.unused(root, 0) {
				continue
			}
			s.digests = binary.LittleEndian.AppendUint64(s.digests, xxh3.HashString(f.name))
		}
		s.lengths, s.values = s.lengths[:0], s.values[:0]
		var inPlace []byte
		switch {
		case f.slot != nil:
			s.addRings(f, root, 0)
		case len(f.levels) == 0 || len(f.levels) == 1 && int(f.levels[0].stride) == f.size:
			f.walk(root, 0, &s.lengths, func(r run) { inPlace = bytesAt(r.data, f.offset, r.n*f.size) })
		default:
			f.walk(root, 0, &s.lengths, func(r run) { s.values = f.gather(s.values, r) })
		}
		if inPlace == nil {
			inPlace = s.values
		}
		s.digests = binary.LittleEndian.AppendUint64(s.digests, xxh3.Hash(s.lengths))
		s.digests = binary.LittleEndian.AppendUint64(s.digests, xxh3.Hash(inPlace))
	}
	return xxh3.Hash(s.digests)
}

func (s *scratch) addRings(f *field, base unsafe.Pointer, depth int) {
	l := f.levels[depth]
	r := l.open(base)
	if l.typ != nil {
		s.lengths = binary.LittleEndian.AppendUint64(s.lengths, uint64(r.n))
	}
	if !l.ring {
		for i := range r.n {
			s.addRings(f, r.at(i), depth+1)
		}
		return
	}
	head := l.ringHead(base)
	head.Digests = slices.Grow(head.Digests, max(r.n-len(head.Digests), 0))[:r.n]
	for i := head.Hashed; i < r.n; i++ {
		head.Digests[(r.oldest+i)%r.n] = f.slot.hash(r.at(i))
	}
	head.Hashed = r.n
	digests := bytesAt(unsafe.Pointer(unsafe.SliceData(head.Digests)), 0, 8*r.n)
	s.values = append(append(s.values, digests[8*r.oldest:]...), digests[:8*r.oldest]...)
}
