package kernel

import "slices"

// mostRanked is about where counting the smaller IDs, which is quadratic, stops beating a quicksort.
const mostRanked = 512

// Sorter sorts short lists of distinct IDs. It is scratch memory, for one goroutine.
type Sorter struct{ ids, ranks [mostRanked + Slack]int32 }

// Sort sorts ids, which must all differ.
func (s *Sorter) Sort(ids []int32) {
	if !vector || len(ids) < 3 || len(ids) > mostRanked {
		slices.Sort(ids)
		return
	}
	n := copy(s.ids[:], ids)
	rankAVX2(&s.ranks[0], s.ids[:n])
	for i, rank := range s.ranks[:n] {
		ids[rank] = s.ids[i]
	}
}
