package kernel

// Solids is eight convex solids, one in each lane. Each is the part of a box that lies in a ball, or in
// an upright cylinder: the points p for which p.X² + p.Y² + Round*p.Z² - 2 p·Center + Outside <= 0.
// The vector kernel reads the fields by their offsets.
type Solids struct {
	Low, High, Center [3][8]float32
	Round, Outside    [8]float32
}

// Way is a segment from the origin, no longer than 1.
type Way [3]float32

// PierceError bounds the distance by which Pierce may misjudge a surface. Unlike the other kernels, its
// twins need not agree that near to one, so a caller must grow or shrink the solids by as much.
const PierceError = 0.002

// Pierce sets a bit in hits[i] for each solid that ways[i] touches.
func (s *Solids) Pierce(hits []uint8, ways []Way) {
	hits = hits[:len(ways)]
	if vector && len(ways) > 0 {
		pierceAVX2(&hits[0], &s.Low[0][0], &ways[0][0], len(ways))
		return
	}
	for i, w := range ways {
		var hit uint8
		for lane := range 8 {
			if s.pierces(lane, w) {
				hit |= 1 << lane
			}
		}
		hits[i] = hit
	}
}

func (s *Solids) pierces(lane int, w Way) bool {
	enter, exit := float32(0), float32(1)
	for axis, h := range w {
		low, high := s.Low[axis][lane], s.High[axis][lane]
		if h < 0 {
			low, high, h = -high, -low, -h
		}
		if high < 0 || low > h {
			return false
		}
		if low > 0 {
			enter = max(enter, low/h)
		}
		if high < h {
			exit = min(exit, high/h)
		}
	}
	a := float32(w[0]*w[0]) + float32(w[1]*w[1]) + float32(s.Round[lane]*w[2]*w[2])
	b := float32(w[0]*s.Center[0][lane]) + float32(w[1]*s.Center[1][lane]) + float32(w[2]*s.Center[2][lane])
	t := min(max(b/(a+1e-18), enter), exit)
	return enter <= exit && float32(t*(float32(a*t)-b-b))+s.Outside[lane] <= 0
}
