package recording

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sort"
)

// An entry of the index finds one chunk, or adjacent chunks that hold consecutive steps of one branch.
type entry struct {
	kind, flags  byte
	count        uint16
	branch       uint32
	step         int64
	offset, size int64
}

const entrySize = 32

func entryOf(h header, offset, size int64) entry {
	return entry{h.kind, h.flags &^ flagZstd, h.count, h.branch, h.step, offset, size}
}

func (e entry) end() int64 { return e.step + int64(e.count) }

// listed reports whether the index lists chunks of that kind.
func listed(kind byte) bool {
	return kind == kindMeta || kind == kindFiles || kind == kindBranch || kind == kindSteps || kind == kindKeyframe || kind == kindProgram
}

// addEntry joins small chunks of steps, so that the index of a run flushed at every step stays small.
func addEntry(entries []entry, e entry) []entry {
	const small = 256 << 10
	if n := len(entries); n > 0 && e.kind == kindSteps {
		last := &entries[n-1]
		if last.kind == kindSteps && last.branch == e.branch && last.end() == e.step && last.offset+last.size == e.offset &&
			last.count+e.count <= ChunkSteps && last.size+e.size <= small {
			last.count, last.size, last.flags = last.count+e.count, last.size+e.size, last.flags|e.flags
			return entries
		}
	}
	return append(entries, e)
}

// before counts the entries that start before that step.
func before(entries []entry, step int64) int {
	return sort.Search(len(entries), func(i int) bool { return entries[i].step >= step })
}

// attach tells a branch where its steps or its keyframe lie.
func (s *Store) attach(e entry) {
	switch e.kind {
	case kindSteps:
		b := s.branches[e.branch]
		b.spans = addEntry(b.spans, e)
	case kindKeyframe:
		b := s.branches[e.branch]
		b.keyframes = slices.Insert(b.keyframes, before(b.keyframes, e.step+1), e)
	}
}

// indexPayload lists only what the last index does not, after an entry for that index. So a file that
// is closed many times grows in proportion to what it holds.
func (s *Store) indexPayload() (dst []byte) {
	if s.indexed > 0 {
		dst = appendEntries(dst, []entry{s.lastIndex})
	}
	return appendEntries(dst, s.index[s.indexed:])
}

func appendEntries(dst []byte, entries []entry) []byte {
	for _, e := range entries {
		dst = le.AppendUint32(le.AppendUint16(append(dst, e.kind, e.flags), e.count), e.branch)
		dst = le.AppendUint64(le.AppendUint64(le.AppendUint64(dst, uint64(e.step)), uint64(e.offset)), uint64(e.size))
	}
	return dst
}

func parseEntry(b []byte) entry {
	return entry{b[0], b[1], le.Uint16(b[2:]), le.Uint32(b[4:]),
		int64(le.Uint64(b[8:])), int64(le.Uint64(b[16:])), int64(le.Uint64(b[24:]))}
}

// admit checks an entry that was read against those before it, and adds it.
func (s *Store) admit(e entry) error {
	var payload []byte
	var err error
	if e.kind == kindMeta || e.kind == kindFiles || e.kind == kindBranch || e.kind == kindProgram {
		if _, payload, err = s.readChunk(e.offset, e.kind); err != nil {
			return err
		}
		if s.held += int64(len(payload)); s.held > s.limit {
			return fmt.Errorf("the recording's config, files and scheduled inputs are over the memory limit of %d", s.limit)
		}
	}
	switch {
	case e.step < 0 || e.step > MaxStep:
		err = errors.New("its step is out of range")
	case (e.kind == kindMeta) != (len(s.index) == 0), e.kind == kindFiles && len(s.index) != 1:
		err = errors.New("it is out of place")
	case e.kind == kindMeta:
		err = json.Unmarshal(payload, &s.meta)
	case e.kind == kindFiles:
		err = s.meta.parseFiles(payload)
	case e.kind == kindProgram:
		s.meta.Program = string(payload)
	case e.kind == kindBranch:
		err = s.parseBranch(e, payload)
	case int(e.branch) >= len(s.branches):
		err = errors.New("its branch is missing")
	default:
		err = s.branches[e.branch].admit(e)
	}
	if err != nil {
		return damage(e.offset, "%v: %v", header{kind: e.kind, step: e.step, count: e.count}, err)
	}
	s.index = addEntry(s.index, e)
	s.attach(e)
	return nil
}

func (b *Branch) admit(e entry) error {
	switch {
	case e.kind == kindKeyframe && e.step >= b.Start && e.step <= b.End && b.Owner(e.step) == b:
	case e.kind == kindSteps && e.step == b.End && e.count >= 1 && e.count <= ChunkSteps:
		b.End, b.tail.first = e.end(), e.end()
	default:
		return errors.New("it does not follow from the steps before it")
	}
	return nil
}
