package server

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strconv"

	"github.com/retick/retick/internal/server/tokens"
)

var simulationID = regexp.MustCompile(`^[a-z2-7]{` + strconv.Itoa(idLength) + `}$`)

// recoverAll finds what the data folder holds. It opens no recording but those that were playing.
func (s *Server) recoverAll() error {
	if s.tokens == nil {
		return s.recoverTenant(s.tenant(""))
	}
	entries, err := clearScratch(filepath.Join(s.folder.dir, tenantsDir))
	for _, entry := range entries {
		if tokens.CheckTenant(entry.Name()) == nil && !entry.Type().IsRegular() {
			err = errors.Join(err, s.recoverTenant(s.tenant(entry.Name())))
		}
	}
	return err
}

func (s *Server) recoverTenant(t *tenant) error {
	if _, err := clearScratch(t.dir); err != nil {
		return err
	}
	if _, err := t.surveyRuns(); err != nil {
		return err
	}
	entries, err := clearScratch(filepath.Join(t.dir, simulationsDir))
	for _, entry := range entries {
		if !entry.IsDir() || !simulationID.MatchString(entry.Name()) {
			continue
		}
		if err := s.recoverSimulation(t, entry.Name()); err != nil {
			s.log.Error("a simulation was left out, and its folder left alone", "tenant", t.name, "simulation", entry.Name(), "error", err)
		}
	}
	return err
}

func (s *Server) recoverSimulation(t *tenant, id string) error {
	dir := filepath.Join(t.dir, simulationsDir, id)
	r, err := readRecord(dir)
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
	hosted := s.newSimulation(t, id, r)
	// A restore that was cut short leaves the recording before or after the one that counts.
	_ = os.Remove(hosted.recordingPath(r.Generation - 1))
	_ = os.Remove(hosted.recordingPath(r.Generation + 1))
	hosted.stored = readPlace(dir, r.Generation)
	hosted.seenStep.Store(hosted.stored.Step)
	hosted.measure()
	for _, sh := range r.Shares {
		s.admitShare(hosted, sh)
	}
	t.count.add(1)
	t.add(hosted)
	if r.Ended != "" {
		hosted.end(ended(r.Ended))
	}
	return hosted.locked(func() error {
		hosted.play(r.StepsPerSecond)
		return nil
	})
}
