package hosting

import (
	"cmp"
	"context"
	"errors"
	"os"
	"strings"
	"time"

	"github.com/retick/retick/internal/core/memory"
	"github.com/retick/retick/internal/files/atomicfile"
	"github.com/retick/retick/internal/files/export"
	"github.com/retick/retick/internal/files/table"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/timeline"
)

// exportsAtOnce bounds a tenant's exports in progress, each of which holds a part of the quota for loans.
const exportsAtOnce = 2

// Export says what to write as a run.
type Export struct {
	Name string
	// Branch is the current one if it is empty, and Table the world's first.
	Branch, Table string
	// From and To are the branch's first and last steps if nil, and Every is 1 if zero.
	From, To *int64
	Every    int64
	Columns  []string
	// Force replaces a run of that name.
	Force bool
}

// An exporter writes a run from a cursor of its own, so the simulation neither moves nor waits.
type exporter struct {
	Export
	sim     *Simulation
	cursor  *timeline.Timeline
	account *account // of the cursor
	logger  *export.Logger
	// path is where the run grows, until it is whole.
	path       string
	next, last int64
	space      int64 // claimed of the disk quota
}

// Export writes a run: a Parquet part for each step. The run appears whole or not at all.
func (s *Simulation) Export(c Caller, what Export) (run Run, err error) {
	t := s.tenant
	if err := cmp.Or(checkRunName(what.Name), t.checkRunFree(what), t.checkDisk()); err != nil {
		return run, err
	}
	defer s.pin()()
	e := &exporter{Export: what, sim: s, path: atomicfile.DraftPath(t.dir)}
	e.Every = max(e.Every, 1)
	defer e.close()
	err = t.inLine(c.Lasting(), t.exports, func() error {
		room := c.Loan().TakeHalf()
		defer c.Loan().GiveBack(room)
		err := s.with(c.Context(), func(tl *timeline.Timeline) error { return s.blame(e.start(tl, room)) })
		if err == nil {
			err = s.inSlices(c, e.some)
		}
		return cmp.Or(err, e.logger.Close())
	})
	if err == nil {
		err = e.sync()
	}
	if err != nil {
		return run, err
	}
	return e.publish()
}

func (t *Tenant) checkRunFree(what Export) error {
	if _, err := os.Lstat(t.runPath(what.Name)); err == nil && !what.Force {
		return errorf(Conflict, `there is a run %q already; choose another name, or add "force": true`, what.Name)
	}
	return nil
}

func (e *exporter) start(tl *timeline.Timeline, room int64) error {
	b, err := findBranch(tl, e.Branch)
	if err != nil {
		return err
	}
	e.Branch, e.next, e.last = b.Name, *cmp.Or(e.From, new(tl.First())), *cmp.Or(e.To, &b.End)
	if e.next < tl.First() || e.last > b.End || e.next > e.last {
		return errorf(Invalid, "cannot export steps %d to %d: branch %q has steps %d to %d", e.next, e.last, b.Name, tl.First(), b.End)
	}
	if disk := &e.sim.tenant.Disk; (e.last-e.next)/e.Every >= disk.free()/table.DiskBytes(1) {
		return e.tooMuch()
	}
	if err := e.sim.account.addWorlds(1); err != nil {
		return err
	}
	e.account = e.sim.account
	if e.cursor, err = tl.Cursor(); err != nil {
		return err
	}
	// A step's table may take half of the room, and its encoding the rest.
	options := export.Options{Path: e.path, Format: table.Parts, Table: e.Table, MaxBytes: room/2 + 1, Columns: e.Columns}
	e.logger, err = export.NewLogger(options.Output(), e.cursor.World())
	if fault, ok := errors.AsType[*sim.ConfigError](err); ok { // It names the keys of a run.
		if fault.Key == "output_path" {
			return errorf(Invalid, "this model has no table to export")
		}
		return errors.New(strings.ReplaceAll(err.Error(), "output_", ""))
	}
	return err
}

func (e *exporter) tooMuch() error {
	return errorf(OverQuota, "the run does not fit the disk quota of %s (--max-disk), where even a small part takes a whole block; export fewer steps, or delete a run",
		memory.Format(e.sim.tenant.Disk.limit))
}

// some is a job.
func (e *exporter) some(_ *timeline.Timeline, deadline time.Time) (done bool, err error) {
	for {
		arrived, err := e.cursor.SeekUntil(context.Background(), deadline, e.Branch, e.next, nil)
		if arrived {
			err = e.log()
		}
		if err != nil || !arrived {
			return false, e.sim.blame(err)
		}
		if e.last-e.next < e.Every {
			return true, nil
		}
		if e.next += e.Every; time.Now().After(deadline) {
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
	if !e.sim.tenant.Disk.take(table.DiskBytes(part.Size())) {
		return e.tooMuch()
	}
	e.space += table.DiskBytes(part.Size())
	return nil
}

// sync waits for the disk, so that a power cut cannot leave a run with empty parts in the place of a good one.
func (e *exporter) sync() error {
	if !e.sim.host.folder.durable {
		return nil
	}
	parts, err := table.ListParts(e.path + partsSuffix)
	for i := 0; i < len(parts) && err == nil; i++ {
		err = atomicfile.Sync(parts[i].Path)
	}
	return cmp.Or(err, atomicfile.Sync(e.path+partsSuffix))
}

func (e *exporter) publish() (Run, error) {
	t := e.sim.tenant
	t.runs.Lock()
	defer t.runs.Unlock()
	if err := t.checkRunFree(e.Export); err != nil {
		return Run{}, err
	}
	if err := t.replaceRun(e.Name, e.path+partsSuffix); err != nil {
		return Run{}, err
	}
	_, err := t.surveyRuns()
	run, unread := t.describeRun(e.Name)
	return run, cmp.Or(err, unread)
}

func (e *exporter) close() {
	err := os.RemoveAll(e.path + partsSuffix)
	if e.cursor != nil {
		err = errors.Join(err, e.sim.locked(e.cursor.Close))
	}
	if err != nil {
		e.sim.host.log.Error("cleaning up after an export", "simulation", e.sim.id, "error", err)
	}
	if e.account != nil {
		e.account.force(-1)
	}
	e.sim.tenant.Disk.release(e.space)
}
