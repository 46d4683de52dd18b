package neighbors

// A skin is the margin that lets lists outlast a step. It affects only speed.
type skin struct {
	width float64 // in the torus's units
	step  int64   // at which the lists were made
}

// Rough costs, in units of one listed pair tested in one step.
const (
	buildPerPoint = 30
	buildPerPair  = 2.5
)

// choose sets the width that makes a step cheapest, supposing that points keep their speed and that
// pairs grow with the volume searched. The old lists had that many pairs a point.
func (s *skin) choose(drift float64, step int64, radius, pairs float64, dims int) {
	speed := drift / float64(max(step-s.step, s.step-step, 1))
	reach := radius + s.width
	pairsAt := func(width float64) float64 {
		estimate := pairs
		for range dims {
			estimate = float64(estimate * ((radius + width) / reach))
		}
		return estimate
	}
	// The bounds keep memory in check, also where the estimate is poor.
	mostPairs, mostWidth := 4+float64(2*pairsAt(0)), reach+reach-radius
	best, least := 0.0, 0.0
	for steps := 1; steps <= 256; steps += 1 + steps/8 {
		width := float64(2.04 * speed * float64(steps-1))
		p := pairsAt(width)
		if p > mostPairs || width > mostWidth {
			break
		}
		if cost := p + (buildPerPoint+float64(buildPerPair*p))/float64(steps); steps == 1 || cost < least {
			best, least = width, cost
		}
	}
	s.width = best
}
