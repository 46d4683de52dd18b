package binding

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/retick/retick/internal/files/atomicfile"
	"github.com/retick/retick/internal/history/recording"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/timeline"
)

// checkpoint schedules what is pending in the checkpoint, so that any reader resumes exactly.
func (s *simulation) checkpoint(request) (any, error) {
	data, err := s.timeline.Checkpoint()
	if err != nil {
		return nil, orKind("simulation", err)
	}
	if len(s.pending) > 0 {
		t, err := s.withPending(data, timeline.Main)
		if err != nil {
			return nil, err
		}
		if data, err = s.bytesOf(t); err != nil {
			return nil, err
		}
	}
	return newReply(nil, data)
}

// withPending opens a copy of the simulation's recording, and schedules there what is pending. In the
// past that takes a new branch, as the next step would.
func (s *simulation) withPending(data []byte, branch string) (*timeline.Timeline, error) {
	o := s.options
	o.History = true
	t, err := timeline.Load(data, []sim.Model{s.timeline.Model()}, o.forTimeline())
	if err == nil {
		err = t.SeekBranch(context.Background(), branch, s.timeline.Current(), nil)
	}
	if err == nil && t.Current() < t.Branch().End {
		err = t.Fork("", timeline.ForkOptions{})
	}
	if err == nil {
		err = t.Schedule(map[int64][]sim.Input{t.Current(): s.pending})
	}
	return t, err
}

// recorded returns the timeline that a recording of the simulation holds.
func (s *simulation) recorded() (*timeline.Timeline, error) {
	if len(s.pending) == 0 {
		return s.timeline, nil
	}
	data, err := s.bytesOf(s.timeline)
	if err != nil {
		return nil, err
	}
	return s.withPending(data, s.timeline.Branch().Name)
}

func (s *simulation) recording(request) (any, error) {
	t, err := s.recorded()
	if err != nil {
		return nil, err
	}
	data, err := s.bytesOf(t)
	if err != nil {
		return nil, err
	}
	return newReply(nil, data)
}

// boundedBuffer refuses to grow past the limit of its options.
type boundedBuffer struct {
	options
	data []byte
}

func (b *boundedBuffer) Write(data []byte) (int, error) {
	if err := b.afford("a copy of this history", int64(len(b.data)+len(data)), "save() it to a file instead"); err != nil {
		return 0, err
	}
	b.data = append(b.data, data...)
	return len(data), nil
}

func (o options) bytesOf(t *timeline.Timeline) ([]byte, error) {
	buffer := boundedBuffer{options: o}
	_, err := t.WriteTo(&buffer)
	return buffer.data, orKind("simulation", err)
}

// destination is where a file is to go.
type destination struct {
	Path  string
	Force bool
}

// save writes a recording, and returns any warning.
func (s *simulation) save(r request) (any, error) {
	var to destination
	if _, err := r.decode(&to, 0); err != nil {
		return nil, err
	}
	t, err := s.recorded()
	if err != nil {
		return nil, err
	}
	err = atomicfile.Write(to.Path, atomicfile.Options{Replace: to.Force}, func(file io.Writer) error {
		_, err := t.WriteTo(file)
		return orKind("simulation", err)
	})
	if branch := t.Branch().Name; err == nil && branch != timeline.Main {
		return []string{fmt.Sprintf("%[1]s alone opens the branch main; what is under way here is %[1]s@%[2]s", to.Path, branch)}, nil
	}
	return nil, orKind("file", err)
}

// write saves a recording that the caller holds.
func (e *Engine) write(r request) (any, error) {
	var to destination
	parts, err := r.decode(&to, 1)
	if err != nil {
		return nil, err
	}
	return nil, orKind("file", atomicfile.WriteFile(to.Path, parts[0], atomicfile.Options{Replace: to.Force}))
}

func (s *simulation) restore(r request) (any, error) {
	parts, err := r.decode(&struct{}{}, 1)
	if err != nil {
		return nil, err
	}
	restored, err := lastState(bytes.Clone(parts[0]), s.timeline.Model(), s.options)
	if err != nil {
		return nil, fault{"recording", fmt.Errorf("cannot restore: %w", err)}
	}
	s.attach(restored.timeline)
	s.pending, s.notes = restored.pending, restored.notes
	return s.newWarnings(), nil
}

