package radio

import "github.com/retick/retick/internal/kit/kernel"

// blocks reports whether an obstacle is on a separate link. It looks from the lower ID, so that
// rounding cannot block one direction alone.
func (r *Radio) blocks(s *Slot, a, b int32) bool {
	if r.Obstacles == nil {
		return false
	}
	from := s.Position[min(a, b)]
	return r.Obstacles.Blocks(from, r.Box.Offset(from, s.Position[max(a, b)]))
}

func (r *Radio) blockedPairs(pairs *kernel.Batch) kernel.Mask {
	blocked := pairs.Mask
	for i := range pairs.Mask.All() {
		blocked.ClearIf(i, !r.blocks(r.slot, pairs.A[i], pairs.B[i]))
	}
	return blocked
}
