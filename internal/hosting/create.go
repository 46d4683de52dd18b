package hosting

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"os"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/retick/retick/internal/core/memory"
	"github.com/retick/retick/internal/files/atomicfile"
	"github.com/retick/retick/internal/history/recording"
	"github.com/retick/retick/internal/hosting/tokens"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/timeline"
)

// Birth is what any new simulation is given.
type Birth struct {
	// Name is for people, and may be empty.
	Name string
	// RetryKey, if set, makes the call safe to repeat: while the simulation exists, another call with
	// that key and the same Request gets its status.
	RetryKey string
	Request  []byte
}

// Create makes a simulation of a model. It calls configure when it is this call's turn to take memory.
func (t *Tenant) Create(c Caller, b Birth, model sim.Model, configure func() (sim.Config, error)) (*Status, error) {
	return t.bear(c, b, func(a *account) (*timeline.Timeline, error) {
		config, err := configure()
		if err != nil {
			return nil, err
		}
		options := t.host.timelineOptions()
		config.Workers, config.MaxMemory = options.Workers, options.MaxMemory
		return timeline.New(a.meter(model)[0], config, options)
	})
}

// Upload makes a simulation from the recording that is the birth's Request, at the end of its first branch.
func (t *Tenant) Upload(c Caller, b Birth) (*Status, error) { return t.bear(c, b, t.loader(b.Request)) }

func (t *Tenant) loader(file []byte) func(*account) (*timeline.Timeline, error) {
	return func(a *account) (*timeline.Timeline, error) {
		if err := a.reserve(2 * recording.LargestChunk(file)); err != nil {
			return nil, err
		}
		options := t.host.timelineOptions()
		options.MaxReplay = t.host.options.Limits.Steps
		tl, err := timeline.Load(file, a.meter(t.host.options.Models...), options)
		if errors.Is(err, timeline.ErrModelChanged) { // The fault is the file's, and clashes with nothing here.
			err = errorf(Invalid, "%v", err)
		}
		return tl, err
	}
}

func (t *Tenant) bear(c Caller, b Birth, open func(*account) (*timeline.Timeline, error)) (out *Status, err error) {
	r := &record{Version: recordVersion, Created: now()}
	if r.Name, err = checkName(b.Name); err != nil {
		return nil, err
	}
	if b.RetryKey != "" {
		r.RetryKey, r.Request = tokens.HashOf(b.RetryKey), sha256.Sum256(b.Request)
	}
	s := t.newSimulation(newID(), r)
	s.lock <- struct{}{}
	if twin, err := t.enrol(s); twin != nil || err != nil {
		s.end(nil)
		if err != nil {
			return nil, err
		}
		if out, err = twin.Status(c); isKind(err, NotFound) { // The first try failed, or has been deleted.
			return t.bear(c, b, open)
		}
		return out, err
	}
	err = Contained(func() error {
		if t.host.life.Err() != nil {
			return s.cause()
		}
		tl, account, err := t.build(c.Lasting(), place{}, open)
		if err != nil {
			return err
		}
		cuts := tl.Warnings() // The host's own copy will be whole.
		if err := s.install(c, tl, account); err != nil {
			return err
		}
		if err := s.settle(); err != nil {
			return err
		}
		out = s.status()
		out.Warnings = append(slices.DeleteFunc(cuts, func(w string) bool { return slices.Contains(out.Warnings, w) }), out.Warnings...)
		return nil
	})
	if err != nil {
		ours := t.remove(s)
		s.end(s.deleted()) // before a retry can get the lock
		s.lock.leave()
		if ours {
			_ = s.erase() // The first error is the one to tell.
		}
		return nil, t.host.explain(err)
	}
	s.lock.leave()
	return out, nil
}

// enrol adds a new simulation, unless its retry key has made one already. From then on a shutdown waits for it.
func (t *Tenant) enrol(s *Simulation) (twin *Simulation, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if r := s.record.Load(); r.RetryKey != (tokens.Hash{}) {
		for _, other := range t.simulations {
			if theirs := other.record.Load(); theirs.RetryKey == r.RetryKey && theirs.Request != r.Request {
				return nil, errorf(Invalid, "that idempotency key made the simulation %s from another body; use a new key for a new request", other.id)
			} else if theirs.RetryKey == r.RetryKey {
				return other, nil
			}
		}
	}
	if err := t.checkDisk(); err != nil {
		return nil, err
	}
	if !t.Count.take(1) {
		return nil, errorf(OverQuota, "%d simulations is the limit (--max-simulations); delete one", t.Count.limit)
	}
	t.simulations[s.id] = s
	return nil, nil
}

