package hosting

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/retick/retick/internal/hosting/tokens"
)

var simulationID = regexp.MustCompile(`^[a-z2-7]{` + strconv.Itoa(idLength) + `}$`)

// recoverAll finds what the data folder holds. It opens no recording but those that were playing.
func (h *Host) recoverAll() error {
	if !h.options.Named {
		return h.recoverTenant(h.Tenant(""))
	}
	entries, err := clearScratch(filepath.Join(h.folder.dir, tenantsDir))
	for _, entry := range entries {
		if tokens.CheckTenant(entry.Name()) == nil && !entry.Type().IsRegular() {
			err = errors.Join(err, h.recoverTenant(h.Tenant(entry.Name())))
		}
	}
	return err
}

func (h *Host) recoverTenant(t *Tenant) error {
	entries, err := clearScratch(t.dir)
	for _, entry := range entries {
		if name, ok := strings.CutPrefix(entry.Name(), replacedPrefix); ok {
			err = errors.Join(err, t.restoreRun(strings.TrimSuffix(name, partsSuffix)))
		}
	}
	if err != nil {
		return err
	}
	if _, err := t.surveyRuns(); err != nil {
		return err
	}
	entries, err = clearScratch(filepath.Join(t.dir, simulationsDir))
	for _, entry := range entries {
		if !entry.IsDir() || !simulationID.MatchString(entry.Name()) {
			continue
		}
		if err := h.recoverSimulation(t, entry.Name()); err != nil {
			h.log.Error("a simulation was left out, and its folder left alone", "tenant", t.Name, "simulation", entry.Name(), "error", err)
		}
	}
	return err
}

func (h *Host) recoverSimulation(t *Tenant, id string) error {
	dir := filepath.Join(t.dir, simulationsDir, id)
	r, size, err := readRecord(dir)
	if errors.Is(err, os.ErrNotExist) { // Its creation was never acknowledged.
		_, err = clearScratch(dir)
		_ = os.Remove(filepath.Join(dir, "recording-1.retick"))
		return errors.Join(err, os.Remove(dir))
	}
	if err != nil {
		return err
	}
	if _, err := clearScratch(dir); err != nil {
		return err
	}
	s := t.newSimulation(id, r)
	// A restore that was cut short leaves the recording before or after the one that counts.
	_ = os.Remove(s.recordingPath(r.Generation - 1))
	_ = os.Remove(s.recordingPath(r.Generation + 1))
	s.stored = readPlace(dir, r.Generation)
	s.seenStep.Store(s.stored.Step)
	s.measure()
	s.countRecord(size)
	s.journal.count()
	for _, sh := range r.Shares {
		s.admit(sh)
	}
	t.Count.add(1)
	t.add(s)
	if r.Ended != "" {
		s.end(ended(r.Ended))
	}
	return s.locked(func() error {
		s.play(r.StepsPerSecond)
		return nil
	})
}
