// Package recording is the .retick format: a run's branches, inputs, hashes and stored keyframes,
// as an append-only sequence of chunks in a file or in memory. docs/format.md defines the bytes.
//
// It knows nothing of worlds: a keyframe is bytes here, and nothing is ever stepped.
package recording

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
)

// Version is the format that this package writes, and the newest that it reads.
const Version = 1

const (
	magic      = "\x89RETICK\r\n\x1a\n\x00"
	prefixSize = 20 // the magic, the version and their checksum
	headerSize = 40
)

// Limits of the format.
const (
	ChunkSteps  = 256
	MaxBranches = 4096
	MaxStep     = 1 << 53 // Steps stay exact in JSON.
)

// The kinds of chunk.
const (
	kindMeta     = 'M'
	kindFiles    = 'F'
	kindBranch   = 'B'
	kindSteps    = 'S'
	kindKeyframe = 'K'
	kindProgram  = 'P'
	kindIndex    = 'I'
	kindEnd      = 'E'
)

// The flags of a chunk.
const (
	flagZstd    = 1
	flagInputs  = 2 // some step has inputs
	flagActions = 4 // some of those are an outside controller's
)

var le = binary.LittleEndian

// A header starts each chunk.
type header struct {
	kind, flags byte
	count       uint16
	branch      uint32
	step        int64
	stored, raw uint64 // the payload's bytes in the file, and once unpacked
	sum         uint32
}

func appendPrefix(dst []byte) []byte {
	dst = le.AppendUint32(append(dst, magic...), Version)
	return le.AppendUint32(dst, crc32.ChecksumIEEE(dst[len(dst)-16:]))
}

func (h header) put(b []byte) {
	b[0], b[1] = h.kind, h.flags
	le.PutUint16(b[2:], h.count)
	le.PutUint32(b[4:], h.branch)
	le.PutUint64(b[8:], uint64(h.step))
	le.PutUint64(b[16:], h.stored)
	le.PutUint64(b[24:], h.raw)
	le.PutUint32(b[32:], h.sum)
	le.PutUint32(b[36:], crc32.ChecksumIEEE(b[:36]))
}

func parseHeader(b []byte) (h header, ok bool) {
	return header{
		kind: b[0], flags: b[1], count: le.Uint16(b[2:]), branch: le.Uint32(b[4:]), step: int64(le.Uint64(b[8:])),
		stored: le.Uint64(b[16:]), raw: le.Uint64(b[24:]), sum: le.Uint32(b[32:]),
	}, le.Uint32(b[36:]) == crc32.ChecksumIEEE(b[:36])
}

// DamageError is a part of a recording that is not as it was written.
type DamageError struct {
	// Offset is the first byte of the damaged chunk.
	Offset int64
	Cause  string
}

func (e *DamageError) Error() string {
	return fmt.Sprintf("the recording is damaged at byte %d: %s", e.Offset, e.Cause)
}

func damage(offset int64, format string, args ...any) error {
	return &DamageError{Offset: offset, Cause: fmt.Sprintf(format, args...)}
}

// String says what the chunk holds.
func (h header) String() string {
	switch h.kind {
	case kindMeta:
		return "the config"
	case kindFiles:
		return "the input files"
	case kindProgram:
		return "the fingerprint of a program"
	case kindBranch:
		return "the entry of a branch"
	case kindSteps:
		return fmt.Sprintf("the log of steps %d to %d", h.step, h.step+int64(h.count))
	case kindKeyframe:
		return fmt.Sprintf("the keyframe of step %d", h.step)
	case kindIndex, kindEnd:
		return "the index"
	}
	return "a chunk of an unknown kind"
}
