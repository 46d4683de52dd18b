package kernel

import "slices"

// mostRanked is about where counting the smaller keys, which is quadratic, stops beating a quicksort.
// The kernel works 16 at a time.
const mostRanked = 32 * 16

// Sorter sorts short lists. It is scratch memory, for one goroutine.
type Sorter struct {
	places, keys, ranks [mostRanked]int32
	packed              []uint64
}

// Sort sorts places by ids[place]. Those must all differ, and not be negative.
func (s *Sorter) Sort(places, ids []int32) {
	if len(places) < 2 {
		return
	}
	if vector && len(places) <= mostRanked {
		for i, place := range places {
			s.places[i], s.keys[i] = place, ids[place]
		}
		rankAVX2(&s.ranks[0], s.keys[:len(places)])
		for i, rank := range s.ranks[:len(places)] {
			places[rank] = s.places[i]
		}
		return
	}
	s.packed = slices.Grow(s.packed[:0], max(len(places), mostRanked))
	for _, place := range places {
		s.packed = append(s.packed, uint64(ids[place])<<32|uint64(place))
	}
	slices.Sort(s.packed)
	for i, p := range s.packed {
		places[i] = int32(p)
	}
}