// lastState starts a new history where a recording ends, with the inputs scheduled there pending.
func lastState(data []byte, model sim.Model, o options) (*simulation, error) {
	store, err := recording.Read(bytes.NewReader(data), int64(len(data)), o.memoryLimit())
	if err != nil {
		return nil, err
	}
	if theirs, ours := store.Meta().Model, model.Describe().Name; theirs != ours {
		return nil, fmt.Errorf("the checkpoint is of %.40q, and this simulation is of %s", theirs, ours)
	}
	// A file that was cut short is worth opening for what it has, but is no checkpoint.
	if warnings := store.Warnings(); len(warnings) > 0 {
		return nil, errors.New(warnings[0])
	}
	t, err := timeline.Load(data, []sim.Model{model}, o.forTimeline())
	if err == nil {
		err = t.CheckAgreement(context.Background(), nil)
	}
	if err == nil {
		err = t.Seek(context.Background(), timeline.End, nil)
	}
	if err != nil {
		return nil, err
	}
	s := &simulation{timeline: t, pending: store.Branches()[0].Planned[t.Current()], notes: t.Warnings()}
	return s, t.Restart(t.Current(), nil)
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
	args.options.History = true
	t, path, err := e.open(args.Path, args.options)
	if err != nil {
		return nil, orKind("recording", err)
	}
	s, branches := newSimulation(t, args.options), t.Branches()
	if newest := branches[len(branches)-1]; path == args.Path && len(branches) > 1 {
		s.notes = []string{fmt.Sprintf("%[1]s has %[2]d branches, and this is main, at step %[3]d; name the one that you mean, as %[1]s@main, or %[1]s@%[4]s for the newest",
			path, len(branches), t.Current(), newest.Name)}
	}
	keep := t.Current() > t.First() || len(branches) > 1
	if args.History != nil {
		keep = *args.History
	}
	if !keep {
		if err := s.forget(path); err != nil {
			return nil, orKind("recording", errors.Join(fmt.Errorf("%s: %w", path, err), t.Close()))
		}
	}
	return e.add(s), nil
}

// open goes to the last step of FILE or FILE@BRANCH, and also returns the file's path.
func (e *Engine) open(name string, o options) (*timeline.Timeline, string, error) {
	path, branch := name, timeline.Main
	if _, err := os.Stat(path); err != nil && strings.Contains(filepath.Base(path), "@") {
		at := strings.LastIndex(path, "@")
		path, branch = path[:at], path[at+1:]
	}
	t, err := timeline.Open(path, e.models, o.forTimeline())
	if err != nil {
		return nil, "", err
	}
	if err := t.SeekBranch(context.Background(), branch, timeline.End, nil); err != nil {
		return nil, "", errors.Join(fmt.Errorf("%s: %w", path, err), t.Close())
	}
	return t, path, nil
}

// forget drops the history that was opened from a file.
func (s *simulation) forget(path string) error {
	old := s.timeline
	if err := old.CheckAgreement(context.Background(), nil); err != nil {
		return err
	}
	store, err := recording.Open(path, false, s.memoryLimit())
	if err != nil {
		return err
	}
	defer store.Close()
	data, err := old.Checkpoint()
	if err != nil {
		return err
	}
	s.History, s.notes = false, append(s.notes, old.Warnings()...)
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
	Branch  string            `json:"branch"`
	Step    int64             `json:"step"`
	Pending []sim.Input       `json:"pending"`
	Changed map[string]string `json:"changed,omitempty"`
}

const frozenFormat = 1

func (s *simulation) freeze(request) (any, error) {
	head, err := json.Marshal(frozen{frozenFormat, s.options, s.timeline.Branch().Name, s.timeline.Current(), s.pending, s.changed})
	if err != nil {
		return nil, err
	}
	data, err := s.bytesOf(s.timeline)
	if err != nil {
		return nil, err
	}
	return newReply(nil, appendPart(appendPart(nil, head), data))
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
	s.pending, s.changed = f.Pending, f.Changed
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
