package binding

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"unsafe"
)

// HeaderSize is the size of an encoded [Header].
const HeaderSize = 48

// Header leads every call: three little-endian int64, then the name, padded with zeros.
type Header struct {
	// Handle names the object that is called. Zero is the engine itself.
	Handle          int64
	InSize, OutSize int64
	Name            []byte
}

// ParseHeader reads a header. Its name points into data.
func ParseHeader(data *[HeaderSize]byte) Header {
	word := func(i int) int64 { return int64(binary.LittleEndian.Uint64(data[8*i:])) }
	name, _, _ := bytes.Cut(data[24:], []byte{0})
	return Header{Handle: word(0), InSize: word(1), OutSize: word(2), Name: name}
}

// A message is a list of parts, each an 8-byte size and that many bytes, padded to a multiple of 8.
// The first part is JSON and the others are arrays.
func appendPart(message, part []byte) []byte {
	message = binary.LittleEndian.AppendUint64(message, uint64(len(part)))
	return append(append(message, part...), make([]byte, -len(part)&7)...)
}

func splitParts(message []byte) ([][]byte, error) {
	var parts [][]byte
	for len(message) >= 8 {
		size, rest := binary.LittleEndian.Uint64(message), message[8:]
		if size > uint64(len(rest)&^7) {
			break
		}
		parts, message = append(parts, rest[:size:size]), rest[(size+7)&^7:]
	}
	if len(message) > 0 || len(parts) == 0 {
		return nil, errors.New("the request is malformed")
	}
	return parts, nil
}

// request is the caller's side of a call. Its memory is valid only during that call.
type request struct {
	in  []byte // a message, or bare numbers in the calls that a step is made of
	out []byte // for results whose size the caller knows
}

// decodeAll reads the request's JSON into args, and returns the arrays after it.
func (r request) decodeAll(args any) ([][]byte, error) {
	parts, err := splitParts(r.in)
	if err != nil {
		return nil, err
	}
	return parts[1:], json.Unmarshal(parts[0], args)
}

// decode is decodeAll for a known number of arrays.
func (r request) decode(args any, count int) ([][]byte, error) {
	arrays, err := r.decodeAll(args)
	if err == nil && len(arrays) != count {
		err = fmt.Errorf("the request has %d arrays, not %d", len(arrays), count)
	}
	return arrays, err
}

// reply is an encoded result. A call without arrays may return its value bare instead.
type reply []byte

// newReply copies the arrays, so they may be a world's own for as long as its lock is held.
func newReply(value any, arrays ...[]byte) (reply, error) {
	sizes := make([]int, len(arrays))
	for i, array := range arrays {
		sizes[i] = len(array)
	}
	message, rooms, err := blankReply(value, sizes...)
	for i, room := range rooms {
		copy(room, arrays[i])
	}
	return message, err
}

// blankReply returns a reply with arrays of those many bytes, for the caller to fill.
func blankReply(value any, sizes ...int) (reply, [][]byte, error) {
	var head []byte
	if value != nil {
		var err error
		if head, err = json.Marshal(struct {
			Value any `json:"value"`
		}{value}); err != nil {
			return nil, nil, err
		}
	}
	total := 16 + len(head)
	for _, size := range sizes {
		total += 16 + size
	}
	message, rooms := appendPart(make([]byte, 0, total), head), make([][]byte, len(sizes))
	for i, size := range sizes {
		message = binary.LittleEndian.AppendUint64(message, uint64(size))
		rooms[i] = message[len(message):][:size:size]
		message = message[:len(message)+(size+7)&^7]
	}
	return message, rooms, nil
}

// cast views a slice of plain numbers as another kind, without copying.
func cast[To, From any](from []From) []To {
	size := len(from) * int(unsafe.Sizeof(*new(From))) / int(unsafe.Sizeof(*new(To)))
	if size == 0 {
		return nil
	}
	return unsafe.Slice((*To)(unsafe.Pointer(unsafe.SliceData(from))), size) //nolint:gosec // Within from.
}

// carve takes n numbers off the front of a buffer.
func carve[T any](buffer *[]byte, n int) []T {
	size := n * int(unsafe.Sizeof(*new(T)))
	front := (*buffer)[:size]
	*buffer = (*buffer)[size:]
	return cast[T](front)
}
