// Package rng makes random draws that are a pure function of what they are for.
//
// A draw is a hash of a seed, a purpose, a step, an agent and a draw number. No stream is shared,
// so the order in which agents are visited does not matter, there is no generator to save, and
// adding draws for one purpose leaves all others as they were.
//
// The package touches no clock, file or network, and keeps no state. It is not for secrets.
package rng

import "math/bits"

// Key names a family of draws. Narrow it with For and At, then draw from its Stream.
type Key uint64

// Odd increments, one for each way of deriving from a key, so that a child never equals a draw.
const (
	drawStride  = 0x9e3779b97f4a7c15
	childStride = 0xd1b54a32d192ed03
	byteStride  = 0xaef17502108ef2d9
)

// mix is the bijective finaliser of SplitMix64.
func mix(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// NewKey returns the root key of a seed.
func NewKey(seed int64) Key { return Key(mix(uint64(seed) + drawStride)) }

// For returns the key of one purpose, such as "spawn".
func (k Key) For(purpose string) Key {
	h := uint64(k)
	for i := range len(purpose) {
		h = bits.RotateLeft64((h+uint64(purpose[i])+1)*byteStride, 29)
	}
	return Key(mix(h + byteStride))
}

// At returns the key of one step, agent or cell.
func (k Key) At(n int64) Key { return Key(mix(uint64(k) + (uint64(n)+1)*childStride)) }

// Stream returns the key's draws, from the first.
func (k Key) Stream() *Stream { return &Stream{uint64(k)} }

// Stream is the sequence of draws under one key. It is plain data, so a state may hold one.
type Stream struct{ counter uint64 }

// Uint64 returns 64 uniform bits.
func (s *Stream) Uint64() uint64 {
	s.counter += drawStride
	return mix(s.counter)
}

// Float64 returns a uniform number in [0, 1).
func (s *Stream) Float64() float64 { return float64(float64(int64(s.Uint64()>>11)) * 0x1p-53) }

// Range returns a uniform number between lo and hi.
func (s *Stream) Range(lo, hi float64) float64 {
	lo, hi = float64(lo), float64(hi) // Once inlined, a caller's product could otherwise fuse with these sums.
	return lo + float64((hi-lo)*s.Float64())
}

// Chance reports true with probability p.
func (s *Stream) Chance(p float64) bool { return s.Float64() < p }

// IntN returns a uniform integer in [0, n), with a bias under n/2⁶⁴. It panics unless n > 0.
func (s *Stream) IntN(n int) int {
	if n <= 0 {
		panic("rng: IntN needs n > 0")
	}
	hi, _ := bits.Mul64(s.Uint64(), uint64(n))
	return int(hi)
}

// Shuffle puts items in a uniformly random order.
func Shuffle[T any](s *Stream, items []T) {
	for i := len(items) - 1; i > 0; i-- {
		j := s.IntN(i + 1)
		items[i], items[j] = items[j], items[i]
	}
}
