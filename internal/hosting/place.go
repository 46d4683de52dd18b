package hosting

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"

	"github.com/retick/retick/internal/files/atomicfile"
)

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

// writePlace overwrites the file with one write of a fixed size, which the death of the process cannot split
// and a full disk cannot refuse. A new file would need a new block.
func (s *Simulation) writePlace(p place, sync bool) error {
	contents, err := json.Marshal(p)
	if err != nil {
		return err
	}
	page := bytes.Repeat([]byte{' '}, max(2048, len(contents)))
	copy(page, contents)
	path := filepath.Join(s.dir, placeFile)
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = f.Write(page)
	if err = errors.Join(err, f.Close()); err == nil && sync {
		err = errors.Join(atomicfile.Sync(path), atomicfile.Sync(s.dir))
	}
	if err == nil {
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
