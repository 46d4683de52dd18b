package kernel

// Sweep finds the pairs within reach among points sorted into rows of cells. Coordinates are on a
// torus of side 2³², so a wrapping subtraction gives the nearest image.
type Sweep struct {
	// These have an element for each point, and Slack more. Cell is the point's place in its row.
	X, Y, Z, Name, Cell []int32
	// Start[row+cell] is the first point of a cell.
	Start []int32
	// Rows[:NumRows] are the rows to search, as offsets into Start. The first is the points' own.
	Rows    [9]int32
	NumRows int
	// Both also pairs a point with those before it in its own row.
	Both   bool
	Reach2 float32
}

// Run pairs each point from lo up to hi with those in reach in the three cells about it in each row,
// and writes their names to a and b. It stops early at a point whose pairs might not fit. It returns
// the next point and the number of pairs written.
func (s *Sweep) Run(lo, hi int, a, b []int32) (next, n int) {
	if vector && len(a) > 0 {
		return sweepAVX2(&s.X[0], &s.Y[0], &s.Z[0], &s.Name[0], &s.Cell[0], &s.Start[0], s.Rows[:s.NumRows],
			OneIf(s.Both), s.Reach2, lo, hi, a, &b[:len(a)][0])
	}
	return s.portable(lo, hi, a, b)
}

func (s *Sweep) portable(lo, hi int, a, b []int32) (next, n int) {
	for i := lo; i < hi; i++ {
		end, cell := n, s.Cell[i]
		for k, row := range s.Rows[:s.NumRows] {
			from, to := int(s.Start[row+cell-1]), int(s.Start[row+cell+2])
			if k == 0 {
				if s.Both {
					end = s.scan(i, from, i, a, b, end)
				}
				from = i + 1
			}
			end = s.scan(i, from, to, a, b, end)
		}
		if end < 0 {
			return i, n
		}
		n = end
	}
	return hi, n
}

// scan returns the new number of pairs, or -1 once there is no room.
func (s *Sweep) scan(i, from, to int, a, b []int32, n int) int {
	if n < 0 || n+to-from+Slack > len(a) {
		return -1
	}
	x, y, z, name := s.X[i], s.Y[i], s.Z[i], s.Name[i]
	xs, ys, zs, names := s.X[from:to], s.Y[from:to], s.Z[from:to], s.Name[from:to]
	for j := range xs {
		dx, dy, dz := float32(xs[j]-x), float32(ys[j]-y), float32(zs[j]-z)
		a[n], b[n] = name, names[j]
		n += OneIf(float32(dx*dx)+float32(dy*dy)+float32(dz*dz) <= s.Reach2)
	}
	return n
}
