package recording

import (
	"cmp"
	"errors"
	"io"
	"maps"
	"slices"

	"github.com/retick/retick/sim"
)

// Keyframe is a state that is held outside the store.
type Keyframe struct {
	Branch   *Branch // its owner
	Step     int64
	Hash     uint64
	Snapshot []byte
}

// Export writes the whole recording, with extra keyframes beside the stored ones.
func (s *Store) Export(w io.Writer, extra []Keyframe) (int64, error) {
	dst, err := s.copyTo(w, extra)
	if err != nil {
		return 0, err
	}
	err = dst.finish()
	return dst.medium.fileSize, err
}

func (s *Store) copyTo(w io.Writer, extra []Keyframe) (*Store, error) {
	dst := newStore(s.limit)
	dst.meta, dst.medium = s.meta, medium{out: w, fileSize: prefixSize, size: prefixSize}
	if _, err := w.Write(appendPrefix(nil)); err != nil {
		return nil, err
	}
	if err := dst.enqueueMeta(); err != nil {
		return nil, err
	}
	for _, b := range s.branches {
		var parent *Branch
		if b.Parent != nil {
			parent = dst.branches[b.Parent.id]
		}
		twin := dst.addBranch(b.Name, parent, b.Start, b.Inherit)
		planned := maps.Clone(b.Planned)
		maps.DeleteFunc(planned, func(step int64, _ []sim.Input) bool { return step < b.End })
		dst.Plan(twin, planned)
		if err := s.copyBranch(b, dst, twin, extra); err != nil {
			return nil, err
		}
	}
	dst.mu.Lock()
	defer dst.mu.Unlock()
	dst.drain()
	return dst, dst.Err()
}

func (s *Store) copyBranch(b *Branch, dst *Store, twin *Branch, extra []Keyframe) error {
	keyframes := map[int64]Keyframe{}
	s.mu.Lock()
	s.drain()
	for _, e := range b.keyframes {
		keyframes[e.step] = Keyframe{}
	}
	s.mu.Unlock()
	for _, k := range extra {
		if k.Branch == b {
			keyframes[k.Step] = k
		}
	}
	for _, step := range slices.Sorted(maps.Keys(keyframes)) {
		k := keyframes[step]
		err := s.copySteps(b, dst, twin, step)
		if err == nil && k.Snapshot == nil {
			k.Snapshot, k.Hash, err = s.Keyframe(b, step)
			if errors.As(err, new(*DamageError)) && step > b.Start {
				continue // The steps before it make it again.
			}
		}
		if err = cmp.Or(err, dst.Err()); err != nil {
			return err
		}
		dst.AddKeyframe(twin, step, k.Hash, func(to []byte) []byte { return append(to, k.Snapshot...) })
	}
	if err := s.copySteps(b, dst, twin, b.End); err != nil {
		return err
	}
	dst.mu.Lock()
	defer dst.mu.Unlock()
	dst.seal(twin)
	return nil
}

// copySteps extends twin to that step.
func (s *Store) copySteps(b *Branch, dst *Store, twin *Branch, to int64) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	for step := twin.End; step < to && dst.Err() == nil; step++ {
		from, err := s.block(b, step)
		if err != nil {
			return err
		}
		inputs := from.inputs(step)
		dst.Append(twin, inputs, from.flags&flagActions != 0 && len(inputs.List) > 0, from.hashes[step-from.first])
	}
	return dst.Err()
}
