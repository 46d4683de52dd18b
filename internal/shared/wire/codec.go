package wire

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"strconv"
)

// Append adds a message to a packet: its kind, then its JSON and its payload, each after its size
// as a uvarint. It panics on a number that is not finite; [sim.Description.CheckInput] refuses those.
func Append(packet []byte, m Message) []byte {
	fields, err := json.Marshal(m)
	if err != nil {
		panic(fmt.Sprintf("wire: cannot encode %T: %v", m, err))
	}
	var data []byte
	if p := payload(m); p != nil {
		data = *p
	}
	return appendBlock(appendBlock(append(packet, m.kind()), fields), data)
}

func appendBlock(packet, block []byte) []byte {
	return append(binary.AppendUvarint(packet, uint64(len(block))), block...)
}

// Messages yields the messages of a packet, and ends after an error. Payloads share its memory.
func Messages(packet []byte) iter.Seq2[Message, error] {
	return func(yield func(Message, error) bool) {
		for rest := packet; ; {
			m, after, err := decode(rest)
			if rest = after; !yield(m, err) || len(rest) == 0 {
				return
			}
		}
	}
}

func decode(packet []byte) (m Message, rest []byte, err error) {
	if len(packet) == 0 {
		return nil, nil, errors.New("the packet is empty")
	}
	kind := packet[0]
	if m = blank(kind); m == nil {
		return nil, nil, fmt.Errorf("%q is no kind of message", kind)
	}
	fields, rest, fieldsWhole := cutBlock(packet[1:])
	data, rest, dataWhole := cutBlock(rest)
	if !fieldsWhole || !dataWhole {
		return nil, nil, fmt.Errorf("a message of kind %q is cut short", kind)
	}
	if err := json.Unmarshal(fields, m); err != nil {
		return nil, nil, fmt.Errorf("a message of kind %q: %w", kind, err)
	}
	if len(data) > 0 {
		p := payload(m)
		if p == nil {
			return nil, nil, fmt.Errorf("a message of kind %q has no payload", kind)
		}
		*p = data
	}
	return m, rest, nil
}

func cutBlock(packet []byte) (block, rest []byte, ok bool) {
	size, n := binary.Uvarint(packet)
	if n <= 0 || size > uint64(len(packet)-n) {
		return nil, nil, false
	}
	return packet[n:][:size], packet[n:][size:], true
}

// Hash is a state hash. It travels as 16 hex digits, since JavaScript's numbers are too short.
type Hash uint64

func (h Hash) String() string { return fmt.Sprintf("%016x", uint64(h)) }

// MarshalText implements [encoding.TextMarshaler].
func (h Hash) MarshalText() ([]byte, error) { return []byte(h.String()), nil }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (h *Hash) UnmarshalText(text []byte) error {
	v, err := strconv.ParseUint(string(text), 16, 64)
	if err != nil || len(text) != 16 {
		return fmt.Errorf("the hash %.20q is not 16 hex digits", text)
	}
	*h = Hash(v)
	return nil
}
