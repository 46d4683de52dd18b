package recording

import (
	"errors"
	"fmt"
	"hash/crc32"
	"slices"
)

// errCut marks a chunk that runs past the end of the recording.
var errCut = errors.New("a chunk is cut short")

func (s *Store) readHeader(offset int64) (header, error) {
	if offset < prefixSize || offset > s.medium.size-headerSize {
		return header{}, errCut
	}
	var b [headerSize]byte
	if err := s.medium.read(b[:], offset); err != nil {
		return header{}, fmt.Errorf("reading the recording at byte %d: %w", offset, err)
	}
	h, ok := parseHeader(b[:])
	switch {
	case !ok:
		return h, damage(offset, "the header of a chunk fails its checksum")
	case h.stored > uint64(s.medium.size-offset-headerSize):
		return h, errCut
	}
	return h, nil
}

// readChunk returns a chunk whose payload holds until the next read.
func (s *Store) readChunk(offset int64, kind byte) (header, []byte, error) {
	h, err := s.readHeader(offset)
	switch {
	case errors.Is(err, errCut), err == nil && h.kind != kind:
		return h, nil, damage(offset, "the chunk is not the one that the index lists")
	case err != nil:
		return h, nil, err
	case max(h.raw, h.stored) > uint64(s.limit):
		return h, nil, fmt.Errorf("%v, at byte %d, claims %d bytes, over the memory limit of %d", h, offset, max(h.raw, h.stored), s.limit)
	}
	s.packed = slices.Grow(s.packed[:0], int(h.stored))[:h.stored]
	if err := s.medium.read(s.packed, offset+headerSize); err != nil {
		return h, nil, fmt.Errorf("reading the recording at byte %d: %w", offset, err)
	}
	if crc32.ChecksumIEEE(s.packed) != h.sum {
		return h, nil, damage(offset, "%v fails its checksum", h)
	}
	if h.flags&flagZstd == 0 {
		return h, s.packed, nil
	}
	if s.plain, err = unpack(s.plain, s.packed, int(h.raw)); err != nil {
		return h, nil, damage(offset, "%v: %v", h, err)
	}
	return h, s.plain, nil
}

// decoded is a span of steps that was read lately.
type decoded struct {
	branch *Branch
	block
}

// block returns the block with b's own step, which holds until the lock is released.
func (s *Store) block(b *Branch, step int64) (*block, error) {
	if b.tail.holds(step) {
		return &b.tail, nil
	}
	for i := range s.recent {
		if r := &s.recent[i]; r.branch == b && r.holds(step) {
			return &r.block, nil
		}
	}
	s.drain()
	i := before(b.spans, step+1) - 1
	if i < 0 || step >= b.spans[i].end() {
		return nil, fmt.Errorf("branch %q has no step %d", b.Name, step)
	}
	s.recent[0], s.recent[1] = s.recent[1], s.recent[0]
	r := &s.recent[0]
	r.branch = nil
	if err := s.readSpan(b.spans[i], &r.block); err != nil {
		return nil, err
	}
	r.branch = b
	return &r.block, nil
}

func (s *Store) readSpan(e entry, dst *block) error {
	dst.reset(e.step)
	for offset := e.offset; dst.end() < e.end(); {
		h, payload, err := s.readChunk(offset, kindSteps)
		if err != nil {
			return err
		}
		if h.branch != e.branch || h.step != dst.end() || h.count == 0 || h.step+int64(h.count) > e.end() {
			return damage(offset, "the chunk is not the one that the index lists")
		}
		if int64(len(dst.data)+len(payload)) > s.limit {
			return fmt.Errorf("%v, at byte %d, is over the memory limit of %d", h, offset, s.limit)
		}
		if err := dst.addPayload(h, payload); err != nil {
			return damage(offset, "%v: %v", h, err)
		}
		offset += headerSize + int64(h.stored)
	}
	return nil
}
