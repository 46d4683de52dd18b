package rl

import (
	"math"
	"slices"
)

// nearestPeers returns the indices of up to k entries of s.peers, by distance and then by sender.
func (s *scratch) nearestPeers(k int) []int {
	s.keys = s.keys[:0]
	for i := range s.peers {
		offset := &s.peers[i].Offset
		s.keys = append(s.keys, math.Float64bits(offset.Dot(*offset)))
	}
	return s.nearest(s.keys, k)
}

// nearest returns the indices of the k least keys, in order, and of equal ones the first first.
// A key is the bits of a squared distance, since floats that are not negative are in that order.
func (s *scratch) nearest(keys []uint64, k int) []int {
	const fewKeys = 16
	n := len(keys)
	s.near = slices.Grow(s.near[:0], max(n, 8))
	near := s.near[:n]
	switch k = min(k, n); {
	case n <= 8 && sortEight(keys, (*[8]int)(s.near[:8])):
	case n <= fewKeys: // Counting ranks has no branch to mispredict.
		for i, key := range keys {
			rank := uint64(0)
			for _, other := range keys[:i] {
				rank += (other - key - 1) >> 63
			}
			for _, other := range keys[i+1:] {
				rank += (other - key) >> 63
			}
			near[rank] = i
		}
	default: // An insertion sort that keeps only the first k in order.
		for i, key := range keys {
			at := min(i, k)
			for ; at > 0 && key < keys[near[at-1]]; at-- {
				near[at] = near[at-1]
			}
			near[at] = i
		}
	}
	return near[:k]
}

// sortEight is a sorting network, which runs in registers. Each key carries its index in place of its
// last three bits, so it reports false if two keys differ in no others.
func sortEight(keys []uint64, order *[8]int) bool {
	const last = 1<<63 - 64
	tagged := [8]uint64{last, last + 8, last + 16, last + 24, last + 32, last + 40, last + 48, last + 56}
	for i, key := range keys {
		tagged[i&7] = key&^7 | uint64(i)
	}
	a, c := ordered(tagged[0], tagged[2])
	b, d := ordered(tagged[1], tagged[3])
	e, g := ordered(tagged[4], tagged[6])
	f, h := ordered(tagged[5], tagged[7])
	a, e = ordered(a, e)
	b, f = ordered(b, f)
	c, g = ordered(c, g)
	d, h = ordered(d, h)
	a, b = ordered(a, b)
	c, d = ordered(c, d)
	e, f = ordered(e, f)
	g, h = ordered(g, h)
	c, e = ordered(c, e)
	d, f = ordered(d, f)
	b, e = ordered(b, e)
	d, g = ordered(d, g)
	b, c = ordered(b, c)
	d, e = ordered(d, e)
	f, g = ordered(f, g)
	order[0], order[1], order[2], order[3] = int(a&7), int(b&7), int(c&7), int(d&7)
	order[4], order[5], order[6], order[7] = int(e&7), int(f&7), int(g&7), int(h&7)
	return a^b > 7 && b^c > 7 && c^d > 7 && d^e > 7 && e^f > 7 && f^g > 7 && g^h > 7
}

func ordered(a, b uint64) (least, most uint64) { return min(a, b), max(a, b) }
