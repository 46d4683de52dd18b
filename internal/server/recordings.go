package server

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strconv"
	"strings"

	"github.com/retick/retick/timeline"
)

func (s *Server) checkpoint(c *call) error {
	var saved []byte
	err := c.sim.with(c.r.Context(), func(tl *timeline.Timeline) (err error) {
		c.w.attach(fmt.Sprintf("%s-%s-step-%d.retick", c.sim.record.Load().Model, c.sim.id, tl.Current()))
		saved, err = tl.Checkpoint()
		return cmp.Or(c.sim.blame(err), c.hold(int64(len(saved))))
	})
	if err != nil {
		return err
	}
	return c.w.send(http.StatusOK, binaryType, saved)
}

// load opens the recording in the body, at the end of its first branch.
func (c *call) load(room *reservation) (*timeline.Timeline, error) {
	if len(c.body) == 0 {
		return nil, problemf(http.StatusBadRequest, "the body is empty; send the bytes of a .retick file")
	}
	ctx, cancel := c.lasting()
	defer cancel()
	if err := c.tenant.loads.enter(ctx, c.server.life); err != nil {
		return nil, err
	}
	defer c.tenant.loads.leave()
	options := c.server.timelineOptions()
	options.MaxReplay = c.server.limits.Steps
	tl, err := timeline.Load(c.body, room.meter(c.server.options.Models), options)
	if err == nil {
		err = tl.Seek(ctx, timeline.End, nil)
	}
	return tl, err
}

func (s *Server) upload(c *call) error {
	var cuts []string
	out, err := s.host(c, func(room *reservation) (*timeline.Timeline, error) {
		tl, err := c.load(room)
		if err == nil {
			cuts = tl.Warnings() // The server's own copy will be whole.
		}
		return tl, err
	})
	if err != nil {
		return err
	}
	out.Warnings = append(cuts, out.Warnings...)
	return c.w.sendJSON(http.StatusCreated, out)
}

func (s *Server) restore(c *call) error {
	if err := c.tenant.checkDisk(); err != nil {
		return err
	}
	defer c.sim.pin()()
	room := &reservation{tenant: c.tenant}
	defer room.release()
	var next *timeline.Timeline
	err := contained(func() (err error) {
		next, err = c.load(room)
		return err
	})
	if err != nil {
		return s.explain(err)
	}
	if cuts := next.Warnings(); len(cuts) > 0 {
		return invalid("the checkpoint is damaged: %s; /v1/recordings opens what is left of it", strings.Join(cuts, "; "))
	}
	if theirs, ours := next.Model().Describe().Name, c.sim.record.Load().Model; theirs != ours {
		return invalid("the checkpoint is of the model %s, and this simulation is of %s; POST it to /v1/recordings instead", theirs, ours)
	}
	out, err := c.move(once(func(*timeline.Timeline) error { return c.sim.install(next, room) }))
	if err != nil {
		return err
	}
	return c.w.sendJSON(http.StatusOK, out)
}

// download sends a complete copy of the recording, which it makes first so as not to hold the lock meanwhile.
func (s *Server) download(c *call) error {
	if c.share != nil {
		if err := c.tenant.linkDownloads.enter(c.r.Context(), s.life); err != nil {
			return err
		}
		defer c.tenant.linkDownloads.leave()
	}
	if err := c.tenant.downloads.enter(c.r.Context(), s.life); err != nil {
		return err
	}
	defer c.tenant.downloads.leave()
	r := c.sim.record.Load()
	path := c.sim.recordingPath(r.Generation)
	if r.Ended == "" {
		path = scratchPath(c.tenant.dir)
		defer os.Remove(path)
		if err := c.sim.with(c.r.Context(), func(tl *timeline.Timeline) error { return c.sim.blame(copyRecording(tl, path)) }); err != nil {
			return err
		}
	}
	f, err := os.Open(path)
	if err != nil {
		return cmp.Or(c.sim.cause(), err)
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return err
	}
	c.w.attach(r.Model + "-" + c.sim.id + ".retick")
	c.w.Header().Set("Content-Type", binaryType)
	c.w.Header().Set("Content-Length", strconv.FormatInt(info.Size(), 10))
	_, err = io.Copy(c.w, f)
	return err
}

func copyRecording(tl *timeline.Timeline, path string) error {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = tl.WriteTo(f)
	return errors.Join(err, f.Close())
}
