package timeline

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"runtime"
	"slices"
	"sync"

	"github.com/retick/retick/internal/core/buildinfo"
	"github.com/retick/retick/internal/history/recording"
)

// Checkpoint returns a recording of the current state alone, which [Load] opens.
func (t *Timeline) Checkpoint() ([]byte, error) {
	var out bytes.Buffer
	_, err := t.writeCheckpoint(&out)
	return out.Bytes(), err
}

func (t *Timeline) writeCheckpoint(w io.Writer) (int64, error) {
	if t.salvaged != nil {
		return 0, t.disagreement
	}
	if err := t.heal(); err != nil {
		return 0, err
	}
	t.stamp()
	meta := t.store.Meta()
	meta.Build = build()
	store, err := recording.New(meta, t.step)
	if err != nil {
		return 0, err
	}
	return store.Export(w, []recording.Keyframe{{Branch: store.Branches()[0], Step: t.step, Hash: t.Hash(), Snapshot: t.Snapshot(nil)}})
}

// WriteTo writes the whole history, with all its branches, as a recording.
func (t *Timeline) WriteTo(w io.Writer) (int64, error) {
	if t.opts.NoHistory {
		return t.writeCheckpoint(w)
	}
	t.stamp()
	return t.store.Export(w, t.unstored())
}

// unstored returns the states in memory that are worth a place in a file.
func (t *Timeline) unstored() []recording.Keyframe {
	var all []recording.Keyframe
	for _, k := range t.keyframes.list {
		last := t.store.KeyframeBefore(k.Branch, k.Step)
		if n := len(all); n > 0 && all[n-1].Branch == k.Branch {
			last = max(last, all[n-1].Step)
		}
		if k.Step/t.spacing() > last/t.spacing() {
			all = append(all, k)
		}
	}
	if t.spoiled == nil && t.salvaged == nil && t.step == t.branch.End && t.step > t.First() {
		all = append(all, recording.Keyframe{Branch: t.branch.Owner(t.step), Step: t.step, Hash: t.Hash(), Snapshot: t.Snapshot(nil)})
	}
	return all
}

// Record writes the history so far to a file, and then adds each new step and branch to it, within
// a second. It refuses a file that exists, with [io/fs.ErrExist], unless told to overwrite it. If a
// write fails, the file stays valid up to its last whole chunk and the timeline takes no new step.
func (t *Timeline) Record(path string, overwrite bool) error {
	if err := t.needHistory(); err != nil {
		return err
	}
	t.stamp()
	store, err := t.store.Record(path, overwrite, t.unstored())
	if err != nil {
		return err
	}
	old := t.store
	t.store, t.keyframes, t.changes, t.grown = store, keyframes{}, nil, false
	for _, c := range t.cursors {
		c.branch, c.trail = store.Find(c.branch.Name), trail{}
	}
	return old.Close()
}

// Flush returns once every step so far would survive the death of this process. It costs one
// write, and nothing on a timeline that is not being recorded. It waits for the disk only under [Options.Sync].
func (t *Timeline) Flush() error { return t.store.Flush(t.opts.Sync) }

// Close gives up the cursor. Closing a history's last one completes and releases its file.
func (t *Timeline) Close() error {
	if t.closed {
		return nil
	}
	if t.release(); len(t.cursors) > 0 {
		return nil
	}
	var err error
	if t.store.Recording() && t.grown && t.spoiled == nil && t.step == t.branch.End && t.store.KeyframeBefore(t.branch, t.step) != t.step {
		err = t.storeKeyframe() // The end is where a recording is most often opened.
	}
	return errors.Join(err, t.store.Close())
}

func (t *Timeline) release() {
	t.closed, t.trail = true, trail{}
	t.cursors = slices.DeleteFunc(t.cursors, func(c *Timeline) bool { return c == t })
}

func (t *Timeline) storeKeyframe() (err error) {
	defer contain(&err)
	// A world that its owner has overwritten, ahead of a Restart, is not the logged state.
	t.hashed = false
	logged, err := t.hashAt(t.branch, t.step)
	if err == nil && t.Hash() == logged {
		t.store.AddKeyframe(t.branch, t.step, logged, t.Snapshot)
	}
	return err
}

func (h *history) meta() (recording.Meta, error) {
	resolved, err := h.desc.Resolve(h.config.Values)
	return recording.Meta{
		Model: h.desc.Name, Revision: h.desc.Revision, Config: resolved, Given: slices.Sorted(maps.Keys(h.config.Values)),
		Files: h.config.Files, KeyframeEvery: h.opts.KeyframeEvery, Build: build(),
	}, err
}

// Build names the engine that started the history: its version, Go release and platform.
func (t *Timeline) Build() string { return t.store.Meta().Build }

var build = sync.OnceValue(func() string {
	return fmt.Sprintf("retick %s %s %s/%s", buildinfo.String(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
})
