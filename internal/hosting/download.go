package hosting

import (
	"cmp"
	"errors"
	"io"
	"os"

	"github.com/retick/retick/internal/files/atomicfile"
	"github.com/retick/retick/internal/history/recording"
	"github.com/retick/retick/timeline"
)

// onFile calls read with the path of a recording that holds all the steps so far. The simulation goes on
// meanwhile, which only adds to the file. One that is on disk stays there, so a damaged one can be read too.
func (s *Simulation) onFile(read func(path string) error) error {
	var path, copied string
	err := s.locked(func() error {
		switch path = s.recordingPath(s.record.Load().Generation); {
		case s.tl == nil:
			return nil
		case !s.foreign:
			return s.tl.Flush()
		}
		// A timeline that the host was handed may have steps that are in no file.
		path = atomicfile.DraftPath(s.tenant.dir)
		copied = path
		return atomicfile.Write(path, atomicfile.Options{Private: true, NoSync: true}, func(w io.Writer) error {
			_, err := s.tl.WriteTo(w)
			return err
		})
	})
	if copied != "" {
		defer os.Remove(copied)
	}
	if err == nil {
		err = read(path)
	}
	if errors.Is(err, os.ErrNotExist) {
		if s.life.Err() == nil && path != copied && path != s.recordingPath(s.record.Load().Generation) {
			return s.onFile(read) // A restore has replaced it meanwhile.
		}
		return cmp.Or(s.cause(), err)
	}
	return s.host.explain(err)
}

// Download calls send with the whole recording, and holds no lock meanwhile.
func (s *Simulation) Download(c Caller, send func(file io.Reader, size int64) error) error {
	return s.onFile(func(path string) error {
		f, err := os.Open(path)
		if err != nil {
			return err
		}
		defer f.Close()
		var file io.Reader
		var size int64
		err = s.tenant.inLine(c.Context(), s.tenant.downloads, func() error {
			info, err := f.Stat()
			if err != nil {
				return err
			}
			file, size = recording.Completed(f, info.Size(), s.tenant.Memory.limit)
			return c.Loan().Take("the recording's index", max(size-info.Size(), 0), "let the simulation rest")
		})
		if err != nil {
			return err
		}
		return send(file, size)
	})
}

// diffWorlds is a cursor for each branch, and the two that a comparison moves.
const diffWorlds = 4

// Diff compares two branches. It reads them from the recording, so the simulation neither moves nor waits.
func (s *Simulation) Diff(c Caller, a, b string) (out timeline.Comparison, err error) {
	t, ctx := s.tenant, c.Lasting()
	compare := func(path string) error {
		account := &account{tenant: t, worlds: diffWorlds}
		defer account.force(-diffWorlds)
		first, err := timeline.Open(path, account.meter(s.host.options.Models...), s.host.timelineOptions())
		if err != nil {
			return err
		}
		defer first.Close()
		second, err := first.Cursor()
		if err != nil {
			return err
		}
		defer second.Close()
		for i, name := range []string{a, b} {
			side := []*timeline.Timeline{first, second}[i]
			branch, err := findBranch(side, name)
			if err == nil {
				err = side.SeekBranch(ctx, branch.Name, side.First(), nil)
			}
			if err != nil {
				return err
			}
		}
		out, err = timeline.Diff(ctx, first, second)
		return err
	}
	err = t.inLine(ctx, t.diffs, func() error {
		return s.onFile(func(path string) error { return Contained(func() error { return compare(path) }) })
	})
	return out, err
}
