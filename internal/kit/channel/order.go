package channel

import (
	"cmp"
	"slices"
)

// A timed is an agent's place, with a key that sorts by time and then by ID.
type timed struct {
	key   uint64
	place int32
}

func (t timed) time() uint32 { return uint32(t.key >> 32) }
func (t timed) id() int32    { return int32(t.key) }

// A timeOrder sorts agents by a time in the step.
type timeOrder struct {
	items, sorted []timed
	ends          []int32
}

func (o *timeOrder) add(time uint32, id, place int32) {
	o.items = append(o.items, timed{uint64(time)<<32 | uint64(id), place})
}

// sort is a bucket sort, which takes linear time since the times are mostly uniform.
func (o *timeOrder) sort() []timed {
	buckets := uint64(2 * len(o.items))
	o.sorted, o.ends = sized(o.sorted, len(o.items)), sized(o.ends, int(buckets)+1)
	sorted, ends := o.sorted, o.ends
	clear(ends)
	for _, item := range o.items {
		ends[item.key>>32*buckets>>32+1]++
	}
	var total, fullest int32
	for i, n := range ends {
		total, fullest = total+n, max(fullest, n)
		ends[i] = total
	}
	for _, item := range o.items {
		end := &ends[item.key>>32*buckets>>32]
		sorted[*end] = item
		*end++
	}
	if fullest > 32 { // Few slots make many equal times.
		slices.SortFunc(sorted, func(a, b timed) int { return cmp.Compare(a.key, b.key) })
		return sorted
	}
	for i := 1; i < len(sorted); i++ {
		for j := i; j > 0 && sorted[j].key < sorted[j-1].key; j-- {
			sorted[j], sorted[j-1] = sorted[j-1], sorted[j]
		}
	}
	return sorted
}
