package recording

import (
	"fmt"
	"slices"
	"sync"
)

// Store is one recording. It serves one goroutine at a time, beside its own writer.
type Store struct {
	meta     Meta
	branches []*Branch
	limit    int64 // on the bytes of one chunk, unpacked
	held     int64 // bytes of the chunks that were parsed on opening, and are kept
	warnings []string
	damage   error // that stopped the scan of a file with no index

	// mu guards the rest, and each branch's chunks and tail, against the writer.
	mu     sync.Mutex
	medium medium
	file   file
	index  []entry
	// indexed is how many of those entries the last index chunk and the ones before it list.
	indexed   int
	lastIndex entry
	unsaved   bool // some branch is
	unsigned  bool // the file lacks the program in meta
	writer

	recent [2]decoded // Two, for a branch that reads its parent beside itself.
	packed []byte
	plain  []byte
}

// defaultLimit bounds a chunk where the caller sets no limit. Ten million agents fit.
const defaultLimit = 16 << 30

func newStore(limit int64) *Store {
	if limit <= 0 {
		limit = defaultLimit
	}
	s := &Store{limit: limit}
	s.progress.L = &s.mu
	return s
}

// New returns a store in memory whose first state is of that step. Add its keyframe next.
func New(meta Meta, step int64) (*Store, error) {
	if step < 0 || step > MaxStep {
		return nil, fmt.Errorf("step %d is out of range", step)
	}
	s := newStore(0)
	s.meta = meta
	s.medium.remember(appendPrefix(nil))
	s.addBranch(Main, nil, step, 0)
	return s, nil
}

// Meta says what was run.
func (s *Store) Meta() Meta { return s.meta }

// Warnings says what was wrong with the recording, if it could be read all the same.
func (s *Store) Warnings() []string { return s.warnings }

// Recording reports whether new chunks go to a file.
func (s *Store) Recording() bool { return s.wake != nil }

// Size returns the bytes that the recording takes in memory and in its file.
func (s *Store) Size() (memory, disk int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.file != nil {
		disk = s.medium.fileSize
	}
	memory = s.medium.size - disk + int64(s.queued+2*entrySize*len(s.index))
	memory += int64(cap(s.packed) + cap(s.plain) + s.chunkBytes)
	for _, buffer := range slices.Concat(s.spare[0], s.spare[1]) {
		memory += int64(cap(buffer))
	}
	for _, b := range s.branches {
		memory += int64(cap(b.tail.data) + 16*cap(b.tail.hashes))
	}
	return memory, disk
}

// Append logs the next step of b: its inputs, and the hash of the state that it made.
func (s *Store) Append(b *Branch, inputs Inputs, actions bool, hash uint64) {
	const chunkBytes = 1 << 20
	s.mu.Lock()
	defer s.mu.Unlock()
	s.saveSignature()
	b.tail.add(inputs, actions, hash)
	b.End++
	if b.End%ChunkSteps == 0 || len(b.tail.data) >= chunkBytes {
		s.seal(b)
		s.keepUp()
	}
}

// seal ends b's chunk of steps.
func (s *Store) seal(b *Branch) {
	s.saveBranches()
	if t := &b.tail; len(t.hashes) > 0 {
		h := header{kind: kindSteps, flags: t.flags, count: uint16(len(t.hashes)), branch: b.id, step: t.first}
		s.enqueue(h, t.appendPayload(s.buffer(kindSteps)))
		t.reset(t.end())
	}
}

func (s *Store) sealAll() {
	for _, b := range s.branches {
		s.seal(b)
	}
}

// AddKeyframe stores the state of a step that b has reached. The function appends its snapshot.
func (s *Store) AddKeyframe(b *Branch, step int64, hash uint64, snapshot func([]byte) []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	b = b.Owner(step)
	s.seal(b)
	s.enqueue(header{kind: kindKeyframe, branch: b.id, step: step}, snapshot(le.AppendUint64(s.buffer(kindKeyframe), hash)))
	s.keepUp()
}

// Truncate forgets b's steps from that one on. The store must be in memory.
func (s *Store) Truncate(b *Branch, step int64) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if step < b.tail.first {
		old, err := s.block(b, step)
		if err != nil {
			return err
		}
		b.tail, *old = *old, block{}
		b.spans = b.spans[:before(b.spans, b.tail.first)]
		s.recent = [2]decoded{}
	}
	b.tail.cut(step)
	b.End, b.keyframes = step, b.keyframes[:before(b.keyframes, step+1)]
	return nil
}
