package server

import (
	"errors"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/retick/retick/internal/server/frames"
)

// partsSuffix ends the name of a run's folder.
const partsSuffix = ".parts"

var runName = regexp.MustCompile(`^[\pL\pN_][\pL\pM\pN_ .,+=@()-]*$`)

// checkRunName lets through only a name that is one plain folder on every system.
func checkRunName(name string) error {
	const longest = 200
	if len(name) > longest || !runName.MatchString(name) || !filepath.IsLocal(name) {
		return invalid("%.80q cannot name a run: start with a letter or a digit, and use only those, spaces and _.,+=@()-, up to %d bytes", name, longest)
	}
	return nil
}

type runInfo struct {
	Name      string `json:"name"`
	Parts     int    `json:"parts" doc:"One for each logged step."`
	FirstStep int64  `json:"first_step"`
	LastStep  int64  `json:"last_step"`
	Bytes     int64  `json:"bytes"`
}

// openRun returns a run's folder. Links that lead out of the tenant's folder are not followed.
func (t *tenant) openRun(name string) (*os.Root, error) {
	if err := checkRunName(name); err != nil {
		return nil, err
	}
	missing := problemf(http.StatusNotFound, "there is no run %q", name)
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

func (t *tenant) describeRun(name string) (runInfo, error) {
	run, err := t.openRun(name)
	if err != nil {
		return runInfo{}, err
	}
	defer run.Close()
	parts, err := frames.List(run.FS())
	info := runInfo{Name: name, Parts: len(parts)}
	for _, part := range parts {
		if file, err := run.Stat(part.Name); err == nil {
			info.Bytes += file.Size()
		}
		info.FirstStep, info.LastStep = parts[0].Step, part.Step
	}
	return info, err
}

// surveyRuns lists the runs and counts their bytes afresh, since the command line may write there too.
// The caller holds t.runs.
func (t *tenant) surveyRuns() ([]runInfo, error) {
	entries, err := os.ReadDir(t.dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	runs, total := []runInfo{}, int64(0)
	for _, entry := range entries {
		if name, ok := strings.CutSuffix(entry.Name(), partsSuffix); ok {
			if info, err := t.describeRun(name); err == nil {
				runs, total = append(runs, info), total+info.Bytes
			}
		}
	}
	t.disk.add(total - t.runBytes)
	t.runBytes = total
	return runs, nil
}

type runList struct {
	Runs []runInfo `json:"runs" nullable:"false"`
}

func (s *Server) listRuns(c *call, _ *none) (*runList, error) {
	c.tenant.runs.Lock()
	defer c.tenant.runs.Unlock()
	runs, err := c.tenant.surveyRuns()
	return &runList{runs}, err
}

func (s *Server) deleteRun(c *call, _ *none) (*none, error) {
	t, name := c.tenant, c.r.PathValue("name")
	t.runs.Lock()
	defer t.runs.Unlock()
	run, err := t.openRun(name)
	if err != nil {
		return nil, err
	}
	_ = run.Close()
	if err := discard(t.runPath(name)); err != nil {
		return nil, err
	}
	_, err = t.surveyRuns()
	return nil, err
}

func (t *tenant) runPath(name string) string { return filepath.Join(t.dir, name+partsSuffix) }
