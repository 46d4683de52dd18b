package recording

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"slices"
)

// Read opens the recording in r. It refuses any chunk of over limit bytes. New steps stay in memory.
func Read(r io.ReaderAt, size, limit int64) (*Store, error) {
	fresh := func() *Store {
		s := newStore(limit)
		s.medium = medium{file: r, fileSize: size, size: size}
		return s
	}
	s := fresh()
	if err := s.checkPrefix(); err != nil {
		return nil, err
	}
	if found, indexErr := s.readIndex(); !found || indexErr != nil {
		s = fresh()
		if err := s.recover(indexErr); err != nil {
			return nil, err
		}
	}
	if !s.hasFirstState() {
		return nil, errors.New("the recording ends before its first state is whole, so there is nothing to open")
	}
	return s, nil
}

func (s *Store) hasFirstState() bool {
	return len(s.branches) > 0 && s.KeyframeBefore(s.branches[0], s.branches[0].Start) >= 0
}

func (s *Store) checkPrefix() error {
	b := make([]byte, min(s.medium.size, prefixSize))
	if err := s.medium.read(b, 0); err != nil {
		return err
	}
	n := min(len(b), len(magic))
	switch {
	case len(b) == 0:
		return errors.New("the file is empty, so it is not a recording")
	case string(b[:n]) != magic[:n]:
		return errors.New("this is not a .retick recording, or it is damaged at byte 0")
	case len(b) < prefixSize:
		return nil // It has no first state, which Read reports.
	case crc32.ChecksumIEEE(b[:16]) != le.Uint32(b[16:]):
		return damage(0, "its version fails its checksum")
	case le.Uint32(b[12:]) != Version:
		return fmt.Errorf("the recording is in format %d, and this build reads only format %d; use a newer Retick", le.Uint32(b[12:]), Version)
	}
	return nil
}

// readIndex reads the index of a file that was closed.
func (s *Store) readIndex() (found bool, err error) {
	last := s.medium.size - headerSize
	end, err := s.readHeader(last)
	if found = err == nil && end.kind == kindEnd; !found {
		return false, nil
	}
	parts, err := s.readIndexParts(end.step)
	if err != nil {
		return true, err
	}
	if s.lastIndex = parts[0].entry; end.step+s.lastIndex.size != last {
		return true, damage(end.step, "the index is not of the right size")
	}
	next := int64(prefixSize)
	for _, part := range slices.Backward(parts) {
		for b := range slices.Chunk(part.entries, entrySize) {
			e := parseEntry(b)
			if e.offset < next || e.offset > part.offset || e.size < headerSize+8*int64(e.count) || e.size > part.offset-e.offset {
				return true, damage(part.offset, "the index lists a chunk that cannot be there")
			}
			if next = e.offset + e.size; listed(e.kind) {
				if err := s.admit(e); err != nil {
					return true, err
				}
			}
		}
	}
	s.indexed = len(s.index)
	return true, nil
}

// An indexPart is one index chunk, and its payload.
type indexPart struct {
	entry
	entries []byte
}

// readIndexParts returns the index chunk at that offset, and then each earlier one that it continues.
func (s *Store) readIndexParts(offset int64) (parts []indexPart, err error) {
	for held := int64(0); ; {
		h, payload, err := s.readChunk(offset, kindIndex)
		if err != nil {
			return nil, err
		}
		// No chunk is smaller than its entry, which bounds what a forged chain can take.
		if held += int64(len(payload)); len(payload)%entrySize != 0 || held > min(s.medium.size, s.limit) {
			return nil, damage(offset, "the index is not of the right size")
		}
		parts = append(parts, indexPart{entryOf(h, offset, headerSize+int64(h.stored)), bytes.Clone(payload)})
		if len(payload) == 0 || payload[0] != kindIndex {
			return parts, nil
		}
		earlier := parseEntry(payload).offset
		if earlier >= offset {
			return nil, damage(offset, "the index lists a chunk that cannot be there")
		}
		offset = earlier
	}
}