// Restore replaces the timeline with a checkpoint or a recording of the same model.
func (s *Simulation) Restore(c Caller, file []byte) (*Status, error) {
	if err := s.tenant.checkDisk(); err != nil {
		return nil, err
	}
	defer s.pin()()
	next, account, err := s.tenant.build(c.Lasting(), place{}, func(a *account) (*timeline.Timeline, error) {
		next, err := s.tenant.loader(file)(a)
		if err == nil {
			err = s.checkSuccessor(next)
		}
		return next, err
	})
	if err != nil {
		return nil, s.host.explain(err)
	}
	defer func() {
		if account != nil {
			account.close()
		}
	}()
	if err := next.CheckAgreement(c.Lasting(), nil); err != nil {
		return nil, s.host.explain(err)
	}
	return s.move(c, once(func(*timeline.Timeline) error {
		given := account
		account = nil
		return s.install(c, next, given)
	}))
}

func (s *Simulation) checkSuccessor(next *timeline.Timeline) error {
	if cuts := next.Warnings(); len(cuts) > 0 {
		return errorf(Invalid, "the checkpoint is damaged: %s; upload it as a new simulation to open what is left", strings.Join(cuts, "; "))
	}
	if theirs, ours := next.Model().Describe().Name, s.record.Load().Model; theirs != ours {
		return errorf(Invalid, "the checkpoint is of the model %s, and this simulation is of %s; upload it as a new simulation instead", theirs, ours)
	}
	return nil
}

// install records a timeline, and puts it in the place of the one before, if any. It needs the lock.
// After an error the simulation is as it was, and the timeline and its account are closed.
func (s *Simulation) install(c Caller, tl *timeline.Timeline, a *account) error {
	t, generation := s.tenant, s.record.Load().Generation+1
	path := s.recordingPath(generation)
	// Record syncs the file and its folder, so not even a power cut leaves the record naming one that is not there.
	err := t.inLine(c.Lasting(), t.builds, func() error {
		return Contained(func() error {
			if err := atomicfile.MkdirAll(s.dir, 0o700); err != nil {
				return err
			}
			return tl.Record(path, true)
		})
	})
	if _, size := tl.Size(); err == nil && size > t.Disk.free()+s.usage.disk {
		err = errorf(OverQuota, "a recording of %s does not fit the disk quota of %s (--max-disk)", memory.Format(size), memory.Format(t.Disk.limit))
	}
	if err != nil {
		_ = tl.Close()
		_ = os.Remove(path)
		a.close()
		return err
	}
	err = s.amend(func(r *record) error {
		r.Generation, r.Model = generation, tl.Model().Describe().Name
		return nil
	})
	if err != nil {
		// The file stays, since a record whose sync failed may yet name it. A restart removes whichever does not count.
		_ = tl.Close()
		a.close()
		return err
	}
	if s.tl != nil {
		_ = s.drop() // Its file is about to go.
	}
	_ = os.Remove(s.recordingPath(generation - 1))
	s.lost = ""
	s.adopt(tl, a)
	return nil
}

// Adopt hosts a timeline for the one tenant of a host without a data folder. The timeline stays in
// memory and keeps its own file, if it has one. The host closes it.
func (h *Host) Adopt(tl *timeline.Timeline) (*Simulation, error) {
	if h.options.Named || h.folder.durable {
		return nil, errors.New("only a server with no tokens and no data folder can be handed a timeline")
	}
	t := h.Tenant("")
	s := t.newSimulation(newID(), &record{Version: recordVersion, Model: tl.Model().Describe().Name, Created: now()})
	s.foreign = true
	err := Contained(func() error {
		s.adopt(tl, t.newAccount())
		return cmp.Or(atomicfile.MkdirAll(s.dir, 0o700), s.settle())
	})
	if err != nil {
		return nil, err
	}
	t.Count.add(1)
	t.add(s)
	return s, nil
}

// Rename sets the name that people know the simulation by.
func (s *Simulation) Rename(name string) error {
	return s.amend(func(r *record) (err error) {
		r.Name, err = checkName(name)
		return err
	})
}

func checkName(name string) (string, error) {
	name = strings.TrimSpace(name)
	if !utf8.ValidString(name) || utf8.RuneCountInString(name) > maxNameLength || strings.ContainsFunc(name, unicode.IsControl) {
		return "", errorf(Invalid, "name: it must be one line of text, of at most %d characters", maxNameLength)
	}
	return name, nil
}

// Delete interrupts whatever the simulation is doing, and removes all trace of it.
func (s *Simulation) Delete() error {
	if !s.tenant.remove(s) {
		return s.deleted()
	}
	s.end(s.deleted())
	return s.erase()
}

func (s *Simulation) deleted() error { return errorf(NotFound, "the simulation %q was deleted", s.id) }

func (s *Simulation) erase() error {
	_ = s.shut() // What it failed to write is about to go.
	for _, sh := range s.record.Load().Shares {
		s.host.dropShare(sh)
	}
	s.journal.resize(0)
	s.tenant.Count.release(1)
	s.tenant.Disk.release(s.recordBytes.Swap(0))
	return s.locked(func() error {
		defer s.measure()
		return atomicfile.RemoveAll(s.dir)
	})
}
