package server

import (
	"cmp"
	"errors"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/retick/retick/internal/files/export"
	"github.com/retick/retick/internal/files/table"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/timeline"
)

type exportRequest struct {
	Name    string   `json:"name" doc:"Of the run."`
	Branch  string   `json:"branch,omitempty" doc:"The current one unless given."`
	From    *int64   `json:"from,omitempty" minimum:"0" doc:"The first step. That of the timeline unless given."`
	To      *int64   `json:"to,omitempty" minimum:"0" doc:"The last step. That of the branch unless given."`
	Every   int64    `json:"every,omitempty" minimum:"1" default:"1" doc:"The steps from one part to the next."`
	Columns []string `json:"columns,omitempty" doc:"What follows timestamp and agent_id: the positions unless given, or all."`
	Force   bool     `json:"force,omitempty" doc:"Replace a run of that name."`
}

// An exporter writes a run from a cursor of its own, so the simulation neither moves nor waits.
type exporter struct {
	sim    *simulation
	cursor *timeline.Timeline
	logger *table.Logger
	// path is where the run grows, until it is whole.
	path          string
	branch        string
	next, last    int64
	every         int64
	memory, bytes int64 // claimed of the quotas
}

func (s *Server) export(c *call, in *exportRequest) (*runInfo, error) {
	t := c.tenant
	if err := cmp.Or(checkRunName(in.Name), t.checkRunFree(in.Name, in.Force), t.checkDisk()); err != nil {
		return nil, err
	}
	defer c.sim.pin()()
	e := &exporter{sim: c.sim, path: scratchPath(t.dir), every: max(in.Every, 1)}
	defer e.close()
	err := c.sim.with(c.r.Context(), func(tl *timeline.Timeline) error { return c.sim.blame(e.start(tl, in)) })
	if err == nil {
		err = c.inSlices(e.some)
	}
	if err != nil {
		return nil, err
	}
	t.runs.Lock()
	defer t.runs.Unlock()
	if err := cmp.Or(e.logger.Close(), t.checkRunFree(in.Name, in.Force)); err != nil {
		return nil, err
	}
	if err := discard(t.runPath(in.Name)); err != nil && !errors.Is(err, os.ErrNotExist) {
		return nil, err
	}
	if err := os.Rename(e.path+partsSuffix, t.runPath(in.Name)); err != nil {
		return nil, err
	}
	_, err = t.surveyRuns()
	info, unread := t.describeRun(in.Name)
	return &info, cmp.Or(err, unread)
}

func (t *tenant) checkRunFree(name string, force bool) error {
	if _, err := os.Lstat(t.runPath(name)); err == nil && !force {
		return problemf(http.StatusConflict, `there is a run %q already; choose another name, or add "force": true`, name)
	}
	return nil
}

func (e *exporter) start(tl *timeline.Timeline, in *exportRequest) error {
	b, err := findBranch(tl, in.Branch)
	if err != nil {
		return err
	}
	from, to := *cmp.Or(in.From, new(tl.First())), *cmp.Or(in.To, &b.End)
	if from < tl.First() || to > b.End || from > to {
		return invalid("cannot export steps %d to %d: branch %q has steps %d to %d", from, to, b.Name, tl.First(), b.End)
	}
	e.branch, e.next, e.last = b.Name, from, to
	if err := e.sim.tenant.reserve(e.sim.usage.world()); err != nil {
		return err
	}
	e.memory = e.sim.usage.world()
	if e.cursor, err = tl.Cursor(); err != nil {
		return err
	}
	e.logger, err = table.NewLogger(export.Options{Path: e.path, Format: table.Parts, Columns: in.Columns}.Output(), e.cursor.World())
	if fault, ok := errors.AsType[*sim.ConfigError](err); ok { // It names the keys of a run.
		if fault.Key == "output_path" {
			return invalid("this model has no table of agents to export")
		}
		return errors.New(strings.ReplaceAll(err.Error(), "output_columns", "columns"))
	}
	return err
}

// some is a job.
func (e *exporter) some(_ *timeline.Timeline, deadline time.Time) (done bool, err error) {
	for {
		arrived, err := travel(e.cursor, e.branch, e.next, deadline)
		if arrived {
			err = e.log()
		}
		if err != nil || !arrived {
			return false, e.sim.blame(err)
		}
		if e.last-e.next < e.every {
			return true, nil
		}
		if e.next += e.every; time.Now().After(deadline) {
			return false, nil
		}
	}
}

func (e *exporter) log() error {
	if err := e.logger.Log(e.next, e.cursor.World()); err != nil {
		return err
	}
	part, err := os.Stat(table.PartPath(e.path+partsSuffix, e.next))
	if err != nil {
		return err
	}
	disk := &e.sim.tenant.disk
	if !disk.take(part.Size()) {
		return overQuota("the run does not fit the disk quota of %s (--max-disk); export fewer steps, or delete a run", formatBytes(disk.limit))
	}
	e.bytes += part.Size()
	return nil
}

func (e *exporter) close() {
	err := os.RemoveAll(e.path + partsSuffix)
	if e.cursor != nil {
		err = errors.Join(err, e.sim.locked(e.cursor.Close))
	}
	if err != nil {
		e.sim.server.log.Error("cleaning up after an export", "simulation", e.sim.id, "error", err)
	}
	e.sim.tenant.memory.release(e.memory)
	e.sim.tenant.disk.release(e.bytes)
}