// recover finds the chunks of a file without a sound index, from their headers.
func (s *Store) recover(indexErr error) error {
	whole, err := s.scan(false)
	var damaged *DamageError
	switch {
	case err != nil && !errors.Is(err, errCut) && (!errors.As(err, &damaged) || !s.hasFirstState()):
		return err
	case !s.hasFirstState():
		return nil
	case damaged != nil:
		s.damage = err
		s.warnings = append(s.warnings, fmt.Sprintf("%v; it is read up to there, step %d", err, s.lastStep()))
	case indexErr != nil:
		s.warnings = append(s.warnings, fmt.Sprintf("%v; it is read without its index", indexErr))
	default:
		s.warnings = append(s.warnings, fmt.Sprintf(
			"the recording is unfinished: its last whole chunk ends at byte %d, step %d", whole, s.lastStep()))
	}
	s.medium.fileSize, s.medium.size, s.unsealed = whole, whole, true
	return nil
}

// lastStep returns the end of the branch that was written last.
func (s *Store) lastStep() int64 {
	last := len(s.index) - 1
	for s.index[last].kind == kindProgram {
		last--
	}
	return s.branches[min(int(s.index[last].branch), len(s.branches)-1)].End
}

// scan admits the chunks in order, and returns where the last whole one ends.
func (s *Store) scan(payloads bool) (offset int64, err error) {
	// After a power cut, the sectors that were never written may read as zeros.
	const sector = 512
	zeros := s.trailingZeros()
	unwritten := (zeros + sector - 1) / sector * sector
	for offset = prefixSize; offset < s.medium.size; {
		h, err := s.readHeader(offset)
		if err != nil {
			if offset >= zeros || offset+headerSize > unwritten {
				err = errCut
			}
			return offset, err
		}
		e := entryOf(h, offset, headerSize+int64(h.stored))
		// A last chunk is checked now, so that damage there loses only that chunk.
		if suspect := offset+e.size > unwritten; payloads || suspect || offset+e.size == s.medium.size {
			if _, _, err = s.readChunk(offset, h.kind); suspect && errors.As(err, new(*DamageError)) {
				err = errCut
			}
		}
		if err == nil && listed(h.kind) {
			err = s.admit(e)
		}
		if err != nil {
			return offset, err
		}
		offset += e.size
	}
	return offset, nil
}

// trailingZeros returns the offset from which the file holds only zeros.
func (s *Store) trailingZeros() int64 {
	buffer := make([]byte, 512)
	for end := s.medium.size; end > 0; end -= int64(len(buffer)) {
		b := buffer[:min(int64(len(buffer)), end)]
		start := end - int64(len(b))
		if s.medium.read(b, start) != nil {
			return end
		}
		if n := len(bytes.TrimRight(b, "\x00")); n > 0 {
			return start + int64(n)
		}
	}
	return 0
}

// soundChunkAfter reports whether any header lies between the damaged chunk at offset and the file's end.
// If none does, the damage is no worse than a torn tail.
func (s *Store) soundChunkAfter(offset, size int64) bool {
	r := bufio.NewReader(io.NewSectionReader(s.medium.file, offset+1, size-offset-1))
	for {
		b, err := r.Peek(headerSize)
		if err != nil {
			return !errors.Is(err, io.EOF)
		}
		if listed(b[0]) {
			if _, ok := parseHeader(b); ok {
				return true
			}
		}
		_, _ = r.Discard(1) // Peek has seen that byte.
	}
}

// CheckChunks reads all of the file that the store was opened on, and returns its first damage.
func (s *Store) CheckChunks() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.drain()
	if s.damage != nil || s.medium.file == nil {
		return s.damage
	}
	again := newStore(s.limit)
	again.medium = medium{file: s.medium.file, fileSize: s.medium.fileSize, size: s.medium.fileSize}
	offset, err := again.scan(true)
	if errors.Is(err, errCut) {
		return damage(offset, "the chunk there is not whole")
	}
	return err
}
