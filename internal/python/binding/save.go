package binding

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/retick/retick/internal/history/recording"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/timeline"
)

// checkpoint schedules what is pending in the checkpoint, so that any reader resumes exactly.
func (s *simulation) checkpoint(request) (any, error) {
	data, err := s.timeline.Checkpoint()
	if err != nil {
		return nil, fault{"simulation", err}
	}
	if len(s.pending) == 0 {
		return newReply(nil, data)
	}
	return s.withPending(data, recording.Main)
}

// withPending returns a recording with what is pending scheduled at the end of a branch.
func (s *simulation) withPending(data []byte, branch string) (any, error) {
	t, err := timeline.Load(data, []sim.Model{s.timeline.Model()}, timeline.Options{Workers: s.Workers, MaxMemory: s.memoryLimit()})
	if err == nil {
		err = t.SeekBranch(context.Background(), branch, timeline.End, nil)
	}
	if err == nil {
		err = t.Schedule(map[int64][]sim.Input{t.Current(): s.pending})
	}
	if err != nil {
		return nil, err
	}
	return written(t)
}

func (s *simulation) recording(r request) (any, error) {
	if !s.History {
		return s.checkpoint(r)
	}
	branch := s.timeline.Branch()
	if len(s.pending) == 0 || s.timeline.Current() < branch.End { // In the past, no branch has begun for them yet.
		return written(s.timeline)
	}
	var data bytes.Buffer
	if _, err := s.timeline.WriteTo(&data); err != nil {
		return nil, orKind("simulation", err)
	}
	return s.withPending(data.Bytes(), branch.Name)
}

func written(t *timeline.Timeline) (any, error) {
	var data bytes.Buffer
	if _, err := t.WriteTo(&data); err != nil {
		return nil, orKind("simulation", err)
	}
	return newReply(nil, data.Bytes())
}

func (s *simulation) restore(r request) (any, error) {
	parts, err := r.decode(&struct{}{}, 1)
	if err != nil {
		return nil, err
	}
	t, pending, err := lastState(bytes.Clone(parts[0]), s.timeline.Model(), s.options)
	if err != nil {
		return nil, fault{"recording", fmt.Errorf("cannot restore: %w", err)}
	}
	s.attach(t)
	s.pending = pending
	return nil, nil
}

// lastState starts a new timeline where a recording ends, and returns the inputs scheduled there.
func lastState(data []byte, model sim.Model, o options) (*timeline.Timeline, []sim.Input, error) {
	store, err := recording.Read(bytes.NewReader(data), int64(len(data)), o.memoryLimit())
	if err != nil {
		return nil, nil, err
	}
	if theirs, ours := store.Meta().Model, model.Describe().Name; theirs != ours {
		return nil, nil, fmt.Errorf("the checkpoint is of %.40q, and this simulation is of %s", theirs, ours)
	}
	t, err := timeline.Load(data, []sim.Model{model}, o.forTimeline())
	if err == nil {
		err = t.Seek(context.Background(), timeline.End, nil)
	}
	if err != nil {
		return nil, nil, err
	}
	// A file that was cut short is worth opening for what it has, but is no checkpoint.
	if warnings := t.Warnings(); len(warnings) > 0 {
		return nil, nil, errors.New(warnings[0])
	}
	return t, store.Branches()[0].Planned[t.Current()], t.Restart(t.Current(), nil)
}

func (e *Engine) load(r request) (any, error) {
	var args struct {
		options
		History *bool `json:"history"` // Nil keeps what the file has.
		Path    string
	}
	if _, err := r.decode(&args, 0); err != nil {
		return nil, err
	}
	path, branch := args.Path, recording.Main
	if _, err := os.Stat(path); err != nil && strings.Contains(path, "@") {
		at := strings.LastIndex(path, "@")
		path, branch = path[:at], path[at+1:]
	}
	args.options.History = true
	t, err := timeline.Open(path, e.models, args.forTimeline())
	if err != nil {
		return nil, orKind("recording", err)
	}
	s := newSimulation(t, args.options)
	err = t.SeekBranch(context.Background(), branch, timeline.End, nil)
	keep := t.Current() > t.First() || len(t.Branches()) > 1
	if args.History != nil {
		keep = *args.History
	}
	if err == nil && !keep {
		err = s.forget(path)
	}
	if err != nil {
		return nil, orKind("recording", errors.Join(fmt.Errorf("%s: %w", path, err), t.Close()))
	}
	return e.add(s), nil
}

// forget drops the history that was opened from a file.
func (s *simulation) forget(path string) error {
	old := s.timeline
	store, err := recording.Open(path, false, s.memoryLimit())
	if err != nil {
		return err
	}
	defer store.Close()
	data, err := old.Checkpoint()
	if err != nil {
		return err
	}
	s.History, s.notes = false, old.Warnings()
	t, err := timeline.Load(data, []sim.Model{old.Model()}, s.forTimeline())
	if err != nil {
		return err
	}
	s.attach(t)
	if b := store.Find(old.Branch().Name); b != nil {
		s.pending = b.Planned[t.Current()]
	}
	return nil
}

// frozen is what a copy of a simulation needs beside its recording. Pickles hold it.
type frozen struct {
	Format int `json:"format"`
	options
	Branch  string      `json:"branch"`
	Step    int64       `json:"step"`
	Pending []sim.Input `json:"pending"`
}

const frozenFormat = 1

func (s *simulation) freeze(request) (any, error) {
	head, err := json.Marshal(frozen{frozenFormat, s.options, s.timeline.Branch().Name, s.timeline.Current(), s.pending})
	if err != nil {
		return nil, err
	}
	var data bytes.Buffer
	if _, err := s.timeline.WriteTo(&data); err != nil {
		return nil, orKind("simulation", err)
	}
	return newReply(nil, appendPart(appendPart(nil, head), data.Bytes()))
}

// thaw takes what freeze returned as its request.
func (e *Engine) thaw(r request) (any, error) {
	var f frozen
	parts, err := r.decode(&f, 1)
	if f.Format > frozenFormat {
		err = fmt.Errorf("it has format %d, and this version of the package reads %d", f.Format, frozenFormat)
	}
	var t *timeline.Timeline
	if err == nil {
		t, err = timeline.Load(bytes.Clone(parts[0]), e.models, f.forTimeline())
	}
	if err == nil && f.History && f.Step > lastStep(t, f.Branch) {
		err = fmt.Errorf("its history does not reach step %d", f.Step)
	}
	if err == nil && f.History {
		err = t.SeekBranch(context.Background(), f.Branch, f.Step, nil)
	}
	if err != nil {
		return nil, fault{"recording", fmt.Errorf("cannot read the pickled simulation: %w", err)}
	}
	s := newSimulation(t, f.options)
	s.pending = f.Pending
	s.newWarnings() // The original has given these.
	return e.add(s), nil
}

func lastStep(t *timeline.Timeline, branch string) int64 {
	for _, b := range t.Branches() {
		if b.Name == branch {
			return b.End
		}
	}
	return -1
}
