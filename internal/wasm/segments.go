package wasm

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"slices"
)

const (
	wasmHeaderSize = 8
	dataSection    = 11
	// maxGap is the longest run of zeros that is written out.
	maxGap = 4096
)

// mergeSegments returns a module with the same memory in few data segments. Go's linker leaves out
// every run of zeros, which makes up to 100,000 segments whose addresses do not compress, and
// swell the gzipped engine. A module of any other shape than Go's is returned as it is.
func mergeSegments(module []byte) []byte {
	for at := wasmHeaderSize; at < len(module); {
		size, n := binary.Uvarint(module[at+1:])
		start := at + 1 + n
		if n <= 0 || size > uint64(len(module)-start) {
			break
		}
		end := start + int(size)
		if module[at] == dataSection {
			segments, ok := readSegments(module[start:end])
			if ok {
				segments, ok = join(segments)
			}
			if !ok {
				break
			}
			data := writeSegments(segments)
			out := binary.AppendUvarint(append([]byte{}, module[:at+1]...), uint64(len(data)))
			return append(append(out, data...), module[end:]...)
		}
		at = end
	}
	return module
}

type segment struct {
	address uint64
	data    []byte
}

// An active segment of memory 0 is its flags, "i32.const ADDRESS end", and its bytes after their count.
const segmentStart, addressEnd = "\x00\x41", 0x0b

func readSegments(section []byte) (segments []segment, ok bool) {
	number := func() uint64 {
		v, n := binary.Uvarint(section)
		ok = ok && n > 0
		section = section[max(n, 0):]
		return v
	}
	ok = true
	for count := number(); ok && count > 0; count-- {
		if section, ok = bytes.CutPrefix(section, []byte(segmentStart)); !ok {
			break
		}
		// The address is signed, but never negative.
		address, end, size := number(), number(), number()
		if address >= 1<<31 || end != addressEnd || size > uint64(len(section)) {
			return nil, false
		}
		segments, section = append(segments, segment{address, section[:size]}), section[size:]
	}
	return segments, ok && len(section) == 0
}

// join fills the gaps between segments that lie near each other. It fails if two overlap.
func join(segments []segment) (joined []segment, ok bool) {
	slices.SortStableFunc(segments, func(a, b segment) int { return cmp.Compare(a.address, b.address) })
	end := uint64(0)
	for _, s := range segments {
		if s.address < end {
			return nil, false
		}
		if len(joined) == 0 || s.address-end > maxGap {
			joined, end = append(joined, segment{address: s.address}), s.address
		}
		last := &joined[len(joined)-1]
		last.data = append(append(last.data, make([]byte, s.address-end)...), s.data...)
		end = s.address + uint64(len(s.data))
	}
	return joined, true
}

func writeSegments(segments []segment) []byte {
	out := binary.AppendUvarint(nil, uint64(len(segments)))
	for _, s := range segments {
		out = binary.AppendUvarint(append(out, segmentStart...), s.address)
		if last := len(out) - 1; out[last]&0x40 != 0 { // That bit would be the sign.
			out = append(out[:last], out[last]|0x80, 0)
		}
		out = append(binary.AppendUvarint(append(out, addressEnd), uint64(len(s.data))), s.data...)
	}
	return out
}
