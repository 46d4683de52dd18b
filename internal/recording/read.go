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

// Inputs returns what turned the state of that step into the next, on b.
func (s *Store) Inputs(b *Branch, step int64) (Inputs, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	found, err := s.block(b.Owner(step+1), step)
	if err != nil {
		return Inputs{}, err
	}
	return found.inputs(step), nil
}

// Hash returns the logged hash of b's state at that step, which must be after the first.
func (s *Store) Hash(b *Branch, step int64) (uint64, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	found, err := s.block(b.Owner(step), step-1)
	if err != nil {
		return 0, err
	}
	return found.hashes[step-1-found.first], nil
}

// InputSteps returns the steps in [from, to) at which b has inputs. It reads only chunks that have some.
func (s *Store) InputSteps(b *Branch, from, to int64) ([]int64, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var steps []int64
	var err error
	s.eachSpan(b, from, to, func(owner *Branch, flags byte, lo, hi int64) {
		if flags&flagInputs == 0 || err != nil {
			return
		}
		var found *block
		for step := lo; step < hi && err == nil; step++ {
			if found, err = s.block(owner, step); err == nil && len(found.encoded(step)) > 0 {
				steps = append(steps, step)
			}
		}
	})
	return steps, err
}

// HasActions reports whether an outside controller's inputs are among b's steps, or those that it shares.
func (s *Store) HasActions(b *Branch) (found bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.eachSpan(b, 0, b.End, func(_ *Branch, flags byte, _, _ int64) { found = found || flags&flagActions != 0 })
	return found
}

// eachSpan visits, in order, the parts of [from, to) in each span of b and of its ancestors.
func (s *Store) eachSpan(b *Branch, from, to int64, visit func(owner *Branch, flags byte, lo, hi int64)) {
	s.drain()
	if b.Parent != nil && from < b.Start {
		s.eachSpan(b.Parent, from, min(to, b.Start), visit)
	}
	tail := entry{flags: b.tail.flags, step: b.tail.first, count: uint16(len(b.tail.hashes))}
	for _, spans := range [][]entry{b.spans[max(before(b.spans, from)-1, 0):], {tail}} {
		for _, e := range spans {
			if lo, hi := max(from, e.step), min(to, e.end()); lo < hi {
				visit(b, e.flags, lo, hi)
			}
		}
	}
}

// KeyframeBefore returns the step of b's last stored keyframe that is not after that step, or -1.
func (s *Store) KeyframeBefore(b *Branch, step int64) int64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	e, ok := s.findKeyframe(b, step)
	if !ok {
		return -1
	}
	return e.step
}

func (s *Store) findKeyframe(b *Branch, step int64) (entry, bool) {
	s.drain()
	for ; b != nil; b, step = b.Parent, min(step, b.Start) {
		if i := before(b.keyframes, step+1); i > 0 {
			return b.keyframes[i-1], true
		}
	}
	return entry{}, false
}

// Keyframe returns b's stored keyframe of that step. The snapshot holds until the store is next used.
func (s *Store) Keyframe(b *Branch, step int64) (snapshot []byte, hash uint64, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	e, ok := s.findKeyframe(b, step)
	if !ok || e.step != step {
		return nil, 0, fmt.Errorf("branch %q has no keyframe of step %d", b.Name, step)
	}
	h, payload, err := s.readChunk(e.offset, kindKeyframe)
	if err != nil {
		return nil, 0, err
	}
	if h.branch != e.branch || h.step != e.step || len(payload) < 8 {
		return nil, 0, damage(e.offset, "the chunk is not the one that the index lists")
	}
	return payload[8:], le.Uint64(payload), nil
}
