package neighbors

// Builds counts the times that the lists were made, so that a caller can keep something for each
// listed pair until they change. It is 0 for points that are too few to need lists.
func (ix *Index) Builds() int64 { return ix.builds }

// Leeway returns about how far a point can move before the lists are made anew.
func (ix *Index) Leeway() float64 { return ix.skin.width / 2 / ix.scale }

// List returns the places of a task's pairs, in the order of a scan.
func (ix *Index) List(task int) (a, b []int32) { return ix.lists[task].a, ix.lists[task].b }
