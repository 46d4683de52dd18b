package timeline

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"github.com/retick/retick/internal/history/recording"
)

const (
	defaultKeyframeMemory = 256 << 20
	defaultKeyframeEvery  = 256
	largeState            = 1 << 20
	maxKeyframes          = 1024 // Bounds the time to find one, however small the state.
)

// keyframes are the states in memory from which any step can be reached. They have all of the
// budget that the cursors' trails do not take, and those take at most half.
type keyframes struct {
	list  []recording.Keyframe // in order of branch name, then step
	bytes int64
}

func (h *history) budget() int64 {
	if h.opts.KeyframeMemory == 0 && h.config.MaxMemory > 0 {
		return min(h.config.MaxMemory/4, defaultKeyframeMemory)
	}
	return cmp.Or(h.opts.KeyframeMemory, defaultKeyframeMemory)
}

// copyCost returns about how many steps write as many bytes as one keyframe, as a power of two. It is
// over 1 where the state is mostly rings, such as a radio's with a long latency.
func (h *history) copyCost() int64 { return 1 << bits.Len(uint(h.stateSize/max(h.stepSize, 1)/2)) }

// room returns the bytes that keyframes may take.
func (h *history) room() int64 {
	room := h.budget()
	for _, c := range h.cursors {
		room -= c.trail.bytes
	}
	return room
}

// memorySpacing returns the steps between keyframes in memory. A large world's steps are slow to
// replay, and far slower than a copy, so it gets more of them.
func (h *history) memorySpacing() int64 {
	const dense = 16
	if h.opts.KeyframeEvery == 0 && h.stateSize > largeState {
		return max(dense, 2*h.copyCost())
	}
	return h.spacing()
}

// spacing returns the steps between keyframes in a file.
func (h *history) spacing() int64 {
	const bytesPerStep, widest = largeState / defaultKeyframeEvery, 1024
	if h.opts.KeyframeEvery > 0 {
		return h.opts.KeyframeEvery
	}
	steps := int64(defaultKeyframeEvery)
	for steps < widest && int64(h.stateSize) > steps*bytesPerStep {
		steps *= 2
	}
	return max(steps, 4*h.copyCost())
}

func (k *keyframes) search(b *recording.Branch, step int64) (int, bool) {
	return slices.BinarySearchFunc(k.list, step, func(f recording.Keyframe, step int64) int {
		return cmp.Or(cmp.Compare(f.Branch.Name, b.Name), cmp.Compare(f.Step, step))
	})
}

// before returns b's last keyframe that is not after that step, or nil.
func (k *keyframes) before(b *recording.Branch, step int64) *recording.Keyframe {
	for ; b != nil; b, step = b.Parent, min(step, b.Start) {
		if i, _ := k.search(b, step+1); i > 0 && k.list[i-1].Branch == b {
			return &k.list[i-1]
		}
	}
	return nil
}

// keepKeyframe adds the current state, which has the logged hash, in place of the least useful ones.
func (t *Timeline) keepKeyframe() {
	k, owner, budget := &t.keyframes, t.branch.Owner(t.step), t.room()
	if _, found := k.search(owner, t.step); found || int64(t.stateSize) > budget {
		return
	}
	var buffer []byte
	if len(k.list) == maxKeyframes || len(k.list) > 0 && k.bytes+int64(t.stateSize) > budget {
		buffer = k.remove(k.leastUseful(t))
	}
	buffer = t.Snapshot(buffer[:0])
	if int64(cap(buffer)) <= budget {
		k.shrink(t, budget-int64(cap(buffer)))
		i, _ := k.search(owner, t.step)
		k.list = slices.Insert(k.list, i, recording.Keyframe{Branch: owner, Step: t.step, Hash: t.Hash(), Snapshot: buffer})
		k.bytes += int64(cap(buffer))
	}
}

func (k *keyframes) shrink(t *Timeline, bytes int64) {
	for len(k.list) > 0 && k.bytes > bytes {
		k.remove(k.leastUseful(t))
	}
}

// leastUseful picks the keyframe whose loss leaves the smallest gap for its distance from the
// cursor. The square root keeps the far past reachable while the near past stays dense.
func (k *keyframes) leastUseful(t *Timeline) int {
	best, least := 0, math.Inf(1)
	for i, f := range k.list {
		from, to := f.Branch.Start, f.Branch.End
		if i > 0 && k.list[i-1].Branch == f.Branch {
			from = k.list[i-1].Step
		}
		if i+1 < len(k.list) && k.list[i+1].Branch == f.Branch {
			to = k.list[i+1].Step
		}
		distance := math.Abs(float64(t.step-f.Step)) + 1
		if t.branch.Owner(f.Step) != f.Branch {
			distance += float64(t.step - t.First())
		}
		if loss := float64(to-from) / math.Sqrt(distance); loss < least {
			best, least = i, loss
		}
	}
	return best
}

func (k *keyframes) remove(i int) []byte {
	buffer := k.list[i].Snapshot
	k.list, k.bytes = slices.Delete(k.list, i, i+1), k.bytes-int64(cap(buffer))
	return buffer
}

// dropAfter forgets b's own keyframes after that step.
func (k *keyframes) dropAfter(b *recording.Branch, step int64) {
	for i, _ := k.search(b, step+1); i < len(k.list) && k.list[i].Branch == b; {
		k.remove(i)
	}
}
