package recording

import (
	"encoding/json"
	"errors"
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
	Build string `json:"build"`
	// Program is the fingerprint of a program that is known to give all the logged steps, or empty.
	Program string              `json:"program,omitempty"`
	Files   map[string]sim.File `json:"-"`
}

// storedFiles is the payload of the files chunk, which is a snapshot like any state.
type storedFiles struct{ Files []storedFile }

// storedFile repeats sim.File, so that a field added there cannot change the format.
type storedFile struct {
	Key, Name, Text string
	Lines           []int
	Columns         []storedColumn
	Width, Height   int        `sim:",optional"`
	Pixels          [][4]uint8 `sim:",optional"`
}

type storedColumn struct {
	Name   string
	Floats []float64
	IsText bool     `sim:",optional"`
	Texts  []string `sim:",optional"`
}

// Sign notes the program that gives all the logged steps. A file learns of it with its next step or
// branch, so that it is not changed for that alone.
func (s *Store) Sign(program string) {
	if program != s.meta.Program {
		s.meta.Program, s.unsigned = program, s.Recording()
	}
}

func (s *Store) saveSignature() {
	if s.unsigned {
		s.unsigned = false
		s.enqueue(header{kind: kindProgram}, []byte(s.meta.Program))
	}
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
		file := storedFile{Key: key, Name: f.Name, Text: f.Text, Lines: f.Lines, Width: f.Width, Height: f.Height}
		for _, c := range f.Columns {
			file.Columns = append(file.Columns, storedColumn{c.Name, c.Floats, c.Type == sim.TextColumn, c.Texts})
		}
		for _, c := range f.Pixels {
			file.Pixels = append(file.Pixels, [4]uint8{c.R, c.G, c.B, c.A})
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
		if m.Files[f.Key], err = f.file(); err != nil {
			return err
		}
	}
	return nil
}

func (f storedFile) file() (sim.File, error) {
	file := sim.File{Name: f.Name, Text: f.Text, Lines: f.Lines, Width: f.Width, Height: f.Height}
	if n := len(f.Pixels); min(f.Width, f.Height) < 0 || max(f.Width, f.Height) > n || f.Width*f.Height != n {
		return file, errors.New("a picture is not of the size that it claims")
	}
	for _, p := range f.Pixels {
		file.Pixels = append(file.Pixels, sim.Color{R: p[0], G: p[1], B: p[2], A: p[3]})
	}
	for _, c := range f.Columns {
		column := sim.Column{Name: c.Name, Type: sim.FloatColumn, Floats: c.Floats}
		if c.IsText {
			column = sim.Column{Name: c.Name, Type: sim.TextColumn, Texts: c.Texts}
		}
		file.Columns = append(file.Columns, column)
	}
	return file, nil
}
