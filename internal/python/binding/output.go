package binding

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/retick/retick/internal/files/export"
	"github.com/retick/retick/internal/files/table"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/timeline"
)

// output follows a simulation with the rows that output_path asks for. A nil output writes nothing.
//
// The first state is logged only when it is left, since callers often overwrite it. Once time has
// gone back, rows go to a new file, so that no file mixes two runs.
type output struct {
	export.Output
	logger *export.Logger
	path   string // of the logger
	files  int
	// started says that a state was logged, stepped that a step from it was too, and last is the latest.
	started, stepped bool
	last             int64
}

func newOutput(keys export.Output, t *timeline.Timeline) (*output, error) {
	if keys.Path == "" {
		return nil, nil
	}
	keys.CallerColumns = true
	o := &output{Output: keys, files: 1}
	return o, o.open(t, keys.Path, keys.Force)
}

func (o *output) open(t *timeline.Timeline, path string, force bool) error {
	keys := o.Output
	keys.Path, keys.Force = path, force
	err := o.logger.Close()
	if o.logger = nil; err != nil {
		return err
	}
	if o.logger, err = export.NewLogger(keys, t.World()); err == nil {
		o.path, o.started, o.stepped = path, false, false
	}
	return err
}

// nextPath returns out-2.csv after out.csv, and so on, passing over what may not be replaced.
func (o *output) nextPath() string {
	for ext := filepath.Ext(o.Path); ; {
		o.files++
		path := fmt.Sprintf("%s-%d%s", strings.TrimSuffix(o.Path, ext), o.files, ext)
		if !errors.Is(table.CheckFree(path, o.Format, o.Force), table.ErrExists) {
			return path
		}
	}
}

// prepare readies the output for a step from the present state, with those columns of the caller's.
func (o *output) prepare(t *timeline.Timeline, columns []sim.Column) (err error) {
	switch {
	case o == nil:
		return nil
	case o.started && !o.stepped: // That step was refused, and the state may have changed since.
		err = o.open(t, o.path, true)
	case o.started && (t.Current() < o.last || o.logger == nil):
		err = o.open(t, o.nextPath(), o.Force)
	}
	if err == nil && !o.started {
		o.started, o.last = true, t.Current()
		err = o.logger.Log(o.last, t.World())
	}
	if err != nil {
		return err
	}
	return orKind("input", o.logger.Admit(columns))
}

func (o *output) log(t *timeline.Timeline, columns []sim.Column) error {
	if o == nil {
		return nil
	}
	o.stepped, o.last = true, t.Current()
	return o.logger.Log(o.last, t.World(), columns...)
}

// flush lets the caller read the file without closing the simulation.
func (o *output) flush() error {
	if !o.stepped {
		return nil
	}
	return o.logger.Flush()
}

func (o *output) close(t *timeline.Timeline) (err error) {
	if o == nil {
		return nil
	}
	if !o.stepped {
		err = o.prepare(t, nil)
	}
	return errors.Join(err, o.logger.Close())
}

func (o *output) warnings() []string {
	if o == nil || o.logger == nil {
		return nil
	}
	return o.logger.Warnings("output_table")
}
