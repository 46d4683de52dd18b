package server

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"
)

const (
	recordVersion = 1
	recordFile    = "simulation.json"
	placeFile     = "place.json"
)

// A record is all that is kept of a simulation beside its recording. A stored one is never changed.
type record struct {
	Version int       `json:"version"`
	Model   string    `json:"model"`
	Created time.Time `json:"created"`
	// Generation numbers the recording. A restore makes a new one, which counts once the record names it.
	Generation     int      `json:"generation"`
	StepsPerSecond float64  `json:"steps_per_second"`
	Shares         []*share `json:"shares,omitempty"`
	// Ended says why the simulation can no longer run.
	Ended string `json:"ended,omitempty"`
}

func (s *simulation) recordingPath(generation int) string {
	return filepath.Join(s.dir, fmt.Sprintf("recording-%d.retick", generation))
}

// amend stores a changed copy of the record. After an error nothing has changed.
func (s *simulation) amend(change func(*record) error) error {
	s.amending.Lock()
	defer s.amending.Unlock()
	if s.closed {
		return s.cause()
	}
	next := *s.record.Load()
	if err := change(&next); err != nil {
		return err
	}
	contents, err := json.MarshalIndent(next, "", "  ")
	if err == nil {
		err = s.server.folder.replace(filepath.Join(s.dir, recordFile), append(contents, '\n'))
	}
	if err == nil {
		s.record.Store(&next)
	}
	return err
}

func readRecord(dir string) (*record, error) {
	contents, err := os.ReadFile(filepath.Join(dir, recordFile))
	if err != nil {
		return nil, err
	}
	r := new(record)
	if err := json.Unmarshal(contents, r); err != nil {
		return nil, fmt.Errorf("%s: %w", recordFile, err)
	}
	if r.Version != recordVersion {
		return nil, fmt.Errorf("%s is of version %d, and this build reads version %d", recordFile, r.Version, recordVersion)
	}
	return r, nil
}

// A place is where in its recording a simulation stands.
type place struct {
	Generation int    `json:"generation"`
	Branch     string `json:"branch"`
	Step       int64  `json:"step"`
	// AtEnd means the branch's last step, whatever that has become. So stepping on writes only the recording.
	AtEnd bool `json:"at_end"`
}

func (p place) means(q place) bool {
	if p.AtEnd {
		p.Step = q.Step
	}
	return p == q
}

// writePlace overwrites the file with one write of a fixed size, which the death of the process cannot split.
func (s *simulation) writePlace(p place) error {
	contents, err := json.Marshal(p)
	if err != nil {
		return err
	}
	page := bytes.Repeat([]byte{' '}, max(2048, len(contents)))
	copy(page, contents)
	f, err := os.OpenFile(filepath.Join(s.dir, placeFile), os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = f.Write(page)
	if err = errors.Join(err, f.Close()); err == nil {
		s.stored = p
	}
	return err
}

// readPlace returns the zero place if none is stored for that generation.
func readPlace(dir string, generation int) place {
	var p place
	contents, err := os.ReadFile(filepath.Join(dir, placeFile))
	if err != nil || json.Unmarshal(contents, &p) != nil || p.Generation != generation {
		return place{}
	}
	return p
}
