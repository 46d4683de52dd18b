package hosting

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/retick/retick/internal/files/table"
	"github.com/retick/retick/internal/hosting/tokens"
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
	Name    string    `json:"name,omitempty"`
	Created time.Time `json:"created"`
	// RetryKey and Request are the hashes of [Birth.RetryKey] and [Birth.Request], if there was a key.
	RetryKey tokens.Hash `json:"retry_key,omitzero"`
	Request  tokens.Hash `json:"request,omitzero"`
	// Generation numbers the recording. A restore makes a new one, which counts once the record names it.
	Generation     int      `json:"generation"`
	StepsPerSecond float64  `json:"steps_per_second"`
	Shares         []*Share `json:"shares,omitempty"`
	// Ended says why the simulation can no longer run.
	Ended string `json:"ended,omitempty"`
}

func (s *Simulation) recordingPath(generation int) string {
	return filepath.Join(s.dir, fmt.Sprintf("recording-%d.retick", generation))
}

// amend stores a changed copy of the record. After an error nothing has changed.
func (s *Simulation) amend(change func(*record) error) error {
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
		err = s.host.folder.replace(filepath.Join(s.dir, recordFile), append(contents, '\n'))
	}
	if err == nil {
		s.record.Store(&next)
		s.countRecord(len(contents))
	}
	return err
}

func readRecord(dir string) (r *record, size int, err error) {
	contents, err := os.ReadFile(filepath.Join(dir, recordFile))
	if err != nil {
		return nil, 0, err
	}
	r = new(record)
	if err := json.Unmarshal(contents, r); err != nil {
		return nil, 0, fmt.Errorf("%s: %w", recordFile, err)
	}
	if r.Version != recordVersion {
		return nil, 0, fmt.Errorf("%s is of version %d, and this build reads version %d", recordFile, r.Version, recordVersion)
	}
	return r, len(contents), nil
}

// countRecord counts the simulation's folder against the disk quota, apart from its recording.
func (s *Simulation) countRecord(size int) {
	bytes := table.DiskBytes(int64(size)) + 2*table.DiskBytes(1) // with the place and the folder itself
	s.tenant.Disk.add(bytes - s.recordBytes.Swap(bytes))
}
