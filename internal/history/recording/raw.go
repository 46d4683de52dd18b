package recording

import (
	"bytes"
	"io"
)

// Completed returns a recording that may still be growing as a closed file, and its size: the bytes of
// its whole chunks as they are, and then an index. A damaged one comes as it is. No writer changes a
// whole chunk, so the result may be read at leisure.
func Completed(r io.ReaderAt, size, limit int64) (io.Reader, int64) {
	s, err := Read(r, size, limit)
	if err != nil || s.damage != nil || !s.unsealed {
		return io.NewSectionReader(r, 0, size), size
	}
	var index bytes.Buffer
	whole := s.medium.size
	s.medium.out = &index
	_ = s.finish() // A buffer takes any write.
	return io.MultiReader(io.NewSectionReader(r, 0, whole), &index), s.medium.size
}

// LargestChunk returns the most bytes that any one chunk of a recording says that it unpacks to.
func LargestChunk(data []byte) int64 {
	s := newStore(0)
	s.medium = medium{file: bytes.NewReader(data), fileSize: int64(len(data)), size: int64(len(data))}
	var most uint64
	for offset := int64(prefixSize); ; {
		h, err := s.readHeader(offset)
		if err != nil {
			return int64(min(most, defaultLimit))
		}
		most, offset = max(most, h.raw, h.stored), offset+headerSize+int64(h.stored)
	}
}
