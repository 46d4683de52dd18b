// Package sweep runs parameter studies.
//
// A [Study] numbers its runs, and a run's result depends on nothing but the study and that number.
// Whoever makes a result appends it to a journal in the study's [Folder], and the tables are written
// from the journals, in order of run. So they are the same however the runs were spread or interrupted.
package sweep

import (
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/retick/retick/internal/sweep/report"
	"github.com/retick/retick/sim"
)

const (
	formatVersion = 1
	maxRuns       = 10_000_000
	maxReplicates = 1_000_000
)

// Study is a checked sweep file. As JSON it holds all that decides the results, input files included.
type Study struct {
	Format   int    `json:"format"`
	Model    string `json:"model"`
	Revision int    `json:"revision"`
	// Keys holds the model's keys and steps, in the file's order. The last swept one varies fastest.
	Keys []Key `json:"keys"`
	// Seeds holds the seeds of replicate 0, but for any that is swept. Replicate r adds r to each.
	Seeds      []Seed `json:"seeds"`
	Replicates int64  `json:"replicates"`
	// AverageFrom is the first step of the averages, or -1 for none.
	AverageFrom int64 `json:"average_from"`
	// Driven marks a study whose runs a caller's function steps.
	Driven bool `json:"driven"`

	// Warnings holds what the model said of the configs.
	Warnings []string `json:"-"`
	// MaxMemory bounds all the runs under way together. Zero is no bound.
	MaxMemory int64 `json:"-"`

	model      sim.Model
	figure     report.Figure
	worldBytes int64
}

// Key is one line of a sweep file.
type Key struct {
	Name string `json:"name"`
	// Values are canonical. Unless the key is swept there is one.
	Values []string `json:"values"`
	Swept  bool     `json:"swept,omitempty"`
	// Files holds the contents for each value, if the key names a file.
	Files []sim.File `json:"files,omitempty"`
}

func (k Key) String() string {
	if k.Swept {
		return "[" + strings.Join(k.Values, ", ") + "]"
	}
	return k.Values[0]
}

// Seed is a key that replicates vary.
type Seed struct {
	Name  string `json:"name"`
	First int64  `json:"first"`
}

// Finder returns the model of a name.
type Finder func(name string) (sim.Model, error)

// Decode reads a study from its JSON, and refuses one that this build's model would not reproduce.
func Decode(data []byte, find Finder) (*Study, error) {
	s, err := decode(data)
	if err != nil {
		return nil, err
	}
	if s.model, err = find(s.Model); err != nil {
		return nil, err
	}
	if now := s.model.Describe().Revision; now != s.Revision {
		return nil, fmt.Errorf("the study ran revision %d of %s, and this build has revision %d", s.Revision, s.Model, now)
	}
	return s, nil
}

func decode(data []byte) (*Study, error) {
	s := new(Study)
	err := json.Unmarshal(data, s)
	switch {
	case s.Format > formatVersion:
		return nil, fmt.Errorf("the study has format %d, which needs a newer Retick", s.Format)
	case err != nil:
		return nil, fmt.Errorf("the study's description is damaged: %w", err)
	}
	sound := s.Format == formatVersion && s.Replicates >= 1 && s.Replicates <= maxReplicates
	for _, k := range s.Keys {
		sound = sound && len(k.Values) > 0 && (k.Files == nil || len(k.Files) == len(k.Values))
	}
	if !sound || s.Runs() > maxRuns {
		return nil, errors.New("the study's description is damaged")
	}
	return s, nil
}

// SimModel returns the model that the study runs.
func (s *Study) SimModel() sim.Model { return s.model }

// Runs returns the number of runs, or a number above the limit.
func (s *Study) Runs() int64 {
	runs := s.Replicates
	for _, k := range s.Keys {
		runs = min(runs*int64(len(k.Values)), maxRuns+1)
	}
	return runs
}

// choices appends, for each key, the index of its value in a run.
func (s *Study) choices(dst []int, run int64) []int {
	dst = append(dst, make([]int, len(s.Keys))...)
	point := run / s.Replicates
	for i := len(s.Keys) - 1; i >= 0; i-- {
		n := int64(len(s.Keys[i].Values))
		dst[i], point = int(point%n), point/n
	}
	return dst
}

// Config returns the config of a run, for one worker.
func (s *Study) Config(run int64) sim.Config {
	c := s.unseeded(run)
	for _, seed := range s.Seeds {
		c.Values[seed.Name] = strconv.FormatInt(seed.First+run%s.Replicates, 10)
	}
	return c
}

func (s *Study) unseeded(run int64) sim.Config {
	c := sim.Config{Values: make(map[string]string, len(s.Keys)+len(s.Seeds)), Workers: 1, MaxMemory: s.MaxMemory}
	for i, choice := range s.choices(make([]int, 0, 32), run) {
		k := &s.Keys[i]
		if k.Name == "steps" {
			c.Steps, _ = strconv.ParseInt(k.Values[choice], 10, 64) // The value is canonical.
			continue
		}
		c.Values[k.Name] = k.Values[choice]
		if k.Files != nil && k.Values[choice] != "" {
			if c.Files == nil {
				c.Files = map[string]sim.File{}
			}
			c.Files[k.Name] = k.Files[choice]
		}
	}
	return c
}

// describe words the swept values of a run.
func (s *Study) describe(run int64) string {
	var words []string
	for i, choice := range s.choices(nil, run) {
		if k := s.Keys[i]; k.Swept {
			words = append(words, k.Name+" "+k.Values[choice])
		}
	}
	return strings.Join(words, ", ")
}
