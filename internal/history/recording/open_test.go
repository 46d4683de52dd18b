package recording

import (
	"bytes"
	"io"
	"testing"

	"github.com/retick/retick/rng"
)

type countingReader struct {
	io.ReaderAt
	bytes int
}

func (r *countingReader) ReadAt(b []byte, offset int64) (int, error) {
	r.bytes += len(b)
	return r.ReaderAt.ReadAt(b, offset)
}

func TestOpeningReadsAnIndexAndNotTheWholeFile(t *testing.T) {
	const steps = 50_000
	s, err := New(Meta{Model: "noise"}, 0)
	if err != nil {
		t.Fatal(err)
	}
	main, draws := s.Branches()[0], rng.NewKey(1).Stream()
	for step := range int64(steps) {
		if step%ChunkSteps == 0 {
			s.AddKeyframe(main, step, 0, func(dst []byte) []byte {
				for range 1000 {
					dst = le.AppendUint64(dst, draws.Uint64())
				}
				return dst
			})
		}
		s.Append(main, Inputs{}, false, uint64(step+1))
	}
	var file bytes.Buffer
	if _, err := s.Export(&file, nil); err != nil {
		t.Fatal(err)
	}
	// Without its last byte the file has no index, and is read from header to header.
	for cut, share := range []int{200, 100} {
		r := &countingReader{ReaderAt: bytes.NewReader(file.Bytes())}
		opened, err := Read(r, int64(file.Len()-cut), 0)
		if err != nil {
			t.Fatal(err)
		}
		hash, err := opened.Hash(opened.Branches()[0], 31_337)
		if err != nil || hash != 31_337 || opened.Branches()[0].End != steps || r.bytes > file.Len()/share {
			t.Errorf("got the hash %d and %v, after reading %d of %d bytes", hash, err, r.bytes, file.Len())
		}
	}
}
