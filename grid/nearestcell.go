package grid

import "unsafe"

// NearestCell returns the cell nearest to an area's centre that passes the test, if any does.
// Of those equally near it picks one at random. The test may see a cell twice or not at all, so
// its answer must follow from the cell alone.
func (v *View[P, C, E, G]) NearestCell(a Area, test func(C) bool) (Pos, bool) {
	w, best := v.w, noHit
	failed := -1 // The last cell to fail, if cells are one byte. Most are alike, and a call costs more than a look.
	for reach := firstReach; ; reach *= 4 {
		w.scan(a, reach, func(r run) bool {
			cells := w.cells[r.first:][:r.n]
			for i := range cells {
				if byteOf(&cells[i]) == failed {
					continue
				}
				distance2 := Pos{r.offset.X + i, r.offset.Y}.length2()
				if distance2 > best.distance2 {
					continue
				}
				if !test(cells[i]) {
					failed = max(byteOf(&cells[i]), -1)
				} else if h := (hit{distance2, v.lot(a.center, int64(r.first+i)), int32(r.first + i)}); h.compare(best) < 0 {
					best = h
				}
			}
			return true
		})
		if best.settles(a, reach) {
			break
		}
	}
	if best == noHit {
		return Pos{}, false
	}
	return w.pos(int(best.at)), true
}

// byteOf returns the byte that is all of a cell, or -2 if cells have another size.
func byteOf[C any](c *C) int {
	if unsafe.Sizeof(*c) != 1 {
		return -2
	}
	return int(*(*byte)(unsafe.Pointer(c)))
}
