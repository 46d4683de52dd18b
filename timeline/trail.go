package timeline

import "github.com/retick/retick/internal/history/recording"

// A trail is the dense keyframes just behind one cursor, which make playing backwards smooth. A
// replay that serves a small step back pushes them, and the following steps back pop them.
type trail struct {
	stack  []recording.Keyframe // in order of step; the buffers past its length are spare
	bytes  int64
	stride int64 // of the step back under way, or zero
}

func (r *trail) top() *recording.Keyframe {
	if len(r.stack) == 0 {
		return nil
	}
	return &r.stack[len(r.stack)-1]
}

// dropAfter pops all that is not on the way to that step of b.
func (r *trail) dropAfter(b *recording.Branch, step int64) {
	for k := r.top(); k != nil && (k.Step > step || b.Owner(k.Step) != k.Branch); k = r.top() {
		r.stack = r.stack[:len(r.stack)-1]
	}
}

func (r *trail) budget(t *Timeline) int64 { return t.budget() / 2 / int64(max(len(t.cursors), 1)) }

// spacing returns how far apart to push keyframes on the way to target, for a cursor that is
// moving back by stride at a time, or zero for none.
func (r *trail) spacing(t *Timeline, target, stride int64) int64 {
	if stride == 0 {
		return 0
	}
	slots := min(r.budget(t)/int64(t.stateSize+t.stateSize/8+1), maxKeyframes)
	if k := r.top(); k != nil && k.Step < t.step-t.spacing() { // It was left by play somewhere else.
		r.stack = r.stack[:0]
	}
	free, stops := slots-int64(len(r.stack)), (target-t.step)/stride
	switch {
	case free <= 0:
		return 0
	case stops <= free:
		return stride
	}
	// Half of the slots are left for filling in between these, later.
	return stride * (stops/(max(free/2, 1)+1) + 1)
}

func (r *trail) push(t *Timeline) {
	if k := r.top(); k != nil && k.Step >= t.step {
		return
	}
	n := len(r.stack)
	if n == cap(r.stack) {
		r.stack = append(r.stack, recording.Keyframe{})
	}
	k := &r.stack[:n+1][n]
	r.bytes -= int64(cap(k.Snapshot))
	*k = recording.Keyframe{Branch: t.branch.Owner(t.step), Step: t.step, Snapshot: t.Snapshot(k.Snapshot[:0])}
	if r.bytes+int64(cap(k.Snapshot)) > r.budget(t) {
		r.stack, k.Snapshot = r.stack[:n], nil
		return
	}
	r.stack, r.bytes = r.stack[:n+1], r.bytes+int64(cap(k.Snapshot))
	t.keyframes.shrink(t, t.room())
}
