package sim

import "github.com/retick/retick/internal/core/state"

// Ring is recent history: the last few slots pushed. Each slot is hashed only once, so write to it
// only in the step that pushes it, and let it share no slice with anything else.
type Ring[T any] struct {
	head     state.RingHead `sim:"-"`
	capacity int
	slots    []T `sim:",ring"`
}

// NewRing returns an empty ring that keeps that many slots, and at least one.
func NewRing[T any](capacity int) Ring[T] { return Ring[T]{capacity: capacity} }

// Len returns how many slots there are.
func (r *Ring[T]) Len() int { return len(r.slots) }

// Cap returns how many slots the ring keeps.
func (r *Ring[T]) Cap() int { return max(r.capacity, 1) }

// Push returns the new slot. Once the ring is full that is the oldest one, with its old contents,
// so that its slices can be used again. Overwrite all of it.
func (r *Ring[T]) Push() *T {
	if len(r.slots) < r.Cap() {
		r.slots = append(r.slots, *new(T))
	} else {
		r.head.Oldest = (r.head.Oldest + 1) % len(r.slots)
		r.head.Hashed = max(r.head.Hashed-1, 0)
	}
	return r.Back(0)
}

// Back returns the slot from that many pushes ago, where 0 is the newest, or nil if there is none.
func (r *Ring[T]) Back(age int) *T {
	if age < 0 || age >= len(r.slots) {
		return nil
	}
	i := r.head.Oldest - 1 - age
	if i < 0 {
		i += len(r.slots)
	}
	return &r.slots[i]
}
