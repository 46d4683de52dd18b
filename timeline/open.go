package timeline

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/retick/retick/internal/core/state"
	"github.com/retick/retick/internal/history/recording"
	"github.com/retick/retick/sim"
)

// Load opens a recording or a checkpoint of one of the models, at its first step. Seek to [End] for
// its last. The timeline keeps data, which must not change.
//
// With [Options.NoHistory] it goes to the last step of "main" and keeps only that state.
func Load(data []byte, models []sim.Model, opts Options) (*Timeline, error) {
	store, err := recording.Read(bytes.NewReader(data), int64(len(data)), opts.MaxMemory)
	if err != nil {
		return nil, err
	}
	return fromStore(store, models, opts)
}

// Open is [Load] for a file, of which it reads only what it needs. The file is not changed: new
// steps and branches stay in memory. Close the timeline after use.
func Open(path string, models []sim.Model, opts Options) (*Timeline, error) {
	return openFile(path, false, models, opts)
}

// OpenAppend is [Open] that records new steps and branches in the file, after its last whole chunk.
// It fails if another writer has the file open.
func OpenAppend(path string, models []sim.Model, opts Options) (*Timeline, error) {
	if opts.NoHistory {
		return nil, ErrNoHistory
	}
	return openFile(path, true, models, opts)
}

func openFile(path string, writable bool, models []sim.Model, opts Options) (*Timeline, error) {
	store, err := recording.Open(path, writable, opts.MaxMemory)
	if err != nil {
		return nil, err
	}
	t, err := fromStore(store, models, opts)
	if err == nil && writable {
		err = store.StartAppending()
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", path, err), store.Close())
	}
	return t, nil
}

func fromStore(store *recording.Store, models []sim.Model, opts Options) (*Timeline, error) {
	meta := store.Meta()
	model, err := pickModel(meta, models)
	if err != nil {
		return nil, changedError{err}
	}
	h := historyOf(store, model, opts)
	if _, err := h.desc.Resolve(h.config.Values); err != nil {
		// Not wrapped: it is no fault of the caller's config.
		return nil, changedError{fmt.Errorf("the model's keys have changed since the recording was made: %s", err.Error())}
	}
	t, err := h.newCursor()
	if err != nil {
		return nil, err
	}
	if err := t.restoreFirst(); err != nil {
		return nil, err
	}
	if opts.NoHistory {
		return t, t.keepOnlyEnd()
	}
	return t, nil
}

func historyOf(store *recording.Store, model sim.Model, opts Options) *history {
	meta := store.Meta()
	h := &history{model: model, desc: model.Describe(), opts: opts, store: store, unproven: true}
	h.config = sim.Config{Values: map[string]string{}, Files: meta.Files, Workers: opts.Workers, MaxMemory: opts.MaxMemory}
	for key, value := range meta.Config {
		// A model may tell a default from a value that was given, and may drop a key that nobody gave.
		if p, err := h.desc.Param(key); err == nil && p.Default != value || slices.Contains(meta.Given, key) {
			h.config.Values[key] = value
		}
	}
	if h.opts.NoHistory = false; opts.KeyframeEvery == 0 {
		h.opts.KeyframeEvery = max(meta.KeyframeEvery, 0)
	}
	return h
}

func pickModel(meta recording.Meta, models []sim.Model) (sim.Model, error) {
	var names, revisions []string
	for _, m := range models {
		d := m.Describe()
		if d.Name == meta.Model && d.Revision == meta.Revision {
			return m, nil
		}
		if names = append(names, d.Name); d.Name == meta.Model {
			revisions = append(revisions, fmt.Sprint(d.Revision))
		}
	}
	if len(revisions) > 0 {
		return nil, fmt.Errorf("the recording is of revision %d of %s, and this build has revision %s; it was made by %.200q",
			meta.Revision, meta.Model, strings.Join(revisions, ", "), meta.Build)
	}
	return nil, fmt.Errorf("the recording is of the model %.80q, and this build has only %s; it was made by %.200q",
		meta.Model, strings.Join(names, ", "), meta.Build)
}

func (t *Timeline) restoreFirst() error {
	t.branch, t.step, t.target = t.store.Branches()[0], t.First(), t.First()
	snapshot, hash, err := t.store.Keyframe(t.branch, t.step)
	if err != nil {
		return err
	}
	if err := t.load(snapshot); errors.Is(err, state.ErrMisfit) {
		return changedError{err}
	} else if err != nil {
		return fmt.Errorf("the recording's first state is not valid: %w", err)
	}
	t.firstHash = hash
	t.measure(snapshot)
	return t.check()
}

func (t *Timeline) keepOnlyEnd() error {
	if err := t.CheckAgreement(context.Background(), nil); err != nil {
		return err
	}
	if err := t.Seek(context.Background(), End, nil); err != nil {
		return err
	}
	warnings := t.Warnings()
	t.opts.NoHistory = true
	err := t.Restart(t.step, nil)
	t.warnings = warnings
	return err
}
