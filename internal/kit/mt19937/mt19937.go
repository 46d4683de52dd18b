// Package mt19937 is the 32-bit Mersenne Twister, with the seeding and the text form of libstdc++'s std::mt19937.
package mt19937

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

const (
	size   = 624
	middle = 397
)

// State is the generator, as plain data.
type State struct {
	words [size]uint32
	index uint32
}

// Seed starts the sequence of a seed.
func (s *State) Seed(seed uint32) {
	for i := range s.words {
		s.words[i] = seed
		seed = 1812433253*(seed^seed>>30) + uint32(i+1)
	}
	s.index = size
}

// Uint32 returns the next word.
func (s *State) Uint32() uint32 {
	if s.index >= size {
		s.twist()
	}
	y := s.words[s.index]
	s.index++
	y ^= y >> 11
	y ^= y << 7 & 0x9d2c5680
	y ^= y << 15 & 0xefc60000
	return y ^ y>>18
}

func (s *State) twist() {
	mixed := func(this, next, far uint32) uint32 {
		y := this&0x80000000 | next&0x7fffffff
		return far ^ y>>1 ^ -(y&1)&0x9908b0df
	}
	w := &s.words
	for i := range size - middle {
		w[i] = mixed(w[i], w[i+1], w[i+middle])
	}
	for i := size - middle; i < size-1; i++ {
		w[i] = mixed(w[i], w[i+1], w[i+middle-size])
	}
	w[size-1], s.index = mixed(w[size-1], w[0], w[middle-1]), 0
}

// Next returns where the next word comes from, for fetching it into the cache.
func (s *State) Next() *uint32 { return &s.words[s.index%size] }

// String returns the 624 words and the index, separated by spaces.
func (s *State) String() string {
	var text []byte
	for _, word := range s.words {
		text = append(strconv.AppendUint(text, uint64(word), 10), ' ')
	}
	return string(strconv.AppendUint(text, uint64(s.index), 10))
}

// Parse reads what String writes.
func Parse(text string) (State, error) {
	var s State
	fields := strings.Fields(text)
	if len(fields) != size+1 {
		return s, fmt.Errorf("an RNG state is %d words and an index, but this has %d numbers", size, len(fields))
	}
	var bits uint32
	for i, field := range fields {
		n, err := strconv.ParseUint(field, 10, 32)
		switch {
		case err != nil:
			return s, fmt.Errorf("number %d of the RNG state, %.24q, is not a 32-bit word", i+1, field)
		case i == size && n > size:
			return s, fmt.Errorf("the RNG state's index is %d; the most is %d", n, size)
		case i == size:
			s.index = uint32(n)
		default:
			s.words[i] = uint32(n)
			bits |= uint32(n)
		}
	}
	if bits == 0 {
		return s, errors.New("the RNG state is all zeros, which gives only zeros")
	}
	return s, nil
}
