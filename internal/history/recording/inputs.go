package recording

import (
	"errors"
	"math"

	"github.com/retick/retick/sim"
)

// Inputs is what one step took. The first Inherited of them came from the branch's parent.
type Inputs struct {
	List      []sim.Input
	Inherited int
}

func appendInputs(dst []byte, inputs Inputs) []byte {
	dst = le.AppendUint32(le.AppendUint32(dst, uint32(len(inputs.List))), uint32(inputs.Inherited))
	for _, in := range inputs.List {
		for _, text := range [...]string{in.Kind, in.Key, in.Value, in.Sender} {
			dst = appendText(dst, text)
		}
		dst = le.AppendUint32(dst, uint32(len(in.Args)))
		for _, v := range in.Args {
			dst = le.AppendUint64(dst, math.Float64bits(v))
		}
		dst = le.AppendUint32(dst, uint32(len(in.Agents)))
		for _, id := range in.Agents {
			dst = le.AppendUint64(dst, uint64(id))
		}
	}
	return dst
}

func appendText(dst []byte, text string) []byte {
	return append(le.AppendUint32(dst, uint32(len(text))), text...)
}

var errShort = errors.New("a length runs past its end")

// A scanner reads a payload. Once it has run out it yields zeros, and err says so.
type scanner struct {
	rest []byte
	err  error
}

func (s *scanner) bytes(n uint64) []byte {
	if n > uint64(len(s.rest)) {
		s.rest, s.err = nil, errShort
		return nil
	}
	b := s.rest[:n]
	s.rest = s.rest[n:]
	return b
}

func (s *scanner) number(size uint64) uint64 {
	var b [8]byte
	copy(b[:], s.bytes(size))
	return le.Uint64(b[:])
}

func (s *scanner) text() string { return string(s.bytes(s.number(4))) }

// inputs reads one step's inputs, or with keep unset only passes over them.
func (s *scanner) inputs(keep bool) Inputs {
	count := s.number(4)
	inputs := Inputs{Inherited: int(min(s.number(4), count))}
	for ; count > 0 && s.err == nil; count-- {
		var parts [6][]byte
		for i, size := range [...]uint64{1, 1, 1, 1, 8, 8} {
			parts[i] = s.bytes(size * s.number(4))
		}
		if keep {
			inputs.List = append(inputs.List, sim.Input{
				Kind: string(parts[0]), Key: string(parts[1]), Value: string(parts[2]), Sender: string(parts[3]),
				Args: words(parts[4], math.Float64frombits), Agents: words(parts[5], func(v uint64) int64 { return int64(v) }),
			})
		}
	}
	return inputs
}

func words[T any](b []byte, convert func(uint64) T) []T {
	if len(b) == 0 {
		return nil
	}
	out := make([]T, len(b)/8)
	for i := range out {
		out[i] = convert(le.Uint64(b[8*i:]))
	}
	return out
}
