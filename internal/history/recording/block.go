package recording

import "errors"

// A block is consecutive steps of one branch, in memory.
type block struct {
	first  int64
	flags  byte
	hashes []uint64 // of the state that each step made
	ends   []int    // of each step's inputs in data
	data   []byte
}

func (b *block) end() int64 { return b.first + int64(len(b.hashes)) }

func (b *block) holds(step int64) bool { return step >= b.first && step < b.end() }

func (b *block) reset(first int64) {
	*b = block{first: first, hashes: b.hashes[:0], ends: b.ends[:0], data: b.data[:0]}
}

func (b *block) add(inputs Inputs, actions bool, hash uint64) {
	if len(inputs.List) > 0 {
		b.data = appendInputs(b.data, inputs)
		b.flags |= flagInputs
	}
	if actions {
		b.flags |= flagActions
	}
	b.hashes, b.ends = append(b.hashes, hash), append(b.ends, len(b.data))
}

// cut drops the steps from that one on.
func (b *block) cut(step int64) {
	n := step - b.first
	if n <= 0 {
		b.reset(step)
		return
	}
	b.hashes, b.ends, b.data = b.hashes[:n], b.ends[:n], b.data[:b.ends[n-1]]
	if len(b.data) == 0 {
		b.flags = 0
	}
}

// encoded returns the bytes of a step's inputs, which are none if it has none.
func (b *block) encoded(step int64) []byte {
	i := step - b.first
	if i == 0 {
		return b.data[:b.ends[0]]
	}
	return b.data[b.ends[i-1]:b.ends[i]]
}

func (b *block) inputs(step int64) Inputs {
	if s := (scanner{rest: b.encoded(step)}); len(s.rest) > 0 {
		return s.inputs(true)
	}
	return Inputs{}
}

// appendPayload writes the hashes, then for each step with inputs its place in the block and its inputs.
func (b *block) appendPayload(dst []byte) []byte {
	for _, hash := range b.hashes {
		dst = le.AppendUint64(dst, hash)
	}
	for i := range b.hashes {
		if data := b.encoded(b.first + int64(i)); len(data) > 0 {
			dst = append(le.AppendUint16(dst, uint16(i)), data...)
		}
	}
	return dst
}

// addPayload appends the steps of a chunk.
func (b *block) addPayload(h header, payload []byte) error {
	s := scanner{rest: payload}
	for range h.count {
		b.hashes = append(b.hashes, s.number(8))
	}
	for i := range h.count {
		if len(s.rest) >= 2 && le.Uint16(s.rest) == i && h.flags&flagInputs != 0 {
			s.bytes(2)
			start := s.rest
			s.inputs(false)
			b.data = append(b.data, start[:len(start)-len(s.rest)]...)
		}
		b.ends = append(b.ends, len(b.data))
	}
	b.flags |= h.flags &^ flagZstd
	if len(s.rest) > 0 {
		return errors.New("it holds more than its steps")
	}
	return s.err
}
