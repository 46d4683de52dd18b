package hosting

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/retick/retick/internal/files/atomicfile"
	"github.com/retick/retick/internal/files/table"
	"github.com/retick/retick/internal/hosting/frames"
)

// partsSuffix ends the name of a run's folder.
const partsSuffix = ".parts"

var runName = regexp.MustCompile(`^[\pL\pN_][\pL\pM\pN_ .,+=@()-]*$`)

// checkRunName lets through only a name that is one plain folder on every system.
func checkRunName(name string) error {
	const longest = 200
	if len(name) > longest || !runName.MatchString(name) || !filepath.IsLocal(name) {
		return errorf(Invalid, "%.80q cannot name a run: start with a letter or a digit, and use only those, spaces and _.,+=@()-, up to %d bytes", name, longest)
	}
	return nil
}

// Run describes a folder of Parquet parts, one for each logged step.
type Run struct {
	Name      string
	Parts     int
	FirstStep int64
	LastStep  int64
	Bytes     int64
	// space is what it takes on the disk, which for small parts is far more than their bytes.
	space int64
}

// OpenRun returns a run's folder. Links that lead out of the tenant's folder are not followed.
func (t *Tenant) OpenRun(name string) (*os.Root, error) {
	if err := checkRunName(name); err != nil {
		return nil, err
	}
	missing := errorf(NotFound, "there is no run %q", name)
	home, err := os.OpenRoot(t.dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, missing
	} else if err != nil {
		return nil, err
	}
	defer home.Close()
	if info, err := home.Stat(name + partsSuffix); err != nil || !info.IsDir() {
		return nil, missing
	}
	return home.OpenRoot(name + partsSuffix)
}

func (t *Tenant) describeRun(name string) (Run, error) {
	run, err := t.OpenRun(name)
	if err != nil {
		return Run{}, err
	}
	defer run.Close()
	parts, err := frames.List(run.FS())
	info := Run{Name: name, Parts: len(parts), space: table.DiskBytes(1)}
	for _, part := range parts {
		if file, err := run.Stat(part.Name); err == nil {
			info.Bytes, info.space = info.Bytes+file.Size(), info.space+table.DiskBytes(file.Size())
		}
		info.FirstStep, info.LastStep = parts[0].Step, part.Step
	}
	return info, err
}

// surveyRuns lists the runs and counts their bytes afresh, since the command line may write there too.
// The caller holds t.runs.
func (t *Tenant) surveyRuns() ([]Run, error) {
	entries, err := os.ReadDir(t.dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	runs, total := []Run{}, int64(0)
	for _, entry := range entries {
		if name, ok := strings.CutSuffix(entry.Name(), partsSuffix); ok {
			if info, err := t.describeRun(name); err == nil {
				runs, total = append(runs, info), total+info.space
			}
		}
	}
	t.Disk.add(total - t.runBytes)
	t.runBytes = total
	return runs, nil
}

// Runs lists the tenant's runs.
func (t *Tenant) Runs() ([]Run, error) {
	t.runs.Lock()
	defer t.runs.Unlock()
	return t.surveyRuns()
}

// DeleteRun removes a run.
func (t *Tenant) DeleteRun(name string) error {
	t.runs.Lock()
	defer t.runs.Unlock()
	run, err := t.OpenRun(name)
	if err != nil {
		return err
	}
	_ = run.Close()
	if err := atomicfile.RemoveAll(t.runPath(name)); err != nil {
		return err
	}
	_, err = t.surveyRuns()
	return err
}

// OnCore runs one short piece of a long answer in the fair queue.
func (t *Tenant) OnCore(c Caller, work func() error) error {
	return t.onCore(c.Lasting(), func(func()) error { return work() })
}

func (t *Tenant) runPath(name string) string { return filepath.Join(t.dir, name+partsSuffix) }

// replacedPrefix starts the name of a run that is making way for another. No run's own name starts with a dot.
const replacedPrefix = ".replaced-"

// replaceRun gives a finished folder a run's name. Two folders cannot trade names in one step, so an old run
// first steps aside under a name from which restoreRun brings it back.
func (t *Tenant) replaceRun(name, finished string) error {
	path, aside := t.runPath(name), t.runPath(replacedPrefix+name)
	err := atomicfile.Rename(path, aside)
	if err == nil || errors.Is(err, fs.ErrNotExist) {
		err = atomicfile.Rename(finished, path)
	}
	return errors.Join(err, t.restoreRun(name))
}

// restoreRun brings back a run that stepped aside for one that never came, or else removes it.
func (t *Tenant) restoreRun(name string) error {
	path, aside := t.runPath(name), t.runPath(replacedPrefix+name)
	if _, err := os.Lstat(path); err == nil {
		return atomicfile.RemoveAll(aside)
	}
	if err := atomicfile.Rename(aside, path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
