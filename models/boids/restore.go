package boids

import (
	"fmt"
	"math"

	"github.com/retick/retick/space"
)

// rebuild checks the birds, which may have come from a file, and fills the caches.
func rebuild(c *context, s *state) error {
	if len(s.Birds) != c.Params.Birds {
		return fmt.Errorf("there are %d birds, not %d", len(s.Birds), c.Params.Birds)
	}
	half := c.Params.Size / 2
	if s.bins == nil {
		s.bins = space.NewBins(space.Box{Half: half, Periodic: true}, c.Params.Vision, len(s.Birds))
		s.order = make([]int, len(s.Birds))
	}
	for i, b := range s.Birds {
		if !(math.Abs(b.Position.X) <= half && math.Abs(b.Position.Y) <= half && b.Velocity.Len() < 2) {
			return fmt.Errorf("bird %d cannot be at %v with velocity %v", i, b.Position, b.Velocity)
		}
		s.bins.Move(i, b.Position)
	}
	return nil
}
