package recording

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/retick/retick/internal/core/state"
	"github.com/retick/retick/sim"
)

// Meta says what was run.
type Meta struct {
	Model    string `json:"model"`
	Revision int    `json:"revision"`
	// Config holds every key that is set or has a default, and Given names those that the user set.
	Config map[string]string `json:"config"`
	Given  []string          `json:"given"`
	// KeyframeEvery is the spacing that the user asked for, or zero.
	KeyframeEvery int64 `json:"keyframe_every"`
	// Build names the program that started the recording.
	Build string              `json:"build"`
	Files map[string]sim.File `json:"-"`
}

// storedFiles is the payload of the files chunk, which is a snapshot like any state.
type storedFiles struct{ Files []storedFile }

// storedFile repeats sim.File, so that a field added there cannot change the format.
type storedFile struct {
	Key, Name, Text string
	Lines           []int
	Columns         []storedColumn
}

type storedColumn struct {
	Name   string
	Floats []float64
}

func (s *Store) enqueueMeta() error {
	text, err := json.Marshal(s.meta)
	if err != nil {
		return err
	}
	s.enqueue(header{kind: kindMeta}, text)
	if len(s.meta.Files) == 0 {
		return nil
	}
	var stored storedFiles
	for _, key := range slices.Sorted(maps.Keys(s.meta.Files)) {
		f := s.meta.Files[key]
		file := storedFile{Key: key, Name: f.Name, Text: f.Text, Lines: f.Lines}
		for _, c := range f.Columns {
			file.Columns = append(file.Columns, storedColumn{c.Name, c.Floats})
		}
		stored.Files = append(stored.Files, file)
	}
	plan, err := state.PlanOf(&stored)
	if err == nil {
		s.enqueue(header{kind: kindFiles}, plan.Append(nil, &stored))
	}
	return err
}

func (m *Meta) parseFiles(payload []byte) error {
	var stored storedFiles
	plan, err := state.PlanOf(&stored)
	if err != nil {
		return err
	}
	if err := plan.Restore(&stored, payload); err != nil {
		return err
	}
	m.Files = map[string]sim.File{}
	for _, f := range stored.Files {
		file := sim.File{Name: f.Name, Text: f.Text, Lines: f.Lines}
		for _, c := range f.Columns {
			file.Columns = append(file.Columns, sim.Column{Name: c.Name, Type: sim.FloatColumn, Floats: c.Floats})
		}
		m.Files[f.Key] = file
	}
	return nil
}
