package recording

import (
	"bytes"
	"errors"
	"hash/crc32"
	"io"
	"runtime"
	"slices"
	"sync"

	"github.com/klauspost/compress/zstd"
)

// window is the most history that a chunk's zstd frame may need.
const window = 1 << 20

// The options are constants that the library accepts, so these cannot fail.
var (
	encoder = sync.OnceValue(func() *zstd.Encoder {
		e, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderCRC(false),
			zstd.WithWindowSize(window), zstd.WithEncoderConcurrency(min(runtime.GOMAXPROCS(0), 4)))
		return e
	})
	decoder = sync.OnceValue(func() *zstd.Decoder {
		d, _ := zstd.NewReader(nil, zstd.WithDecodeAllCapLimit(true), zstd.WithDecoderMaxWindow(8*window))
		return d
	})
)

// pack appends a whole chunk to dst.
func pack(dst []byte, h header, payload []byte, compress bool) []byte {
	const leastWorthCompressing = 128
	start := len(dst)
	dst = append(dst, make([]byte, headerSize)...)
	body := len(dst)
	h.flags &^= flagZstd
	onlyHashes := h.kind == kindSteps && h.flags&flagInputs == 0
	if compress && !onlyHashes && len(payload) >= leastWorthCompressing {
		dst = encoder().EncodeAll(payload, dst)
		h.flags |= flagZstd
	}
	if h.flags&flagZstd == 0 || len(dst)-body >= len(payload) {
		dst = append(dst[:body], payload...)
		h.flags &^= flagZstd
	}
	h.stored, h.raw, h.sum = uint64(len(dst)-body), uint64(len(payload)), crc32.ChecksumIEEE(dst[body:])
	h.put(dst[start:])
	return dst
}

// unpack decompresses a payload that claims to hold size bytes, into dst's memory.
func unpack(dst, stored []byte, size int) ([]byte, error) {
	var err error
	if size <= cap(dst) || size <= 64*len(stored) {
		dst, err = decoder().DecodeAll(stored, slices.Grow(dst[:0], size+16))
	} else {
		dst, err = unpackSlowly(stored, size)
	}
	if err == nil && len(dst) != size {
		err = errors.New("it is not of the size that its header gives")
	}
	return dst, err
}

// unpackSlowly allocates only as the bytes turn up, for a claim too large to take on trust.
func unpackSlowly(stored []byte, size int) ([]byte, error) {
	r, err := zstd.NewReader(bytes.NewReader(stored), zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(8*window))
	if err != nil {
		return nil, err
	}
	defer r.Close()
	return io.ReadAll(io.LimitReader(r, int64(size)+1))
}
