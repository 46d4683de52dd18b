package recording

import (
	"fmt"
	"slices"

	"github.com/retick/retick/sim"
)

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
// A chunk that is flagged as having some, and cannot be read, counts.
func (s *Store) HasActions(b *Branch, isAction func(sim.Input) bool) (found bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.eachSpan(b, 0, b.End, func(owner *Branch, flags byte, lo, hi int64) {
		for step := lo; step < hi && !found && flags&flagActions != 0; step++ {
			steps, err := s.block(owner, step)
			found = err != nil || slices.ContainsFunc(steps.inputs(step).List, isAction)
		}
	})
	return found
}

// eachSpan visits, in order, the parts of [from, to) in each span of b and of its ancestors.
func (s *Store) eachSpan(b *Branch, from, to int64, visit func(owner *Branch, flags byte, lo, hi int64)) {
	s.drain()
	if b.Parent != nil && from < b.Start {
		s.eachSpan(b.Parent, from, min(to, b.Start), visit)
	}
	tail := entry{flags: b.tail.flags, step: b.tail.first, count: uint16(len(b.tail.hashes))}
	for _, spans := range [][]entry{b.spans[max(before(b.spans, from)-1, 0):before(b.spans, max(from, to))], {tail}} {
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
