package server

import (
	"errors"
	"net/http"
	"os"

	"github.com/retick/retick/timeline"
)

// host makes a new simulation of the caller's, and answers with its status.
func (s *Server) host(c *call, open func(*reservation) (*timeline.Timeline, error)) (out *status, err error) {
	t := c.tenant
	if err := t.checkDisk(); err != nil {
		return nil, err
	}
	if !t.count.take(1) {
		return nil, overQuota("%d simulations is the limit (--max-simulations); delete one", t.count.limit)
	}
	hosted := s.newSimulation(t, newID(), &record{Version: recordVersion, Created: now()})
	hosted.lock <- struct{}{}
	t.add(hosted) // From here on, a shutdown waits for it.
	room := &reservation{tenant: t}
	defer room.release()
	err = contained(func() error {
		defer hosted.lock.leave()
		if s.life.Err() != nil {
			return errStopping
		}
		tl, err := open(room)
		if err == nil {
			err = hosted.install(tl, room)
		}
		if err == nil {
			err = hosted.settle()
		}
		if err == nil {
			out = hosted.status(roleOwner)
		}
		return err
	})
	if err != nil {
		_ = hosted.delete() // The first error is the one to tell.
		return nil, s.explain(err)
	}
	c.w.Header().Set("Location", simulationPath(hosted.id))
	return out, nil
}

// install records a timeline, and puts it in the place of the one before, if any. It needs the lock.
// After an error the simulation is as it was.
func (s *simulation) install(tl *timeline.Timeline, room *reservation) error {
	generation := s.record.Load().Generation + 1
	path := s.recordingPath(generation)
	err := os.MkdirAll(s.dir, 0o700)
	if err == nil {
		err = tl.Record(path, true)
	}
	if err == nil {
		err = tl.Flush()
	}
	if _, size := tl.Size(); err == nil && size > s.tenant.disk.limit-s.tenant.disk.used.Load()+s.usage.disk {
		err = overQuota("a recording of %s does not fit the disk quota of %s (--max-disk)", formatBytes(size), formatBytes(s.tenant.disk.limit))
	}
	if err == nil {
		err = s.server.folder.sync(path) // Not even a power cut may leave the record naming an empty file.
	}
	if err == nil {
		err = s.amend(func(r *record) error {
			r.Generation, r.Model = generation, tl.Model().Describe().Name
			return nil
		})
	}
	if err != nil {
		_ = tl.Close()
		_ = os.Remove(path)
		return err
	}
	if s.tl != nil {
		_ = s.drop() // Its file is about to go.
	}
	_ = os.Remove(s.recordingPath(generation - 1))
	s.adopt(tl, room)
	return nil
}

// Open hosts a timeline on a server without tokens, and returns its ID. The timeline stays in memory
// and keeps its own file, if it has one. The server closes it.
func (s *Server) Open(tl *timeline.Timeline) (id string, err error) {
	if s.tokens != nil || s.folder.durable {
		return "", errors.New("only a server with no tokens and no data folder can be handed a timeline")
	}
	t := s.tenant("")
	hosted := s.newSimulation(t, newID(), &record{Version: recordVersion, Model: tl.Model().Describe().Name, Created: now()})
	if err := os.MkdirAll(hosted.dir, 0o700); err != nil {
		return "", err
	}
	hosted.foreign = true
	hosted.adopt(tl, &reservation{})
	if err := contained(hosted.settle); err != nil {
		return "", err
	}
	t.count.add(1)
	t.add(hosted)
	return hosted.id, nil
}

func (s *Server) deleteSimulation(c *call, _ *none) (*none, error) { return nil, c.sim.delete() }

// delete interrupts whatever the simulation is doing, and removes all trace of it.
func (s *simulation) delete() error {
	gone := problemf(http.StatusNotFound, "the simulation %q was deleted", s.id)
	if !s.tenant.remove(s) {
		return gone
	}
	s.end(gone)
	_ = s.shut() // What it failed to write is about to go.
	for _, sh := range s.record.Load().Shares {
		s.server.dropShare(sh)
	}
	s.tenant.count.release(1)
	return s.locked(func() error {
		defer s.measure()
		if err := discard(s.dir); !errors.Is(err, os.ErrNotExist) {
			return err
		}
		return nil
	})
}
